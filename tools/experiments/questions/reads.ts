import { groups, median } from 'd3-array';
import type { Experiment, Measure } from '../experiment.js';
import { formatNumber, giveUps, listed, p50, p99, percentile, roundsOf } from '../measures.js';
import { barChart } from '../report/charts.js';
import { type Criterion, describeContest, describeRule, duel } from '../verdict/compare.js';

const QUERIES = ['Q1', 'Q2', 'Q3'];
const SOURCES = ['cassandra', 'postgres'];

const staleP50 = percentile('stale_ms', 50, "Cassandra's staleness, p50");
const staleP99 = percentile('stale_ms', 99, "Cassandra's staleness, p99");
const fromAskedStore: Measure = {
  key: 'from_asked_store_percent',
  label: 'answered by that store',
  unit: '%',
  of: (samples) => (100 * samples.sum('from_asked_store')) / samples.answers().length,
};

const CRITERIA: Criterion[] = [
  { measure: giveUps, better: 'lower', gap: 1 },
  { measure: p99, better: 'lower', gap: 10, ratio: 1.5 },
  { measure: p50, better: 'lower', gap: 1, ratio: 1.25 },
];

export const reads: Experiment<'rate' | 'writeRate' | 'runSeconds' | 'courses' | 'students'> = {
  name: 'reads',
  question: 'Q1 to Q3 during writes: how fast are Cassandra and PostgreSQL, and how stale is Cassandra?',
  needsCassandra: true,
  knobs: { rate: 100, writeRate: 25, runSeconds: 2, courses: 10, students: 200 },
  quick: { runSeconds: 1, students: 50 },
  measures: [p50, p99, giveUps, fromAskedStore, staleP50, staleP99],

  trials: () =>
    QUERIES.flatMap((query) =>
      SOURCES.map((source) => ({
        level: query,
        contender: source,
        variables: { QUERY: query, SOURCE: source },
      })),
    ),

  conclude(results) {
    const byQuery = groups(results, ({ level }) => level!);
    const winners = groups(byQuery, ([, [one, other]]) => duel(one!, other!, CRITERIA)?.winner.contender);
    const rulings = winners.map(([winner, queries]) => {
      const names = listed(queries.map(([query]) => query));
      return winner ? `For ${names}, ${winner} answered better.` : `For ${names} there is no clear winner.`;
    });
    const overall = (measure: Measure): string =>
      formatNumber(median(results.flatMap((result) => roundsOf(result, measure))) ?? NaN);
    return {
      recommendation: `${rulings.join(' ')} Ask for consistency=strong where a read must show the last write.`,
      settings: [],
      findings: [
        ...byQuery.map(([query, rivals]) => `${query}: ${describeContest(rivals, CRITERIA)}`),
        `In the median run, half of the new enrollments could be read from Cassandra within ${overall(staleP50)} ms, and 99% within ${overall(staleP99)} ms.`,
      ],
      method: [
        'Readers and writers arrive at fixed average rates, on the same courses. Q1 asks for 20 rows. Both stores are single nodes on this machine and the data fits in memory, so this compares the two read paths, and says nothing of how they scale.',
        'Staleness runs from the 201 until Cassandra answers Q3 for that enrollment. It is polled every 5 ms and includes the last read, so it is an upper bound.',
        describeRule(CRITERIA),
      ],
      charts: [p50, p99, staleP50, staleP99].map((measure) => barChart(results, measure)),
    };
  },
};
