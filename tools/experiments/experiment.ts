// What an experiment is made of. A trial is run once in each round; a result holds all of its rounds.
import type { ChartConfiguration } from 'chart.js';
import type { KnobName, Knobs } from './knobs.js';
import type { Samples } from './samples.js';

export interface Experiment<Own extends KnobName = never> {
  /** Its k6 script is `load-tests/NAME.js`. */
  name: string;
  question: string;
  needsCassandra?: boolean;
  /** The knobs that it takes, with their defaults, and what `--quick` changes. */
  knobs: Record<Own, number> & Partial<Knobs>;
  quick: Partial<Knobs<Own>>;
  measures: Measure[];
  trials(knobs: Knobs<Own>): Trial[];
  conclude(results: Result[]): Conclusion;
}

export interface Trial {
  contender: string;
  /** The conditions. Only contenders at the same level are compared. */
  level?: string;
  /** For the script, on top of the knobs. */
  variables: Record<string, string | number>;
  /** A broken invariant is then a finding. For any other trial it stops the experiment. */
  isUnsafe?: boolean;
}

/** One figure of a run. */
export interface Measure {
  /** The column in results.csv. */
  key: string;
  label: string;
  unit: '%' | ' ms' | '';
  of(samples: Samples): number;
}

export interface Result extends Trial {
  /** Under each measure's key, its value in each round. */
  figures: Record<string, number[]>;
  firstRound: Samples;
}

export interface Chart {
  title: string;
  config: ChartConfiguration;
}

export interface Conclusion {
  recommendation: string;
  /** The settings that apply it. */
  settings: string[];
  findings: string[];
  /** How the figures were taken and judged. */
  method: string[];
  charts: Chart[];
}
