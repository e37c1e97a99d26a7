import { enrollment } from './enrollment.js';
import { enrollmentsByCourse } from './enrollments-by-course.js';
import { enrollmentsByStudent } from './enrollments-by-student.js';
import type { QueryTable } from './query-table.js';
import { rosterBuckets } from './roster-buckets.js';

/** The relay, verify, backfill and the tests all take their tables from this list. */
export const QUERY_TABLES: QueryTable[] = [
  enrollmentsByCourse,
  rosterBuckets,
  enrollmentsByStudent,
  enrollment,
];
