import { Command } from 'commander';

export const chaosCommand = new Command('chaos').description(
  'load under injected faults, then check what the clients saw',
);
