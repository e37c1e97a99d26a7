import { Command } from 'commander';

export const benchCommand = new Command('bench').description('measure speed, beside the baselines');
