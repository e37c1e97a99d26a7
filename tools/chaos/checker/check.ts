import { group } from 'd3-array';
import { checkEnrollment } from './enrollments.js';
import type { History, Operation, Violation } from './history.js';
import { checkSeats } from './seats.js';

const POSSIBLE_STATUSES: Record<Operation['action'], number[]> = {
  enroll: [201, 409],
  drop: [200, 404, 409],
  grade: [200, 404, 409, 412],
  read: [200, 404],
  'strong read': [200, 404],
};

const nameOf = ({ studentId, courseId }: { studentId: number; courseId: string }): string =>
  `student ${studentId} in ${courseId}`;

/** Every way in which the history breaks a promise. */
export function check({ operations, enrollments, courses }: History): Violation[] {
  const byEnrollment = group(operations, nameOf);
  const byCourse = group(operations, ({ courseId }) => courseId);
  const stored = new Map(enrollments.map((enrollment) => [nameOf(enrollment), enrollment]));
  const rosters = group(
    enrollments.filter(({ status }) => status === 'active'),
    ({ courseId }) => courseId,
  );
  return [
    ...operations.flatMap((operation) => [...checkAnswers(operation)]),
    ...courses.flatMap((course) => [
      ...checkSeats(course, rosters.get(course.courseId) ?? [], byCourse.get(course.courseId) ?? []),
    ]),
    ...[...new Set([...byEnrollment.keys(), ...stored.keys()])].flatMap((name) => [
      ...checkEnrollment(name, byEnrollment.get(name) ?? [], stored.get(name)),
    ]),
  ];
}

function* checkAnswers(operation: Operation): Generator<Violation, void, void> {
  const { id, action, answers } = operation;
  const witnesses = [operation];
  if (answers.length === 0) yield { kind: 'no answer', detail: `${id} was never answered`, witnesses };
  if (answers.some(({ status }) => !POSSIBLE_STATUSES[action].includes(status))) {
    yield { kind: 'wrong answer', detail: `${id} got a status that no ${action} should`, witnesses };
  }
  if (answers.filter(({ isReplay }) => !isReplay).length > 1) {
    yield { kind: 'doubled effect', detail: `${id} was run anew more than once`, witnesses };
  }
  if (new Set(answers.map(({ status, location, body }) => `${status} ${location} ${body}`)).size > 1) {
    yield { kind: 'changed answer', detail: `the answers to ${id} differ`, witnesses };
  }
}
