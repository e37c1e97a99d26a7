// The shapes and descriptions of the enrollment routes.
import { z } from 'zod';
import type { Operation } from '../http/openapi.js';
import type { ProblemCode } from '../http/problem.js';
import { courseId, name, studentId, term } from '../http/schemas.js';

const grade = z
  .number()
  .min(0)
  .max(100)
  .refine((value) => Number(value.toFixed(2)) === value, 'must have at most two decimals')
  .nullable()
  .describe('At most two decimals');

export const enrollBody = z.strictObject({ studentId, term, courseId });
export const gradeBody = z.strictObject({ grade });

export const enrollmentView = z.object({
  studentId,
  studentName: name,
  term,
  courseId,
  courseName: name,
  status: z.enum(['active', 'dropped']),
  grade,
  enrolledAt: z.iso.datetime(),
  version: z.int(),
});

const keyHeader = {
  name: 'Idempotency-Key',
  required: true,
  description: '1 to 255 printable ASCII characters: new for each intention, the same in each retry',
};
const keyProblems: ProblemCode[] = [
  'IDEMPOTENCY_KEY_REQUIRED',
  'IDEMPOTENCY_KEY_INVALID',
  'IDEMPOTENCY_KEY_IN_USE',
  'IDEMPOTENCY_KEY_REUSED',
];
export const NO_SUCH_ENROLLMENT: ProblemCode[] = [
  'STUDENT_NOT_FOUND',
  'COURSE_NOT_FOUND',
  'ENROLLMENT_NOT_FOUND',
];

export const ENROLL: Operation = {
  summary: 'Take a seat',
  headers: [keyHeader],
  answers: { 201: enrollmentView.extend({ enrolled: z.int().describe('Seats taken, this one included') }) },
  problems: ['STUDENT_NOT_FOUND', 'COURSE_NOT_FOUND', 'ALREADY_ENROLLED', 'COURSE_FULL', ...keyProblems],
};

export const DROP: Operation = {
  summary: 'Give up a seat',
  headers: [keyHeader],
  answers: { 200: enrollmentView },
  problems: [...NO_SUCH_ENROLLMENT, 'ALREADY_DROPPED', ...keyProblems],
};

export const GRADE: Operation = {
  summary: 'Set a grade, or clear it with null',
  headers: [{ name: 'If-Match', required: true, description: "The enrollment's ETag" }],
  answers: { 200: enrollmentView },
  problems: [...NO_SUCH_ENROLLMENT, 'ALREADY_DROPPED', 'STALE_VERSION', 'PRECONDITION_REQUIRED'],
};
