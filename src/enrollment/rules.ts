// Every business rule, as a pure function. Nothing here knows about SQL, locks or retries.
import { matchesVersion } from '../http/etags.js';
import { type Answer, type ProblemCode, refusal } from '../http/problem.js';
import { type Command, type CourseState, type Enrollment, type EnrollmentView, viewOf } from './model.js';
import { nextPlace } from './roster-place.js';

export interface Facts {
  studentName: string | undefined;
  course: CourseState | undefined;
  enrollment: Enrollment | undefined;
  nowMs: number;
}

/** A refusal is a decision like any other. It just changes nothing. */
export interface Decision {
  answer: Answer;
  change?: { course: CourseState; enrollment: Enrollment };
}

export function decide(command: Command, { studentName, course, enrollment, nowMs }: Facts): Decision {
  const { studentId, term, courseId } = command;
  if (studentName === undefined) return refuse('STUDENT_NOT_FOUND', `There is no student ${studentId}.`);
  if (!course) return refuse('COURSE_NOT_FOUND', `There is no course ${courseId} in term ${term}.`);
  const show = (changed: Enrollment): EnrollmentView =>
    viewOf(changed, { studentName, courseName: course.name });

  if (command.action === 'enroll') {
    if (enrollment?.status === 'active') {
      return refuse('ALREADY_ENROLLED', `Student ${studentId} is already enrolled in ${course.key}.`);
    }
    if (course.enrolled >= course.capacity) {
      return refuse('COURSE_FULL', `All ${course.capacity} seats of ${course.key} are taken.`);
    }
    const { enrolledMs, bucket } = nextPlace(course, enrollment, nowMs);
    const enrolledAt = new Date(enrolledMs).toISOString();
    const version = (enrollment?.version ?? 0) + 1;
    const active: Enrollment = {
      studentId,
      term,
      courseId,
      status: 'active',
      grade: null,
      enrolledAt,
      bucket,
      version,
    };
    const seats = {
      enrolled: course.enrolled + 1,
      admissions: course.admissions + 1,
      lastEnrolledMs: enrolledMs,
    };
    const body = JSON.stringify({ ...show(active), enrolled: seats.enrolled });
    const location = `/v1/terms/${term}/courses/${courseId}/enrollments/${studentId}`;
    return {
      answer: { status: 201, body, location },
      change: { course: { ...course, ...seats }, enrollment: active },
    };
  }

  if (!enrollment)
    return refuse('ENROLLMENT_NOT_FOUND', `Student ${studentId} never enrolled in ${course.key}.`);
  if (command.action === 'grade' && !matchesVersion(command.ifMatch, enrollment.version)) {
    return refuse('STALE_VERSION', `The enrollment is now at version ${enrollment.version}. Read it again.`);
  }
  if (enrollment.status === 'dropped') {
    return refuse('ALREADY_DROPPED', `Student ${studentId} has dropped ${course.key}.`);
  }
  const amend = (amendment: Partial<Enrollment>, enrolled: number): Decision => {
    const amended = { ...enrollment, ...amendment, version: enrollment.version + 1 };
    const answer = { status: 200, body: JSON.stringify(show(amended)) };
    return { answer, change: { course: { ...course, enrolled }, enrollment: amended } };
  };
  return command.action === 'grade'
    ? amend({ grade: command.grade }, course.enrolled)
    : amend({ status: 'dropped' }, course.enrolled - 1);
}

function refuse(code: ProblemCode, detail: string): Decision {
  return { answer: refusal(code, detail) };
}
