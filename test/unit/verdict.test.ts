// All figures here are made up, to reach each thing that a report can say.
import { describe, expect, test } from '@jest/globals';
import {
  describeContest,
  duel,
  LOCKING_CRITERIA,
  unbeaten,
} from '../../tools/experiments/verdict/compare.js';
import { judgeLocking } from '../../tools/experiments/verdict/locking.js';
import { warningsAbout } from '../../tools/experiments/warnings.js';

const HEALTHY = {
  give_up_percent: 0,
  successes_per_second: 100,
  p99_answer_ms: 20,
  p50_answer_ms: 10,
  wasted_percent: 0,
};
const SLOW = { p99_answer_ms: 200 };

/** Five rounds. A figure is one value for all of them, or a list. */
function result(contender, changes = {}, level?) {
  const figures = Object.entries({ ...HEALTHY, ...changes }).map(([key, value]) => [
    key,
    Array.isArray(value) ? value : Array(5).fill(value),
  ]);
  return { contender, level, figures: Object.fromEntries(figures) };
}

/** Takes, under each conflict rate, how contenders differ from a healthy run. */
function judge(sweep) {
  const contenders = ['pessimistic', 'optimistic', 'serializable', 'defaults'];
  const results = Object.entries(sweep).flatMap(([percent, changes]) =>
    contenders.map((name) =>
      result(name, { conflict_percent: +percent, ...changes[name] }, `level ${percent}`),
    ),
  );
  const verdict = judgeLocking(results);
  return { ...verdict, lesson: verdict.findings.slice(-2).map((finding) => finding.match(/\. (.*?):/)[1]) };
}

const only = (winner) => ({ pessimistic: SLOW, optimistic: SLOW, serializable: SLOW, [winner]: {} });

describe('the rule', () => {
  const reasonAgainst = (changes, rival = {}) => {
    const win = duel(result('one', changes), result('rival', rival), LOCKING_CRITERIA);
    return win && `${win.loser.contender}: ${win.measure.label}`;
  };

  test.each([
    [{ give_up_percent: 1 }, 'one: give-ups'],
    [{ successes_per_second: 80 }, 'one: successes a second'],
    [{ p99_answer_ms: 30 }, 'one: p99'],
    [{ p50_answer_ms: 13 }, 'one: p50'],
    [{ wasted_percent: 10 }, 'one: wasted work'],
    [{ give_up_percent: 0.9, successes_per_second: 90, p99_answer_ms: 29, wasted_percent: 9 }, undefined],
    [{ p99_answer_ms: [200, 200, 200, 200, 5] }, 'one: p99'],
    [{ p99_answer_ms: [900, 900, 900, 20, 20] }, undefined],
    [{ p99_answer_ms: NaN }, undefined],
  ])('%j against a healthy run loses as %s', (changes, reason) => {
    expect(reasonAgainst(changes)).toBe(reason);
  });

  test('throughput does not make up for giving up', () => {
    expect(reasonAgainst({ successes_per_second: 140, give_up_percent: 2 })).toBe('one: give-ups');
  });

  test('a large factor between tiny times is no difference', () => {
    expect(reasonAgainst({ p99_answer_ms: 6 }, { p99_answer_ms: 2 })).toBeUndefined();
  });

  test('wins that go round in a circle single out no one', () => {
    const rivals = [
      result('a', { give_up_percent: 0, p99_answer_ms: 400 }),
      result('b', { give_up_percent: 0.6, p99_answer_ms: 100 }),
      result('c', { give_up_percent: 1.2, p99_answer_ms: 20 }),
    ];
    expect(unbeaten(rivals, LOCKING_CRITERIA)).toEqual(rivals);
    expect(describeContest(rivals, LOCKING_CRITERIA)).toBe('no clear winner among a, b, c.');
  });
});

describe('the recommendation', () => {
  test('changes with the conflict rate, when the lesson is right', () => {
    const verdict = judge({ 1: only('optimistic'), 2: only('optimistic'), 40: only('pessimistic') });
    expect(verdict.recommendation).toContain(
      'Use optimistic from 1% to 2% conflicts and pessimistic at 40% conflicts.',
    );
    expect(verdict.settings.slice(0, 2)).toEqual([
      'LOCKING_STRATEGY=optimistic  # from 1% to 2% conflicts',
      'LOCKING_STRATEGY=pessimistic  # at 40% conflicts',
    ]);
    expect(verdict.lesson).toEqual(['Confirmed', 'Confirmed']);
  });

  test('contradicts the lesson, when the figures do', () => {
    const verdict = judge({ 2: only('pessimistic'), 40: only('optimistic') });
    expect(verdict.recommendation).toContain(
      'Use pessimistic at 2% conflicts and optimistic at 40% conflicts.',
    );
    expect(verdict.lesson).toEqual(['Contradicted', 'Contradicted']);
  });

  test.each(['pessimistic', 'optimistic', 'serializable'])(
    'is %s, if it wins once and never loses',
    (name) => {
      const verdict = judge({ 2: {}, 40: only(name) });
      expect(verdict.recommendation).toContain(`Use ${name}: no other strategy beat it`);
      expect(verdict.settings[0]).toBe(`LOCKING_STRATEGY=${name}`);
      expect(verdict.findings[1]).toContain(`At 40% conflicts (level 40): ${name} beats`);
      expect(verdict.lesson[0]).toBe('Not confirmed');
    },
  );

  test('names no winner when there is none, and keeps the default', () => {
    expect(judge({ 2: {}, 40: {} })).toMatchObject({
      recommendation: expect.stringMatching(
        /^No clear winner among .*: pessimistic will do\. .*no clear difference/,
      ),
      settings: ['LOCKING_STRATEGY=pessimistic', expect.not.stringMatching(/=1$/)],
    });
  });

  test('leaves the default, when it loses to two that tie', () => {
    expect(judge({ 40: { pessimistic: SLOW } }).recommendation).toContain(
      'No clear winner among optimistic and serializable: optimistic will do.',
    );
  });

  test('does not judge the lesson at rates that the sweep missed', () => {
    expect(judge({ 0: only('optimistic'), 10: only('optimistic') }).lesson).toEqual([
      'Not tested',
      'Not tested',
    ]);
  });

  test('keeps group commit if it helps anywhere, and says where it costs', () => {
    const { recommendation, findings } = judge({ 2: { defaults: SLOW }, 40: { pessimistic: SLOW } });
    expect(recommendation).toContain('Keep group commit on.');
    expect(findings).toContain(
      'Group commit costs at 2% conflicts: pessimistic beats defaults on p99 (20 ms against 200 ms).',
    );
  });

  test('turns group commit off if it only costs', () => {
    const { recommendation, settings } = judge({ 2: { defaults: SLOW }, 40: {} });
    expect(recommendation).toContain('Turn group commit off.');
    expect(settings).toContain('GROUP_COMMIT_MAX=1');
  });
});

test.each([
  [{}, 5, false, []],
  [{ p99_late_ms: [3, 3, 80, 3, 3] }, 5, false, ['k6 was a bottleneck in 1 of 5 runs (one)']],
  [{ dropped_iterations: 4 }, 5, false, ['ran out of virtual users in 5 of 5 runs']],
  [{}, 2, true, ['emulation', 'fewer than 3 rounds']],
])('warnings for %j in %i rounds, emulated: %s', (changes, rounds, isEmulated, expected) => {
  expect(warningsAbout([result('one', changes)], rounds, isEmulated)).toEqual(
    expected.map((text) => expect.stringContaining(text)),
  );
});
