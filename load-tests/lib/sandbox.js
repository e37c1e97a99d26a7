/* global __ENV */
import { Gauge } from 'k6/metrics';
import { send, urls } from './api.js';

const seatsTaken = new Gauge('seats_taken');

/** A throw-away term with courses and students of its own, so that load never touches real data. */
export function openSandbox({ students, courses, capacity = students }) {
  const response = send('POST', '/v1/lab/sandboxes', { students, courses, capacity });
  if (response.status === 201) return response.json();
  if (response.status === 0) throw new Error(`Nothing answers at ${urls[0]}. Is \`npm start\` running?`);
  if (response.status === 404) throw new Error('The service has no lab. Start it with LAB=on.');
  throw new Error(`The service refused a sandbox: ${response.json('detail')}`);
}

export function closeSandbox({ term }) {
  const courses = send('GET', `/v1/terms/${term}/courses?limit=1000`).json('items');
  const seats = courses.reduce((sum, { enrolled }) => sum + enrolled, 0);
  seatsTaken.add(seats, { term });
  // The experiment runner checks the invariants first, and then removes the sandbox itself.
  if (!__ENV.KEEP_SANDBOX) send('DELETE', `/v1/lab/sandboxes/${term}`);
}

/** The id of an enrollment, from the numbers of a sandbox's student and course, both counted from 0. */
export function enrollmentId({ term, firstStudentId }, student, course) {
  return { studentId: firstStudentId + student, term, courseId: `c${course}` };
}
