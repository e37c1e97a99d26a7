// Every business rule, as a pure function. Nothing here knows about SQL, locks or retries.
import { matchesVersion } from '../http/etags.js';
import { type Answer, type ProblemCode, refusal } from '../http/problem.js';
import { type Command, type CourseState, type Enrollment, viewOf } from './model.js';
import { nextPlace } from './roster-place.js';

interface Facts {
  studentName: string | undefined;
  course: CourseState | undefined;
  enrollment: Enrollment | undefined;
  nowMs: number;
}

/** The answer, and whatever changes with it. A refusal is a decision like any other. */
interface Decision {
  answer: Answer;
  course?: CourseState;
  enrollment?: Enrollment;
}

export function decide(command: Command, facts: Facts): Decision {
  const { studentName, course } = facts;
  const { studentId, term, courseId } = command;
  if (studentName === undefined) return refuse('STUDENT_NOT_FOUND', `There is no student ${studentId}.`);
  if (!course) return refuse('COURSE_NOT_FOUND', `There is no course ${courseId} in term ${term}.`);
  const known = facts as Known;
  return command.action === 'enroll' ? enroll(command, known) : dropOrGrade(command, known);
}

type Known = Facts & { studentName: string; course: CourseState };

function enroll({ studentId, term, courseId }: Command, facts: Known): Decision {
  const { studentName, course, enrollment: previous, nowMs } = facts;
  if (previous?.status === 'active') {
    return refuse('ALREADY_ENROLLED', `Student ${studentId} is already enrolled in ${course.key}.`);
  }
  if (course.enrolled >= course.capacity) {
    return refuse('COURSE_FULL', `All ${course.capacity} seats of ${course.key} are taken.`);
  }
  const { enrolledMs, bucket } = nextPlace(course, previous, nowMs);
  const enrollment: Enrollment = {
    studentId,
    term,
    courseId,
    status: 'active',
    grade: null,
    enrolledAt: new Date(enrolledMs).toISOString(),
    bucket,
    version: (previous?.version ?? 0) + 1,
  };
  const enrolled = course.enrolled + 1;
  const view = viewOf(enrollment, { studentName, courseName: course.name });
  const body = JSON.stringify(Object.assign(view, { enrolled }));
  return {
    answer: { status: 201, body, location: `/v1/terms/${term}/courses/${courseId}/enrollments/${studentId}` },
    course: { ...course, enrolled, admissions: course.admissions + 1, lastEnrolledMs: enrolledMs },
    enrollment,
  };
}

function dropOrGrade(command: Command, { studentName, course, enrollment: previous }: Known): Decision {
  const { studentId } = command;
  if (!previous)
    return refuse('ENROLLMENT_NOT_FOUND', `Student ${studentId} never enrolled in ${course.key}.`);
  const isGrade = command.action === 'grade';
  if (isGrade && !matchesVersion(command.ifMatch, previous.version)) {
    return refuse('STALE_VERSION', `The enrollment is now at version ${previous.version}. Read it again.`);
  }
  if (previous.status === 'dropped') {
    return refuse('ALREADY_DROPPED', `Student ${studentId} has dropped ${course.key}.`);
  }
  const amendment: Partial<Enrollment> = isGrade ? { grade: command.grade } : { status: 'dropped' };
  const enrollment = { ...previous, ...amendment, version: previous.version + 1 };
  const body = JSON.stringify(viewOf(enrollment, { studentName, courseName: course.name }));
  // A grade takes no seat, but it counts as a change to the course: that is how strategies guard it.
  const enrolled = isGrade ? course.enrolled : course.enrolled - 1;
  return { answer: { status: 200, body }, course: { ...course, enrolled }, enrollment };
}

function refuse(code: ProblemCode, detail: string): Decision {
  return { answer: refusal(code, detail) };
}
