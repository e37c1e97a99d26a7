import { median } from 'd3-array';
import type { Rig, Run } from './rig.js';

/** Takes turns, so that a slow minute of the machine falls on every contender alike. Gives medians. */
export async function interleave<Name extends string>(
  rig: Rig,
  contenders: Record<Name, () => Promise<Run>>,
): Promise<Record<Name, Run>> {
  const names = Object.keys(contenders) as Name[];
  const runs = new Map(names.map((name) => [name, [] as Run[]]));
  for (let round = 0; round < rig.options.runs; round++) {
    for (const name of names) runs.get(name)!.push(await contenders[name]());
  }
  const medianRun = (all: Run[]): Run => ({
    answers: median(all, ({ answers }) => answers)!,
    perSecond: median(all, ({ perSecond }) => perSecond)!,
    p50Ms: median(all, ({ p50Ms }) => p50Ms)!,
    p99Ms: median(all, ({ p99Ms }) => p99Ms)!,
    cpuMicros: median(all, ({ cpuMicros }) => cpuMicros)!,
  });
  return Object.fromEntries([...runs].map(([name, all]) => [name, medianRun(all)])) as Record<Name, Run>;
}

export async function timeSeconds(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return (performance.now() - startedAt) / 1000;
}

export const round = (value: number): number => Number(value.toPrecision(3));

export function printRuns(title: string, runs: Record<string, Run>): void {
  console.log(`\n${title}`);
  const rows = Object.entries(runs).map(([name, { perSecond, p50Ms, p99Ms, cpuMicros }]) => [
    name,
    {
      'a second': round(perSecond),
      'p50 ms': round(p50Ms),
      'p99 ms': round(p99Ms),
      'CPU µs each': round(cpuMicros),
    },
  ]);
  console.table(Object.fromEntries(rows));
}
