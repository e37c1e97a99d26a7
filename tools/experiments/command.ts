import { Command } from 'commander';
import { COMMON_DEFAULTS, type KnobName, KNOBS, optionOf, turnKnobs } from './knobs.js';

type Options = { quick?: boolean; out?: string } & Partial<Record<KnobName, string>>;

export const experimentCommand = new Command('experiment')
  .description('run a k6 experiment and write its report')
  .argument('[name]', 'the experiment; without one, they are listed')
  .option('--quick', 'fewer and shorter runs')
  .option('--out <folder>', 'where the report goes (default: reports/NAME)')
  .action(listOrRun);

for (const [name, { meaning }] of Object.entries(KNOBS)) {
  experimentCommand.option(`${optionOf(name)} <number>`, meaning);
}

async function listOrRun(name: string | undefined, { quick, out, ...typed }: Options): Promise<void> {
  const { EXPERIMENTS } = await import('./questions/registry.js');
  const list = EXPERIMENTS.map((each) => `  ${each.name.padEnd(16)}${each.question}`).join('\n');
  if (name === undefined) return console.log(list);
  const experiment = EXPERIMENTS.find((each) => each.name === name);
  if (!experiment) throw new Error(`There is no experiment named "${name}". There are:\n${list}`);
  const knobs = turnKnobs({ ...COMMON_DEFAULTS, ...experiment.knobs, ...(quick && experiment.quick) }, typed);

  const { runExperiment } = await import('./run.js');
  const { prepareFolder, writeReport } = await import('./report/write.js');
  const folder = await prepareFolder(out ?? `reports/${name}`); // a bad folder should not cost a whole run
  await writeReport(await runExperiment(experiment, knobs), folder);
}
