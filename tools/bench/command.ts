import { Argument, Command, InvalidArgumentError } from 'commander';

const SECTIONS = ['enroll', 'wide', 'growth', 'cassandra'] as const;
type Section = (typeof SECTIONS)[number];

const upTo = (max: number) => (text: string) => {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= max) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from 1 to ${max}.`);
};

export const benchCommand = new Command('bench')
  .description('measure speed on throw-away stores, beside two baselines')
  .addArgument(new Argument('[sections...]', 'what to measure; everything if left out').choices(SECTIONS))
  .option('--seconds <count>', 'length of each run', upTo(10), 3)
  .option('--runs <count>', 'runs behind each median', upTo(9), 3)
  .action(async (sections: Section[], options: { seconds: number; runs: number }) => {
    const { bench } = await import('./bench.js');
    await bench(sections.length > 0 ? sections : SECTIONS, options);
  });
