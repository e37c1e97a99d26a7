import { Command } from 'commander';

export const demoCommand = new Command('demo').description('narrate a scene of the lab in the terminal');
