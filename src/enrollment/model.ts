export interface CourseId {
  term: string;
  courseId: string;
}

export interface EnrollmentId extends CourseId {
  studentId: number;
}

export interface Enrollment extends EnrollmentId {
  status: 'active' | 'dropped';
  grade: number | null;
  /** RFC 3339 in UTC, to the millisecond. */
  enrolledAt: string;
  /** Which part of a long roster it is in: see `roster-place.ts`. */
  bucket: number;
  version: number;
}

export interface Names {
  studentName: string;
  courseName: string;
}

/** An enrollment as the API shows it. */
export type EnrollmentView = Omit<Enrollment, 'bucket'> & Names;

/** What the rules need to know of a course. */
export interface CourseState {
  key: string;
  name: string;
  capacity: number;
  enrolled: number;
  admissions: number;
  lastEnrolledMs: number;
  /** As it was read. */
  version: number;
  isChanged: boolean;
  /** Whether reading it meant waiting for another transaction. */
  waited?: boolean;
}

export type Command = EnrollmentId &
  ({ action: 'enroll' | 'drop' } | { action: 'grade'; grade: number | null; ifMatch: string });

export const courseKey = ({ term, courseId }: CourseId): string => `${term}/${courseId}`;
export const enrollmentKey = (id: EnrollmentId): string => `${courseKey(id)}/${id.studentId}`;

export function viewOf(
  enrollment: Omit<Enrollment, 'bucket'>,
  { studentName, courseName }: Names,
): EnrollmentView {
  const { studentId, term, courseId, status, grade, enrolledAt, version } = enrollment;
  return { studentId, studentName, term, courseId, courseName, status, grade, enrolledAt, version };
}
