import { Command } from 'commander';

export const experimentCommand = new Command('experiment').description(
  'run a k6 experiment and write its report',
);
