// The shapes and descriptions of the three queries.
import { z } from 'zod';
import { enrollmentView, NO_SUCH_ENROLLMENT } from '../enrollment/api.js';
import type { Operation } from '../http/openapi.js';
import { pageOf, pageQuery, studentIdText } from '../http/schemas.js';

export const studentPath = z.object({ studentId: studentIdText });
export const readQuery = z.strictObject({
  consistency: z.enum(['eventual', 'strong']).default('eventual').describe('strong reads PostgreSQL'),
});
export const listQuery = pageQuery.extend(readQuery.shape);
export type ReadQuery = z.infer<typeof readQuery>;
export type ListQuery = z.infer<typeof listQuery>;

export const ROSTER: Operation = {
  summary: "Q1: a course's active enrollments, newest first",
  answers: { 200: pageOf(enrollmentView) },
  problems: ['COURSE_NOT_FOUND', 'INVALID_CURSOR'],
};

export const TRANSCRIPT: Operation = {
  summary: "Q2: a student's enrollments, newest term first",
  answers: { 200: pageOf(enrollmentView) },
  problems: ['STUDENT_NOT_FOUND', 'INVALID_CURSOR'],
};

export const ONE_ENROLLMENT: Operation = {
  summary: 'Q3: one enrollment, with its ETag',
  answers: { 200: enrollmentView },
  problems: NO_SUCH_ENROLLMENT,
};
