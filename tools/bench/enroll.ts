// The headline: the service with its default settings, beside the two baselines.
import { residentMiB, startService } from '../service.js';
import { interleave, printRuns, round } from './figures.js';
import { enroll, HOT, SPREAD } from './requests.js';
import type { Load, Rig, Run } from './rig.js';

const CASES: [title: string, courseId: string, load: Load][] = [
  ['One hot course, 64 connections', HOT, {}],
  ['1,000 courses, 64 connections', SPREAD, {}],
  ['One client alone', SPREAD, { connections: 1, seconds: 2 }],
];

export async function enrollFigures(rig: Rig): Promise<void> {
  const baseline = (BASELINE: string): ReturnType<typeof startService> =>
    startService({ ...rig.workbench.env, BASELINE }, { entry: 'tools/bench/baselines/server.js' });
  const [lesson, oneStatement] = [await baseline('lesson'), await baseline('oneStatement')];
  const noStore = await baseline('noStore');
  const matricula = await rig.workbench.serve();
  try {
    for (const { url } of [lesson, oneStatement, matricula]) await warmUp(rig, url);
    for (const [title, courseId, load] of CASES) {
      for (const { url } of [lesson, oneStatement, matricula]) await freshRun(rig, url, courseId, load); // not counted
      const at =
        ({ url }: { url: string }) =>
        () =>
          freshRun(rig, url, courseId, load);
      const runs = await interleave(rig, {
        "the lesson's steps": at(lesson),
        'one statement': at(oneStatement),
        Matricula: at(matricula),
        'no store at all': () => rig.load(noStore.url, enroll(courseId), load),
      });
      printRuns(title, runs);
      const times = ({ perSecond }: Run): number => round(runs.Matricula.perSecond / perSecond);
      console.log(
        `${times(runs["the lesson's steps"])}x the lesson's steps, ${times(runs['one statement'])}x one statement`,
      );
      console.log(`Matricula's resident memory: ${Math.round(await residentMiB(matricula))} MiB`);
    }
  } finally {
    await Promise.all([lesson, oneStatement, noStore].map((server) => server.stop('SIGKILL')));
  }
}

export async function freshRun(rig: Rig, url: string, courseId: string, load?: Load): Promise<Run> {
  await rig.reset();
  return rig.checked(() => rig.load(url, enroll(courseId), load));
}

/** V8 is still compiling during the first seconds of load. */
export function warmUp(rig: Rig, url: string): Promise<Run> {
  return freshRun(rig, url, SPREAD);
}
