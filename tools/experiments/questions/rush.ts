import type { Experiment, Result } from '../experiment.js';
import {
  conflicts,
  giveUps,
  listed,
  outcomeCount,
  p50,
  p99,
  roundsOf,
  shown,
  successRate,
  total,
  wastedWork,
} from '../measures.js';
import { barChart } from '../report/charts.js';
import { describeContest, describeRule, LOCKING_CRITERIA, unbeaten } from '../verdict/compare.js';
import { DEFAULT_GROUP_MAX, DEFAULT_STRATEGY, DEFAULTS } from '../verdict/locking.js';
import { STRATEGY_METHOD, STRATEGY_TRIALS } from './strategies.js';

const admitted = outcomeCount('admitted', 'admitted', 'OK');
const turnedAway = outcomeCount('turned_away', 'told "full"', 'COURSE_FULL');
const oversold = total('oversold_seats', 'oversold seats');

// The seats run out whoever sells them, so successes a second say nothing here.
const CRITERIA = LOCKING_CRITERIA.filter(({ measure }) => measure !== successRate);

export const rush: Experiment<'rate' | 'runSeconds' | 'courses' | 'seats' | 'skew' | 'holdMs'> = {
  name: 'rush',
  question: 'Registration opens, with few seats for many students: who gets an answer, and how soon?',
  knobs: { rate: 250, runSeconds: 4, courses: 20, seats: 20, skew: 1, holdMs: 3 },
  quick: { runSeconds: 1, seats: 5 },
  measures: [admitted, turnedAway, giveUps, oversold, p50, p99, conflicts, wastedWork],
  trials: () => STRATEGY_TRIALS,

  conclude(results) {
    const safe = results.filter(({ isUnsafe }) => !isUnsafe);
    const leaders = unbeaten(safe, CRITERIA).map(({ contender }) => contender);
    const choice = leaders.includes(DEFAULTS) ? DEFAULTS : leaders[0]!;
    const [strategy, groupMax] = choice === DEFAULTS ? [DEFAULT_STRATEGY, DEFAULT_GROUP_MAX] : [choice, 1];
    const tie = leaders.length > 1 ? `No clear winner among ${listed(leaders)}. ` : '';
    return {
      recommendation:
        tie + (choice === DEFAULTS ? 'Keep the default settings.' : `Use ${choice}, without group commit.`),
      settings: [`LOCKING_STRATEGY=${strategy}`, `GROUP_COMMIT_MAX=${groupMax}`],
      findings: [`Of the safe contenders: ${describeContest(safe, CRITERIA)}`, ...results.map(describeSales)],
      method: [
        'Students arrive at a fixed average rate, and each asks once for one course, the popular ones far more often. Oversold seats are counted on the rosters. An unsafe strategy cannot win, however fast it is.',
        ...STRATEGY_METHOD,
        describeRule(CRITERIA),
      ],
      charts: [oversold, giveUps, p50, p99].map((measure) => barChart(results, measure)),
    };
  },
};

function describeSales(result: Result): string {
  const rounds = roundsOf(result, oversold);
  const worst = Math.max(...rounds);
  const overselling =
    worst > 0
      ? `It oversold in ${rounds.filter(Boolean).length} of ${rounds.length} rounds, by up to ${worst} seats.`
      : 'It oversold nothing.';
  return `${result.contender} admitted ${shown(result, admitted)} students, told ${shown(result, turnedAway)} that the course was full, and left ${shown(result, giveUps)} without an answer. ${overselling}`;
}
