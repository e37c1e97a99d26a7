import { setTimeout as sleep } from 'node:timers/promises';
import type { Drill, Figure } from './drill.js';
import { Load, percentileMs, type Sample, withOutcome } from './load.js';

const PEAK_SECONDS = 3;
const OVERLOAD_SECONDS = 16;
/** Left out of the figures: the queues are filling. */
const RAMP_SECONDS = 4;
const PLACES_IN_SERVICE = 2048;

/** PostgreSQL is the limit: one course, no group commit, and requests at five times the peak rate. */
export const overload: Drill = async (campus) => {
  const load = await Load.on(campus, 1, { GROUP_COMMIT_MAX: '1' });
  const peak = await peakOf(load, [4, 32]);
  await load.connect(PLACES_IN_SERVICE);
  return measure(load, peak, load.arrivals(5 * peak, sleep(OVERLOAD_SECONDS * 1000)));
};

/** The processor is the limit: default settings, and five times as many clients as the service has places. */
export const stampede: Drill = async (campus) => {
  const load = await Load.on(campus, 1000);
  const peak = await peakOf(load, [64, 512]);
  await load.connect(5 * PLACES_IN_SERVICE);
  return measure(load, peak, load.crowd(5 * PLACES_IN_SERVICE, OVERLOAD_SECONDS, RAMP_SECONDS * 750));
};

async function peakOf(load: Load, crowds: number[]): Promise<number> {
  let peak = 0;
  for (const clients of crowds) {
    const startedAt = performance.now();
    const enrolled = withOutcome(await load.crowd(clients, PEAK_SECONDS), 'enrolled');
    peak = Math.max(peak, (1000 * enrolled.length) / (performance.now() - startedAt));
  }
  return peak;
}

async function measure(load: Load, peak: number, running: Promise<Sample[]>): Promise<Figure[]> {
  const seconds = OVERLOAD_SECONDS - RAMP_SECONDS;
  const from = performance.now() + RAMP_SECONDS * 1000;
  const watchMemory = async (): Promise<[number, number]> => {
    await sleep(RAMP_SECONDS * 1000);
    return [await highestMiB(load, seconds / 2), await highestMiB(load, seconds / 2)];
  };
  const [all, [firstHalf, secondHalf]] = await Promise.all([running, watchMemory()]);
  const samples = all.filter(
    ({ startedAt, ms }) => startedAt + ms >= from && startedAt + ms < from + seconds * 1000,
  );
  const enrolled = withOutcome(samples, 'enrolled').length / seconds;
  const refused = withOutcome(samples, 'refused');
  return [
    { name: 'peak, enrollments a second', value: peak },
    { name: 'overloaded, answers a second', value: samples.length / seconds },
    { name: 'overloaded, enrollments a second', value: enrolled },
    { name: 'share of the peak, %', value: (100 * enrolled) / peak, atLeast: 80 },
    { name: '503 with Retry-After, median ms', value: percentileMs(refused, 50), atMost: 250 },
    { name: '503 with Retry-After, p99 ms', value: percentileMs(refused, 99) },
    {
      name: 'requests with neither a 201 nor such a 503',
      value: withOutcome(all, 'failed').length,
      atMost: 0,
    },
    { name: 'most memory in the first half, MiB', value: firstHalf },
    { name: 'most memory in the second half, MiB', value: secondHalf, atMost: firstHalf * 1.15 },
  ];
}

/** Memory rises and falls with each garbage collection, so it is the crests that are compared. */
async function highestMiB({ service }: Load, seconds: number): Promise<number> {
  let highest = 0;
  for (const endsAt = performance.now() + seconds * 1000; performance.now() < endsAt; await sleep(250)) {
    const metrics = await (await fetch(`${service.url}/metrics`)).text();
    highest = Math.max(highest, Number(/^process_resident_memory_bytes (\d+)/m.exec(metrics)![1]));
  }
  return highest / 2 ** 20;
}
