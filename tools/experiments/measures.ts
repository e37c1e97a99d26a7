// The measures that several experiments share.
import { extent, median } from 'd3-array';
import type { Measure, Result } from './experiment.js';
import type { Samples } from './samples.js';

/** Outcomes that settle a request. After any other, the student still does not know. */
const SETTLED = ['OK', 'COURSE_FULL', 'ALREADY_ENROLLED'];

/** The total of a metric of the script: a counter, or a gauge that is set once. */
export function total(metric: string, label: string, unit: Measure['unit'] = ''): Measure {
  return { key: metric, label, unit, of: (samples) => samples.sum(metric) };
}

export function percentile(metric: string, rank: number, label: string): Measure {
  return { key: `p${rank}_${metric}`, label, unit: ' ms', of: (run) => run.quantile(metric, rank / 100) };
}

export function outcomeCount(key: string, label: string, outcome: string): Measure {
  return { key, label, unit: '', of: (samples) => samples.answers(outcome).length };
}

export const conflicts = total('conflict_percent', 'conflicts', '%');
export const firstConflicts = total('first_attempt_conflict_percent', 'first-attempt conflicts', '%');
export const wastedWork = total('wasted_percent', 'wasted work', '%');
export const p50 = percentile('answer_ms', 50, 'p50');
export const p99 = percentile('answer_ms', 99, 'p99');

export const giveUps: Measure = {
  key: 'give_up_percent',
  label: 'give-ups',
  unit: '%',
  of: (samples) => 100 * (1 - samples.answers(...SETTLED).length / samples.answers().length),
};

export const successRate: Measure = {
  key: 'successes_per_second',
  label: 'successes a second',
  unit: '',
  // Only while students arrive: a backlog that drains afterwards is load that was not kept up with.
  of(samples: Samples) {
    const [first = NaN, last = NaN] = extent(samples.answers(), ({ atMs, value }) => atMs - value);
    return (1000 * samples.answers('OK').filter(({ atMs }) => atMs <= last).length) / (last - first);
  },
};

export const roundsOf = (result: Result, { key }: Measure): number[] => result.figures[key] ?? [];

/** The median of the rounds. */
export const typical = (result: Result, measure: Measure): number => median(roundsOf(result, measure)) ?? NaN;

export function formatNumber(value: number): string {
  if (!Number.isFinite(value)) return 'none';
  return value.toLocaleString('en', { maximumFractionDigits: value < 10 ? 1 : 0 });
}

export const shown = (result: Result, measure: Measure): string =>
  formatNumber(typical(result, measure)) + measure.unit;

export const nameOf = ({ level, contender }: Result): string =>
  level ? `${level}, ${contender}` : contender;

export const listed = (names: string[]): string => new Intl.ListFormat('en').format(names);
