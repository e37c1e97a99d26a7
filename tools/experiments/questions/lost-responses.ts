import type { Experiment } from '../experiment.js';
import { giveUps, outcomeCount, p99, shown, total } from '../measures.js';
import { barChart } from '../report/charts.js';
import { type Criterion, describeRule, describeWin, duel } from '../verdict/compare.js';

const lost = total('lost_answers', 'answers lost');
const seatsTaken = total('seats_taken', 'seats taken');
const confirmed = outcomeCount('confirmed', 'told "enrolled"', 'OK');
const replayed = total('replays', 'replays');
const misled = outcomeCount('misled', 'refusals of a seat that was won', 'ALREADY_ENROLLED');

const CRITERIA: Criterion[] = [{ measure: misled, better: 'lower', gap: 1 }];

export const lostResponses: Experiment<'rate' | 'runSeconds' | 'courses' | 'lostPercent'> = {
  name: 'lost-responses',
  question: 'Answers are lost after COMMIT: one key for each intention, or one for each attempt?',
  knobs: { rate: 100, runSeconds: 5, courses: 20, lostPercent: 20 },
  quick: { runSeconds: 1 },
  measures: [lost, seatsTaken, confirmed, replayed, misled, giveUps, p99],

  trials: () =>
    ['intention', 'attempt'].map((unit) => ({
      contender: `one key for each ${unit}`,
      variables: { KEY_PER: unit },
    })),

  conclude(results) {
    const win = duel(results[0]!, results[1]!, CRITERIA);
    return {
      recommendation: win ? `Use ${win.winner.contender}.` : 'No clear winner: both told students the same.',
      settings: [],
      findings: [
        ...(win ? [`With answers being lost, ${describeWin(win)}.`] : []),
        ...results.map(
          (result) =>
            `With ${result.contender}, ${shown(result, lost)} answers were lost and ${shown(result, seatsTaken)} seats were taken; ${shown(result, confirmed)} students were told so, ${shown(result, replayed)} of them by a replay.`,
        ),
      ],
      method: [
        'Each student enrolls once, in a course with room. The service commits, and then cuts a share of the connections in place of answering. A client with no answer asks again, up to ten times.',
        'A new key makes the retry a new request, which meets its own first attempt and is refused with ALREADY_ENROLLED. Only the rule of one seat for each student stops a second; an operation with no such rule, such as a payment, would happen twice.',
        describeRule(CRITERIA),
      ],
      charts: [misled, confirmed].map((measure) => barChart(results, measure)),
    };
  },
};
