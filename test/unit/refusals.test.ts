import { setImmediate as nextTurn } from 'node:timers/promises';
import { afterEach, expect, jest, test } from '@jest/globals';
import { paceRefusal } from '../../src/http/refusals.js';

afterEach(() => jest.restoreAllMocks());

/** Clients that have each just been told to come back in a second. */
function refusedCrowd(size) {
  const clock = jest.spyOn(performance, 'now').mockReturnValue(0);
  const crowd = { sent: 0, clock, refuseAll: undefined };
  const replies = Array.from({ length: size }, () => ({
    request: { raw: { socket: {} } },
    getHeader: () => 1,
  }));
  crowd.refuseAll = () => {
    crowd.sent = 0;
    for (const reply of replies) paceRefusal(reply, () => crowd.sent++);
  };
  crowd.refuseAll();
  return crowd;
}

test('a first refusal is sent at once, and so is one to a client that waited as it was told', () => {
  const crowd = refusedCrowd(20);
  expect(crowd.sent).toBe(20);

  crowd.clock.mockReturnValue(1000);
  crowd.refuseAll();
  expect(crowd.sent).toBe(20);
});

test('clients that come back too soon are refused a few in each turn', async () => {
  const crowd = refusedCrowd(20);
  crowd.refuseAll();

  for (const sentSoFar of [0, 8, 16, 20]) {
    expect(crowd.sent).toBe(sentSoFar);
    await nextTurn();
  }
});

test('no refusal is held for longer than ten seconds', async () => {
  const crowd = refusedCrowd(100);
  crowd.refuseAll();
  crowd.clock.mockReturnValue(10_000);
  await nextTurn();

  expect(crowd.sent).toBe(100);
});
