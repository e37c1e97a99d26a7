import { expect, test } from '@jest/globals';
import { useCampus } from '../support/campus.js';
import { eventually } from '../support/waiting.js';

const campus = useCampus({ ownStores: true });

const fromRedis = () => campus.metric('matricula_replays_total', ['source="redis"']);

test.each([
  ['truncated', 'TRUNCATE enrollments, idempotency_keys'],
  ['deleted', 'DELETE FROM enrollments; DELETE FROM idempotency_keys'],
  [
    'put back to an older copy',
    `TRUNCATE enrollments, idempotency_keys;
     INSERT INTO idempotency_keys VALUES ('older', '', 201, '{}', NULL, now() - interval '1 hour')`,
  ],
])('Redis replays nothing once the keys are %s', async (key, wipe) => {
  const [id, other] = [await campus.newPair(), await campus.newPair()];
  const before = await fromRedis();
  await eventually(async () => {
    await campus.registrar.enroll(id, key);
    expect(await fromRedis()).toBeGreaterThan(before);
  });

  await campus.rows(`${wipe}; UPDATE courses SET enrolled = 0`);
  await campus.registrar.enroll(other); // the key table is no longer empty

  expect(await campus.registrar.enroll(id, key)).toMatchObject({ status: 201, isReplay: false });
  expect(await campus.seats(id)).toEqual({ enrolled: 1, roster: 1 });
});
