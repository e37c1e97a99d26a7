import { withWorkbench } from '../../workbench.js';
import { Campus } from '../campus.js';
import type { Drill, DrillName, Figure } from './drill.js';
import { steady, sweep } from './housekeeping.js';
import { lockedCourse } from './locked-course.js';
import { outage } from './outage.js';
import { impatience, overload, stampede } from './overload.js';

const DRILLS: Record<DrillName, Drill> = {
  overload,
  stampede,
  impatience,
  'locked-course': lockedCourse,
  outage,
  sweep,
  steady,
};

/** Prints each figure beside its goal, and says whether all were met. */
export function runDrills(names: DrillName[]): Promise<boolean> {
  return withWorkbench({ cassandraNodes: names.includes('steady') ? 1 : 0 }, async (workbench) => {
    let misses = 0;
    for (const name of names) {
      const figures = await Campus.use(workbench, DRILLS[name]);
      console.log([`\n${name}`, ...figures.map(describe)].join('\n'));
      misses += figures.filter((figure) => !isMet(figure)).length;
    }
    console.log(`\nGoals missed: ${misses}`);
    return misses === 0;
  });
}

function isMet({ value, atLeast = -Infinity, atMost = Infinity }: Figure): boolean {
  return value >= atLeast && value <= atMost;
}

function describe(figure: Figure): string {
  const { name, value, atLeast, atMost } = figure;
  const show = (number: number): string => Math.round(number).toLocaleString('en');
  const line = `  ${name.padEnd(52)}${show(value).padStart(10)}`;
  const limit = atLeast ?? atMost;
  if (limit === undefined) return line;
  const goal = `${atLeast === undefined ? 'at most' : 'at least'} ${show(limit)}`;
  return `${line}   goal: ${goal.padEnd(16)}${isMet(figure) ? 'met' : 'MISSED'}`;
}
