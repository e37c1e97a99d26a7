import { expect, test } from '@jest/globals';
import { useCampus } from '../support/campus.js';
import { teaches } from '../support/teaches.js';

const campus = useCampus();

test('a repeat on another copy, while the first is running, waits and gets the same answer', async () => {
  const id = await campus.newPair();
  const copies = [campus.service, await campus.serve()];
  const lock = await campus.holdCourse(id);
  const racing = copies.map((copy) => campus.registrar.at(copy).enroll(id, 'twice'));
  await campus.blocked(2); // by now both have looked for the key, and neither has found it
  await lock.release();

  const answers = await Promise.all(racing);
  expect(answers.map(({ outcome }) => outcome)).toEqual([201, 201]);
  expect(answers[0].text).toBe(answers[1].text);
  expect(answers.map(({ isReplay }) => isReplay).sort()).toEqual([false, true]);
});

test(
  'one key for two courses at once takes one seat, although no course lock orders them',
  teaches(
    'Both looked for the key before either stored it. Only a unique constraint can stop the second.',
    async () => {
      const first = await campus.newPair();
      const second = { ...first, ...(await campus.newCourse()) };
      const otherCopy = await campus.serve();
      const lock = await campus.hold('SELECT FROM students WHERE id = $1 FOR UPDATE', [first.studentId]);
      const racing = [
        campus.registrar.enroll(first, 'forked'),
        campus.registrar.at(otherCopy).enroll(second, 'forked'),
      ];
      await campus.blocked(2);
      await lock.release();

      expect((await Promise.all(racing)).map(({ status }) => status).sort()).toEqual([201, 422]);
      expect((await campus.seats(first)).roster + (await campus.seats(second)).roster).toBe(1);
    },
  ),
);

test('a storm of one request runs once', async () => {
  const id = await campus.newPair();
  const answers = await Promise.all(Array.from({ length: 50 }, () => campus.registrar.enroll(id, 'storm')));
  expect(new Set(answers.map(({ text }) => text)).size).toBe(1);
  expect(answers.filter(({ isReplay }) => !isReplay).map(({ status }) => status)).toEqual([201]);
});

test('a repeat that has waited too long is told to come back', async () => {
  const id = await campus.newPair();
  const lock = await campus.holdCourse(id);
  const both = [campus.registrar.enroll(id, 'slow'), campus.registrar.enroll(id, 'slow')];
  const repeat = await Promise.race(both);
  await lock.release();
  await Promise.all(both);

  expect([repeat.outcome, repeat.headers['retry-after']]).toEqual(['IDEMPOTENCY_KEY_IN_USE', '1']);
  expect((await campus.registrar.enroll(id, 'slow')).status).toBe(201);
});
