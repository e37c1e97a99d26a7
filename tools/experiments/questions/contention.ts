import type { Experiment } from '../experiment.js';
import { conflicts, firstConflicts, giveUps, p50, p99, successRate, wastedWork } from '../measures.js';
import { sweepChart } from '../report/charts.js';
import { describeRule, LOCKING_CRITERIA } from '../verdict/compare.js';
import { judgeLocking, levelsOf, rateOf } from '../verdict/locking.js';
import { STRATEGY_METHOD, STRATEGY_TRIALS } from './strategies.js';

export const contention: Experiment<'rate' | 'runSeconds' | 'courses' | 'levels' | 'skew' | 'holdMs'> = {
  name: 'contention',
  question: 'From no contention to one hot course: where does optimistic locking stop paying?',
  // A course is busy for about rate × hold ÷ courses of the time: from 0.5% to all of it. The hold is
  // long beside the real work, so that the conflict rates hardly depend on the machine.
  knobs: { rounds: 5, rate: 100, runSeconds: 2, courses: 200, levels: 6, skew: 0, holdMs: 10 },
  quick: { rounds: 3, runSeconds: 1, levels: 4 },
  measures: [conflicts, firstConflicts, successRate, p50, p99, giveUps, wastedWork],

  trials: ({ courses, levels }) =>
    stepsDownToOne(courses, levels).flatMap((count) =>
      STRATEGY_TRIALS.filter(({ isUnsafe }) => !isUnsafe).map((trial) => ({
        ...trial,
        level: count === 1 ? '1 course' : `${count} courses`,
        variables: { ...trial.variables, COURSES: count },
      })),
    ),

  conclude(results) {
    const labels = levelsOf(results).map((level) => [rateOf(level), level.name]);
    const axis = { title: 'conflict rate under optimistic locking', labels };
    return {
      ...judgeLocking(results),
      method: [
        'Students arrive at a fixed average rate, at random moments, and each enrolls once. Seats never run out. Only the number of courses changes from level to level.',
        ...STRATEGY_METHOD,
        describeRule(LOCKING_CRITERIA),
      ],
      charts: [p99, p50, successRate, giveUps, wastedWork, conflicts].map((measure) =>
        sweepChart(results, measure, axis),
      ),
    };
  },
};

/** Each step divides by the same factor: 200, 69, 24, 8, 3, 1. A single step stays at `most`. */
function stepsDownToOne(most: number, steps: number): number[] {
  const counts = Array.from({ length: steps }, (_, step) => most ** (1 - step / Math.max(1, steps - 1)));
  return [...new Set(counts.map(Math.round))];
}
