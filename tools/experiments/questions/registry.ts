import type { Experiment } from '../experiment.js';
import { backoff } from './backoff.js';
import { contention } from './contention.js';
import { lostResponses } from './lost-responses.js';
import { reads } from './reads.js';
import { rush } from './rush.js';

export const EXPERIMENTS: Experiment[] = [contention, backoff, rush, lostResponses, reads];
