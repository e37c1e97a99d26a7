import { expect, test } from '@jest/globals';
import { BUCKET_SIZE } from '../../src/enrollment/roster-place.js';
import { decide } from '../../src/enrollment/rules.js';

const id = { studentId: 11, term: '2026-1', courseId: 'bd' };
const course = {
  key: '2026-1/bd',
  name: 'BD',
  capacity: 2,
  enrolled: 1,
  admissions: 1,
  lastEnrolledMs: 0,
  version: 1,
};
const full = { ...course, enrolled: 2 };
const active = {
  ...id,
  status: 'active',
  grade: 90,
  enrolledAt: new Date(5000).toISOString(),
  bucket: 0,
  version: 3,
};
const dropped = { ...active, status: 'dropped' };

const decision = (command, facts = {}) =>
  decide({ ...id, ...command }, { studentName: 'Ana', course, enrollment: undefined, nowMs: 5000, ...facts });

test.each([
  ['STUDENT_NOT_FOUND', { action: 'enroll' }, { studentName: undefined }],
  ['COURSE_NOT_FOUND', { action: 'enroll' }, { course: undefined }],
  ['COURSE_FULL', { action: 'enroll' }, { course: full }],
  ['ALREADY_ENROLLED', { action: 'enroll' }, { course: full, enrollment: active }],
  ['ENROLLMENT_NOT_FOUND', { action: 'drop' }, {}],
  ['ALREADY_DROPPED', { action: 'drop' }, { enrollment: dropped }],
  ['STALE_VERSION', { action: 'grade', grade: 1, ifMatch: '"2"' }, { enrollment: active }],
])('%s is an answer, and changes nothing', (code, command, facts) => {
  const { answer, ...changes } = decision(command, facts);
  expect(JSON.parse(answer.body).code).toBe(code);
  expect(changes).toEqual({});
});

test('enrolling takes a seat, dropping frees it, and grading does neither', () => {
  expect(decision({ action: 'enroll' }).course.enrolled).toBe(2);
  expect(decision({ action: 'drop' }, { enrollment: active }).course.enrolled).toBe(0);
  const graded = decision({ action: 'grade', grade: 75.5, ifMatch: '"3"' }, { enrollment: active });
  expect(graded).toMatchObject({ course: { enrolled: 1 }, enrollment: { grade: 75.5, version: 4 } });
});

test('a student who returns in the same millisecond gets a new place and no old grade', () => {
  expect(decision({ action: 'enroll' }, { enrollment: dropped }).enrollment).toMatchObject({
    status: 'active',
    grade: null,
    version: 4,
    enrolledAt: new Date(5001).toISOString(),
  });
});

test('a slow clock cannot put an enrollment before the last one, or into an earlier bucket', () => {
  const place = (admissions) =>
    decision({ action: 'enroll' }, { course: { ...course, admissions, lastEnrolledMs: 9000 } }).enrollment;
  expect(place(BUCKET_SIZE - 1)).toMatchObject({ bucket: 0, enrolledAt: new Date(9000).toISOString() });
  expect(place(BUCKET_SIZE)).toMatchObject({ bucket: 1, enrolledAt: new Date(9001).toISOString() });
});
