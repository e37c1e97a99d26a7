import type { CourseState, Enrollment } from './model.js';

/** Counted in enrollments ever made, so that a bucket's size is bounded however many are dropped. */
export const BUCKET_SIZE = 10_000;

/**
 * Where a course's next enrollment goes in its roster. Time never runs backwards within a course,
 * whatever the clocks of the service's copies say, so a later bucket holds only later enrollments.
 */
export function nextPlace(
  course: CourseState,
  previous: Enrollment | undefined,
  nowMs: number,
): { enrolledMs: number; bucket: number } {
  const opensBucket = course.admissions % BUCKET_SIZE === 0;
  const enrolledMs = Math.max(
    nowMs,
    opensBucket ? course.lastEnrolledMs + 1 : course.lastEnrolledMs,
    previous ? Date.parse(previous.enrolledAt) + 1 : 0, // a student who returns never gets the old place
  );
  return { enrolledMs, bucket: Math.floor(course.admissions / BUCKET_SIZE) };
}
