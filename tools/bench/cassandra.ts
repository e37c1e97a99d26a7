// The read side, with all three stores and the service on the one machine.
import { Client } from '../../src/client/client.js';
import type { Page } from '../../src/http/pages.js';
import { backfillStores, listFaults } from '../read-tables.js';
import { readTablesReady } from '../workbench.js';
import { interleave, printRuns, round, timeSeconds } from './figures.js';
import { drained, relayFigures } from './relay.js';
import { coursePath, enroll, request, SPREAD } from './requests.js';
import type { Rig, Run } from './rig.js';

const ROSTERS = { small: 30, large: 50_000 };

export async function cassandraFigures(rig: Rig): Promise<void> {
  const service = await rig.workbench.serve({ RATE_LIMIT_PER_SECOND: '1000000' }); // 30 students do all the reading
  const registrar = new Client({ url: service.url, token: rig.workbench.registrarToken });
  await readTablesReady(service);
  for (const [courseId, count] of Object.entries(ROSTERS)) await rig.fill(courseId, count);
  await drained(rig);
  await readTablesReady(service);

  await queryFigures(rig, service.url, registrar);
  await upkeepFigures(rig, registrar);
  await relayFigures(rig, registrar);

  let answers = 0;
  const seconds = await timeSeconds(async () => {
    ({ answers } = await rig.load(service.url, enroll(SPREAD), { seconds: 2 }));
    await drained(rig);
  });
  console.log(`End to end, until Cassandra has them all: ${round(answers / seconds)} enrollments a second.`);
}

async function queryFigures(rig: Rig, url: string, registrar: Client): Promise<void> {
  const roster = (courseId: string): string => `${coursePath(courseId)}/enrollments?`;
  let cursor = '';
  for (let page = 0; page < 45; page++) {
    const path = `${roster('large')}limit=1000${cursor}`;
    cursor = `&cursor=${(await registrar.send<Page<unknown>>({ method: 'GET', path })).body.nextCursor}`;
  }
  const queries: [name: string, path: string, students: number][] = [
    ['Q1, roster of 30', roster('small'), 1],
    ['Q1, first 100 of 50,000', roster('large'), 1],
    ['Q1, 100 after 45,000', `${roster('large')}${cursor.slice(1)}&`, 1],
    ['Q2', '/v1/students/<student>/enrollments?', ROSTERS.large],
    ['Q3, roster of 30', `${coursePath('small')}/enrollments/<student>?`, ROSTERS.small],
    ['Q3, roster of 50,000', `${coursePath('large')}/enrollments/<student>?`, ROSTERS.large],
  ];
  const contenders: Record<string, () => Promise<Run>> = {};
  for (const [name, path, cycle] of queries) {
    for (const [source, consistency] of Object.entries({ Cassandra: 'eventual', PostgreSQL: 'strong' })) {
      const template = request(`GET ${path}consistency=${consistency}`, rig.workbench.registrarToken);
      contenders[`${name}: ${source}`] = () =>
        rig.load(url, template, { connections: 16, seconds: 1, cycle });
    }
  }
  printRuns('Queries, 16 connections, runs of 1 s', await interleave(rig, contenders));
  const metrics = await (await fetch(`${url}/metrics`)).text();
  console.log(metrics.match(/^matricula_reads_total.*/gm)?.join('\n'));
}

async function upkeepFigures(rig: Rig, registrar: Client): Promise<void> {
  const { env } = rig.workbench;
  const rename = { path: coursePath('large'), body: { name: 'Renamed', capacity: ROSTERS.large } };
  const answered = await timeSeconds(() =>
    registrar.send({ method: 'PUT', ...rename, headers: { 'if-match': '*' } }),
  );
  const copied = await timeSeconds(() => drained(rig));
  console.log(
    `\nRenaming a course of 50,000: answered in ${round(answered * 1000)} ms, copied in ${round(copied)} s.`,
  );
  const verified = await timeSeconds(async () => {
    const [fault] = await listFaults(env);
    if (fault) throw new Error(`The read tables are wrong: ${fault}`);
  });
  const compared = await timeSeconds(() => backfillStores(env));
  console.log(
    `50,030 enrollments: verify ${round(verified)} s, backfill with nothing to mend ${round(compared)} s.`,
  );
}
