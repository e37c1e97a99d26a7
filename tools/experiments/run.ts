import { groups } from 'd3-array';
import { toStderr } from '../programs/progress.js';
import type { Conclusion, Experiment, Measure, Result, Trial } from './experiment.js';
import { K6 } from './k6.js';
import type { Knobs } from './knobs.js';
import { nameOf } from './measures.js';
import { describeRun, type Provenance } from './provenance.js';
import { type Rig, withRig } from './rig.js';
import { Samples } from './samples.js';
import { K6_MEASURES, warningsAbout } from './warnings.js';

const WARM_UP_MS = 6000;
const FAULTS_KEY = 'broken_invariants';

export interface Report extends Conclusion {
  experiment: Experiment;
  results: Result[];
  warnings: string[];
  provenance: Provenance;
}

export async function runExperiment(experiment: Experiment, knobs: Knobs): Promise<Report> {
  const k6 = await K6.find();
  return withRig(k6, experiment, knobs, async (rig) => {
    const provenance = await describeRun(experiment.name, knobs, k6.version, rig.databaseUrl);
    const trials = experiment.trials(knobs);
    await warmUp(rig, trials, knobs);
    const results = await runRounds(rig, trials, [...experiment.measures, ...K6_MEASURES], knobs);
    const warnings = warningsAbout(results, knobs.rounds, k6.isEmulated);
    return { ...experiment.conclude(results), experiment, results, warnings, provenance };
  });
}

/** Unmeasured runs, which fill the pool, prepare the statements and let the JIT compilers work. */
async function warmUp(rig: Rig, trials: Trial[], knobs: Knobs): Promise<void> {
  if (knobs.rounds === 1) return; // a single round is a trial of the script, not a measurement
  toStderr('Warming up');
  const brief = { ...knobs, runSeconds: 1 };
  const endsAt = performance.now() + WARM_UP_MS;
  for (const trial of trials) if (performance.now() < endsAt) await rig.run(trial, brief);
}

async function runRounds(rig: Rig, trials: Trial[], measures: Measure[], knobs: Knobs): Promise<Result[]> {
  const results = trials.map((trial): Result => ({ ...trial, figures: {}, firstRound: new Samples() }));
  const runs = schedule(results, knobs.rounds);
  const startedAt = performance.now();
  for (const [done, { result, round }] of runs.entries()) {
    const secondsEach = (performance.now() - startedAt) / 1000 / done;
    const left = done > 0 ? `, about ${Math.ceil(secondsEach * (runs.length - done))} s left` : '';
    toStderr(`Run ${done + 1} of ${runs.length}${left}: ${nameOf(result)}`);

    // Within a round all contenders share a seed, and so meet the very same arrivals.
    const { samples, faults } = await rig.run(result, { ...knobs, seed: knobs.seed + round });
    if (round === 0) result.firstRound = samples;
    for (const measure of measures) (result.figures[measure.key] ??= []).push(measure.of(samples));
    (result.figures[FAULTS_KEY] ??= []).push(faults.length);
  }
  return results;
}

/** Contenders run next to each other, and another goes first each round, so that drift favours none. */
function schedule(results: Result[], rounds: number): { result: Result; round: number }[] {
  const levels = groups(results, ({ level }) => level).map(([, contenders]) => contenders);
  return Array.from({ length: rounds }, (_, round) =>
    levels.flatMap((contenders) =>
      contenders.map((_, turn) => ({ result: contenders[(turn + round) % contenders.length]!, round })),
    ),
  ).flat();
}
