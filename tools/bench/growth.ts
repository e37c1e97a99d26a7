// A prepared plan, or an index that outgrows memory, can make a big database slow where a new one was quick.
import { freshRun, warmUp } from './enroll.js';
import { interleave, printRuns } from './figures.js';
import { COURSES, enroll, FIRST_STUDENT, SPREAD } from './requests.js';
import type { Rig, Run } from './rig.js';

const STORED = 1_000_000;

// Another term's enrollments and keys, spread over the same students, so that new entries land among old ones.
const storeMillion = (students: number): string => `
  INSERT INTO courses (term, course_id, name, capacity, enrolled)
  SELECT 'past', n, n, ${STORED}, ${STORED / COURSES} FROM generate_series(0, ${COURSES - 1}) n
  ON CONFLICT (term, course_id) DO UPDATE SET enrolled = excluded.enrolled;
  INSERT INTO enrollments
  SELECT ${FIRST_STUDENT} + n % ${students}, 'past', n / ${STORED / COURSES}, 'active', null, now(), 0, 1
  FROM generate_series(0, ${STORED - 1}) n;
  INSERT INTO idempotency_keys (key, fingerprint, status, body)
  SELECT 'student:' || ${FIRST_STUDENT} + n % ${students} || ' ' || md5(n::text), 'past', 201, repeat('x', 200)
  FROM generate_series(0, ${STORED - 1}) n`;

const FORGET_RUN = `
  DELETE FROM enrollments WHERE term <> 'past';
  DELETE FROM idempotency_keys WHERE fingerprint <> 'past';
  TRUNCATE outbox;
  UPDATE courses SET enrolled = 0, admissions = 0 WHERE term <> 'past'`;

export async function growthFigures(rig: Rig): Promise<void> {
  const { url } = await rig.workbench.serve();
  await warmUp(rig, url);
  const measure = (): Promise<Run> => rig.checked(() => rig.load(url, enroll(SPREAD)));

  const small = await interleave(rig, {
    'new tables': () => freshRun(rig, url, SPREAD),
    'analysed while empty': async () => {
      await rig.reset();
      await rig.sql.query('ANALYZE');
      return measure();
    },
  });
  await rig.reset();
  await rig.sql.query(storeMillion(rig.students));
  const large = await interleave(rig, {
    'a million enrollments and keys': async () => {
      for (const statement of [FORGET_RUN, 'VACUUM ANALYZE', 'CHECKPOINT']) await rig.sql.query(statement);
      return measure();
    },
  });
  printRuns('Growth: 1,000 courses, 64 connections', { ...small, ...large });
}
