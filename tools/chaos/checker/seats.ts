import { group, least, sort } from 'd3-array';
import { type History, type Operation, type Success, successesOf, type Violation } from './history.js';

type Course = History['courses'][number];

export function* checkSeats(
  course: Course,
  roster: History['enrollments'],
  operations: Operation[],
): Generator<Violation, void, void> {
  const { courseId, capacity, enrolled } = course;
  const moves = successesOf(operations.filter(({ action }) => action === 'enroll' || action === 'drop'));

  const beyond = moves.find(({ state }) => (state.enrolled ?? 0) > capacity);
  const crowd = beyond ? [beyond.operation] : firstCrowd(moves, capacity);
  if (crowd || roster.length > capacity) {
    const detail = `${courseId} had more students at once than its ${capacity} seats`;
    yield { kind: 'oversold', detail, witnesses: crowd ?? admissionsOf(roster, moves) };
  }
  if (roster.length !== enrolled) {
    const detail = `${courseId} counts ${enrolled} seats taken, and has ${roster.length} on its roster`;
    yield { kind: 'miscounted', detail, witnesses: [] };
  }
}

/** The enrollments of those who are on the roster in the end, newest first. */
function admissionsOf(roster: History['enrollments'], moves: Success[]): Operation[] {
  const students = new Set(roster.map(({ studentId }) => studentId));
  return sort(moves, ({ at }) => -at)
    .map(({ operation }) => operation)
    .filter(({ action, studentId }) => action === 'enroll' && students.has(studentId));
}

/**
 * The first enrollments, newest first, to hold more seats than there are. A seat is surely held from
 * the moment its enrollment is acknowledged until the drop that ends it is first sent.
 */
function firstCrowd(moves: Success[], capacity: number): Operation[] | undefined {
  const drops = group(
    moves.filter(({ operation }) => operation.action === 'drop'),
    ({ operation }) => operation.studentId,
  );
  const enrollments = moves.filter(({ operation }) => operation.action === 'enroll');
  let holders: { operation: Operation; until: number }[] = [];
  for (const { operation, at, state } of sort(enrollments, ({ at }) => at)) {
    const laterDrops = drops.get(operation.studentId)?.filter((drop) => drop.state.version > state.version);
    const ending = least(laterDrops ?? [], (drop) => drop.state.version);
    holders.unshift({ operation, until: ending?.operation.startedAt ?? Infinity });
    holders = holders.filter(({ until }) => until > at);
    if (holders.length > capacity) return holders.map((holder) => holder.operation);
  }
  return undefined;
}
