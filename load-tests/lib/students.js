/* global crypto */
import { enroll, recordAnswer } from './api.js';
import { nextArrival } from './arrivals.js';
import { enrollmentId } from './sandbox.js';

/** The next student arrives, and asks once for a seat in the course that `courseOf` draws. */
export function enrollNextStudent(sandbox, rate, courseOf, headers) {
  const student = nextArrival(rate);
  const id = enrollmentId(sandbox, student, courseOf(student));
  recordAnswer(enroll(id, crypto.randomUUID(), headers));
}
