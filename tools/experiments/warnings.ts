import type { Measure, Result } from './experiment.js';
import { listed, percentile, roundsOf, total } from './measures.js';

const LATE_LIMIT_MS = 50;
const ROUNDS_TO_JUDGE = 3;

const dropped = total('dropped_iterations', 'arrivals that k6 dropped');
const lateness = percentile('late_ms', 99, 'p99 of how late k6 sent');

/** Taken of every run: they are about k6, not about the service. */
export const K6_MEASURES = [dropped, lateness];

/** Reasons to trust the figures less. */
export function warningsAbout(results: Result[], rounds: number, isEmulated: boolean): string[] {
  const runsOver = (measure: Measure, limit: number): string | false => {
    const runs = results.flatMap((result) =>
      roundsOf(result, measure).flatMap((value) => (value > limit ? result.contender : [])),
    );
    return (
      runs.length > 0 && `${runs.length} of ${results.length * rounds} runs (${listed([...new Set(runs)])})`
    );
  };
  const [short, late] = [runsOver(dropped, 0), runsOver(lateness, LATE_LIMIT_MS)];
  return [
    isEmulated && 'k6 ran under emulation, so its times include its own slowness.',
    short &&
      `Answers were so slow that k6 ran out of virtual users in ${short}, and offered less load than was asked.`,
    late &&
      `k6 was a bottleneck in ${late}: it sent more than 1% of the requests over ${LATE_LIMIT_MS} ms late. Lower the load, or use a quieter machine.`,
    rounds < ROUNDS_TO_JUDGE && `With fewer than ${ROUNDS_TO_JUDGE} rounds, noise can pass for a difference.`,
  ].filter((warning) => warning !== false);
}
