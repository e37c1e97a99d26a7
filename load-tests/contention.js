// Students enroll at a fixed rate. The fewer the courses, the more often their transactions meet.
//
//   STRATEGY=optimistic GROUP_MAX=1 COURSES=3 k6 run --no-usage-report load-tests/contention.js
import { arrivals, mostArrivals, summaryTrendStats } from './lib/arrivals.js';
import { countAttempts, recordConflictsSince } from './lib/conflicts.js';
import { knob, labHeaders } from './lib/knobs.js';
import { popularity } from './lib/random.js';
import { closeSandbox, openSandbox } from './lib/sandbox.js';
import { enrollNextStudent } from './lib/students.js';

const rate = knob('RATE', 100, 1, 1500);
const seconds = knob('RUN_SECONDS', 10, 1, 120);
const courses = knob('COURSES', 3, 1, 1000);
const courseOf = popularity(courses, knob('SKEW', 0, 0, 3));
const headers = labHeaders(10);

export const options = { scenarios: { students: arrivals(rate, seconds) }, summaryTrendStats };

export function setup() {
  const sandbox = openSandbox({ students: mostArrivals(rate, seconds), courses });
  return { sandbox, before: countAttempts() };
}

export default function ({ sandbox }) {
  enrollNextStudent(sandbox, rate, courseOf, headers);
}

export function teardown({ sandbox, before }) {
  recordConflictsSince(before);
  closeSandbox(sandbox);
}
