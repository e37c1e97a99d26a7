// Everything else that PostgreSQL serves, and enrollment on a worse network or with a second process.
import { Client } from '../../src/client/client.js';
import { Proxy } from '../proxy.js';
import { freshRun, warmUp } from './enroll.js';
import { interleave, printRuns, round, timeSeconds } from './figures.js';
import { coursePath, drop, enroll, grade, HOT, request, SPREAD, TERM } from './requests.js';
import type { Rig, Run } from './rig.js';

const BULK_LOADS = 100;

export async function wideFigures(rig: Rig): Promise<void> {
  const { url } = await rig.workbench.serve();
  await warmUp(rig, url);
  await otherRequests(rig, url);
  await bulkLoad(new Client({ url, token: rig.workbench.registrarToken }));
  await otherLayouts(rig, url);
}

async function otherRequests(rig: Rig, url: string): Promise<void> {
  let enrolled = 0;
  const onFullRoster = (template: string) => async () => {
    await rig.reset();
    await rig.fill(HOT, rig.students / 2);
    return rig.load(url, template);
  };
  await rig.sql.query(
    `INSERT INTO courses (term, course_id, name, capacity) VALUES ('${TERM}', 'full', 'Full', 0)`,
  );
  const runs = await interleave(rig, {
    enroll: async () => {
      const run = await freshRun(rig, url, HOT);
      enrolled = run.answers;
      return run;
    },
    'replay, each key in turn': () => rig.load(url, enroll(HOT), { cycle: enrolled }),
    'refusal from a full course': async () => {
      await rig.reset();
      return rig.load(url, enroll('full'), { isRefused: true });
    },
    drop: onFullRoster(drop(HOT)),
    grade: onFullRoster(grade(HOT, rig.workbench.registrarToken)),
    "a course's seats": () => rig.load(url, request(`GET ${coursePath(SPREAD)}/seats`, '<token>')),
    'a page of 100 courses': () => rig.load(url, request(`GET /v1/terms/${TERM}/courses`, '<token>')),
  });
  printRuns('Other requests, 64 connections', runs);
}

async function bulkLoad(registrar: Client): Promise<void> {
  const seconds = await timeSeconds(async () => {
    for (let load = 0; load < BULK_LOADS; load++) {
      const body = Array.from({ length: 1000 }, (_, n) => ({
        id: 1 + load * 1000 + n,
        name: `Student ${n}`,
      }));
      const { status, text } = await registrar.send({ method: 'PUT', path: '/v1/students', body });
      if (status !== 200) throw new Error(text);
    }
  });
  console.log(`One client loads ${round((BULK_LOADS * 1000) / seconds)} students a second, 1,000 at a time.`);
}

async function otherLayouts(rig: Rig, url: string): Promise<void> {
  const network = await Proxy.to(rig.workbench.env.DATABASE_URL);
  network.delayMs = 1;
  try {
    const distant = await rig.workbench.serve({ DATABASE_URL: network.url });
    const second = await rig.workbench.serve();
    for (const copy of [distant, second]) await warmUp(rig, copy.url);
    const onTwo = (courseId: string) => async () => {
      await rig.reset();
      return rig.checked(async (): Promise<Run> => {
        const [a, b] = await Promise.all([
          rig.load(url, enroll(courseId), { connections: 32 }),
          rig.load(second.url, enroll(courseId), { connections: 32, skip: rig.students / 2 }),
        ]);
        const slower = a.p99Ms > b.p99Ms ? a : b;
        const perSecond = a.perSecond + b.perSecond;
        const cpuMicros = (a.cpuMicros * a.perSecond) / perSecond; // each was charged for the whole machine
        return { ...slower, answers: a.answers + b.answers, perSecond, cpuMicros };
      });
    };
    const runs = await interleave(rig, {
      'hot course, PostgreSQL 1 ms away': () => freshRun(rig, distant.url, HOT),
      '1,000 courses, PostgreSQL 1 ms away': () => freshRun(rig, distant.url, SPREAD),
      'hot course, two processes': onTwo(HOT),
      '1,000 courses, two processes': onTwo(SPREAD),
    });
    printRuns('Other layouts, 64 connections', runs);
    await distant.stop('SIGKILL');
  } finally {
    network.close();
  }
}
