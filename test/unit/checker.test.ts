import { describe, expect, test } from '@jest/globals';
import { check } from '../../tools/chaos/checker/check.js';

const enrolledAt = '2026-01-05T09:00:00.000Z';
const state = (version, status = 'active', grade = null) => ({ version, status, grade, enrolledAt });
const answer = (at, status, body, isReplay = false) => ({ at, status, body: JSON.stringify(body), isReplay });

function operation(id, action, studentId, startedAt, status, body, more = {}) {
  const answers = [answer(startedAt + 1, status, body)];
  return { id, action, studentId, courseId: 'bd', startedAt, answers, doubts: 0, ...more };
}

/** One seat. Student 1 takes it, is graded and drops; student 2 is refused, and then gets it. */
function soundHistory() {
  const ops = {
    enroll: operation('enroll', 'enroll', 1, 0, 201, { ...state(1), enrolled: 1 }),
    refused: operation('refused', 'enroll', 2, 10, 409, { code: 'COURSE_FULL' }),
    grade: operation('grade', 'grade', 1, 20, 200, state(2, 'active', 90), { grade: 90, ifVersion: 1 }),
    read: operation('read', 'strong read', 1, 30, 200, state(2, 'active', 90)),
    drop: operation('drop', 'drop', 1, 40, 200, state(3, 'dropped', 90)),
    next: operation('next', 'enroll', 2, 50, 201, { ...state(1), enrolled: 1 }),
  };
  ops.enroll.answers.push({ ...ops.enroll.answers[0], at: 60, isReplay: true });
  const enrollments = [
    { studentId: 1, courseId: 'bd', ...state(3, 'dropped', 90) },
    { studentId: 2, courseId: 'bd', ...state(1) },
  ];
  return { ops, enrollments, courses: [{ courseId: 'bd', capacity: 1, enrolled: 1 }] };
}

/** Each violation, after `alter`, as its kind and the ids of its witnesses. */
function verdict(alter) {
  const history = soundHistory();
  alter(history);
  return check({ ...history, operations: Object.values(history.ops) }).map(({ kind, witnesses }) =>
    [kind, ...witnesses.map(({ id }) => id)].join(', '),
  );
}

const loseGradeAnswer = ({ ops }) => (ops.grade.answers = [answer(25, 412, { code: 'STALE_VERSION' })]);

describe('the checker accepts', () => {
  test.each([
    ['a sound history', () => {}],
    [
      'a grade that happened although its answer was lost',
      (history) => {
        loseGradeAnswer(history);
        history.ops.grade.doubts = 1;
      },
    ],
    ['a seat taken before the answer to its drop arrives', ({ ops }) => (ops.drop.answers[0].at = 55)],
    [
      'an eventual read that is stale',
      ({ ops }) => (ops.read = operation('read', 'read', 1, 30, 200, state(1))),
    ],
  ])('%s', (_, alter) => expect(verdict(alter)).toEqual([]));
});

describe('the checker finds', () => {
  test.each([
    [
      'an acknowledged enrollment that is not stored',
      ({ enrollments, courses }) => {
        enrollments.pop();
        courses[0].enrolled = 0;
      },
      'lost write, next',
    ],
    [
      'a write that another overwrote',
      ({ ops }) => (ops.rival = { ...ops.grade, id: 'rival' }),
      'lost write, grade, rival',
    ],
    [
      'a strong read that misses a write',
      ({ ops }) => (ops.read.answers = [answer(31, 200, state(1))]),
      'lost write, grade, read',
    ],
    [
      'a resent request that took effect twice',
      ({ ops, enrollments }) => {
        ops.next.doubts = 1;
        enrollments[1].version = 2;
      },
      'doubled effect, next',
    ],
    [
      'a key that was run twice, even to the same answer',
      ({ ops }) => (ops.enroll.answers[1].isReplay = false),
      'doubled effect, enroll',
    ],
    [
      'a replay that differs by one byte',
      ({ ops }) => (ops.enroll.answers[1].body += ' '),
      'changed answer, enroll',
    ],
    [
      'a replay with another Location',
      ({ ops }) => (ops.enroll.answers[1].location = '/elsewhere'),
      'changed answer, enroll',
    ],
    [
      'a row that nobody asked for',
      ({ enrollments }) => enrollments.push({ ...enrollments[0], studentId: 3 }),
      'unasked change',
    ],
    ['a grade that nobody gave', ({ enrollments }) => (enrollments[1].grade = 5), 'unasked change, next'],
    ['a refused grade that happened', loseGradeAnswer, 'doubled effect, enroll, drop'],
    [
      'a grade other than the one sent',
      ({ ops }) => (ops.grade.grade = 80),
      'wrong answer, enroll, grade, drop',
    ],
    [
      'a read of a state that never was',
      ({ ops }) => (ops.read.answers = [answer(31, 200, state(2, 'active', 1))]),
      'wrong answer, read',
    ],
    ['a 500', ({ ops }) => (ops.refused.answers[0].status = 500), 'wrong answer, refused'],
    ['a request left unanswered', ({ ops }) => (ops.refused.answers = []), 'no answer, refused'],
    [
      'a course over capacity for a moment, though not at the end',
      ({ ops }) => (ops.next.answers[0].at = 35),
      'oversold, next, enroll',
    ],
    ['a count that is not the roster', ({ courses }) => (courses[0].enrolled = 0), 'miscounted'],
  ])('%s', (_, alter, violation) => expect(verdict(alter)).toEqual([violation]));
});

test('a roster that only a lost drop has overfilled is shown by the enrollments on it', () => {
  const loseDrop = ({ enrollments }) => Object.assign(enrollments[0], state(2, 'active', 90));
  expect(verdict(loseDrop)).toContain('oversold, next, enroll');
});
