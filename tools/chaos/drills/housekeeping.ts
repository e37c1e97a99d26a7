import { setTimeout as sleep } from 'node:timers/promises';
import { readTablesReady } from '../../workbench.js';
import type { Drill } from './drill.js';
import { Load, notEnrolled, percentileMs } from './load.js';

const PER_SECOND = 500;
const EXPIRED_KEYS = 1_000_000;
const MAX_SWEEP_MS = 90_000;
const STEADY_SECONDS = 15;
const KEY_LIFE_SECONDS = 3;

const ADD_EXPIRED_KEYS = `
  INSERT INTO idempotency_keys (key, fingerprint, status, body, created_at)
  SELECT 'student:' || n || ' old', 'enroll', 201, repeat('x', 200), clock_timestamp() - interval '2 days'
  FROM generate_series(1, ${EXPIRED_KEYS}) n`;
const ANY_EXPIRED_KEY = `
  SELECT FROM idempotency_keys WHERE created_at < now() - interval '1 day' ORDER BY created_at DESC LIMIT 1`;

/** A million keys expire at one moment, while students enroll. */
export const sweep: Drill = async (campus) => {
  const load = await Load.on(campus, 100);
  const before = await load.arrivals(PER_SECOND, sleep(2000));
  // Written to disk before the sweeper can see them, so that it is not their loading that is measured.
  await campus.sql.query(`BEGIN; ${ADD_EXPIRED_KEYS}; CHECKPOINT; COMMIT`);

  const startedAt = performance.now();
  let keysLeft = true;
  const watch = async (): Promise<void> => {
    while (keysLeft && performance.now() - startedAt < MAX_SWEEP_MS) {
      await sleep(250);
      keysLeft = (await campus.sql.query(ANY_EXPIRED_KEY)).rows.length > 0;
    }
  };
  const during = await load.arrivals(PER_SECOND, watch());
  return [
    {
      name: 'seconds to sweep a million keys',
      value: keysLeft ? Infinity : (performance.now() - startedAt) / 1000,
      atMost: MAX_SWEEP_MS / 1000,
    },
    { name: 'enrollment before, p99 ms', value: percentileMs(before, 99) },
    { name: 'enrollment during, p99 ms', value: percentileMs(during, 99), atMost: 250 },
    { name: 'enrollment during, slowest ms', value: percentileMs(during, 100) },
    { name: 'not enrolled', value: notEnrolled(during), atMost: 0 },
  ];
};

/** Rows leave the key table and the outbox as fast as they come. */
export const steady: Drill = async (campus) => {
  const load = await Load.on(campus, 100, {
    ...campus.env,
    IDEMPOTENCY_TTL_SECONDS: String(KEY_LIFE_SECONDS),
  });
  await readTablesReady(load.service);
  await campus.outboxEmpties();
  const most = { keys: 0, outbox: 0 };
  const watch = async (): Promise<void> => {
    await sleep((KEY_LIFE_SECONDS + 2) * 1000); // until the warm-up's keys have gone
    for (let looks = 0; looks < STEADY_SECONDS * 4; looks++) {
      const { rows } = await campus.sql.query<typeof most>(
        'SELECT (SELECT count(*)::int FROM idempotency_keys) AS keys, (SELECT count(*)::int FROM outbox) AS outbox',
      );
      most.keys = Math.max(most.keys, rows[0]!.keys);
      most.outbox = Math.max(most.outbox, rows[0]!.outbox);
      await sleep(250);
    }
  };
  const samples = await load.arrivals(PER_SECOND, watch());
  return [
    { name: 'requests', value: samples.length },
    { name: 'not enrolled', value: notEnrolled(samples), atMost: 0 },
    {
      name: `most keys, each kept ${KEY_LIFE_SECONDS} s`,
      value: most.keys,
      atMost: PER_SECOND * (KEY_LIFE_SECONDS + 2),
    },
    { name: 'most outbox entries', value: most.outbox, atMost: PER_SECOND * 2 },
  ];
};
