import { expect, test } from '@jest/globals';
import { enrollmentPath } from '../../src/client/client.js';
import { QUERY_TABLES } from '../../src/reads/tables/registry.js';
import { coursePath } from '../support/caller.js';
import { useCampus } from '../support/campus.js';
import { useReadSide } from '../support/read-side.js';
import { eventually } from '../support/waiting.js';

const campus = useCampus({ cassandraNodes: 1 });
const side = useReadSide(campus);

async function enrolled() {
  const id = await campus.newPair();
  await campus.registrar.enroll(id);
  await side.caughtUp();
  return id;
}

test('verify names rows that were damaged by hand, backfill mends them, and later changes still arrive', async () => {
  const id = await enrolled();
  const key = [id.studentId, id.term, id.courseId];
  const where = 'WHERE student_id = ? AND term = ? AND course_id = ?';
  await side.cql(`UPDATE enrollment SET grade = 100, student_name = 'Vandal' ${where}`, key);
  await side.cql(`DELETE FROM enrollments_by_student ${where}`, key);
  await side.cql(
    `INSERT INTO enrollments_by_course (student_id, term, course_id, bucket, enrolled_at) VALUES (?, ?, ?, 0, 0)`,
    key,
  );

  expect(await side.faults()).toEqual([
    expect.stringMatching(new RegExp(`^enrollments_by_course .*"${id.courseId}".*should not exist`)),
    expect.stringMatching(new RegExp(`^enrollments_by_student .*"${id.courseId}".*is missing`)),
    expect.stringMatching(/^enrollment .*student_name is "Vandal".*grade is 100 and should be null/),
  ]);
  expect(await side.backfill()).toBe(3);
  expect(await side.faults()).toEqual([]);

  await campus.registrar.grade(id, 60);
  await side.caughtUp();
  expect(await side.faults()).toEqual([]);
});

test('verify names a course whose counter is not its roster', async () => {
  const { courseId } = await enrolled();
  const setCounter = (seats) =>
    campus.rows('UPDATE courses SET enrolled = $2 WHERE course_id = $1', [courseId, seats]);
  await setCounter(7);
  expect(await side.faults()).toEqual([
    `courses 2026-1/${courseId}: 1 on the roster, 7 counted, capacity 30`,
  ]);
  await setCounter(1);
});

test('verify and backfill run beside live traffic, and neither is fooled by it', async () => {
  const course = await campus.newCourse();
  let isBusy = true;
  const traffic = (await campus.newStudents(4)).map(async (studentId) => {
    for (let round = 0; isBusy && round < 2000; round++) {
      await campus.registrar[round % 2 ? 'drop' : 'enroll']({ studentId, ...course });
    }
  });
  try {
    for (let round = 0; round < 3; round++) {
      expect(await side.faults()).toEqual([]);
      await side.backfill();
    }
  } finally {
    isBusy = false;
    await Promise.all(traffic);
  }
  await side.caughtUp();
  expect(await side.faults()).toEqual([]);
});

test.each([
  ...QUERY_TABLES.map(({ name }) => `TRUNCATE ${name}`),
  'DROP TABLE enrollments_by_course',
  'DROP KEYSPACE',
])('after %s, nobody is told "no enrollments", and the tables come back alone', async (statement) => {
  const id = await enrolled();
  const generation = () => campus.rows('SELECT generation FROM read_model WHERE is_complete');
  const [before] = await generation();
  await side.cql(statement.replace(/KEYSPACE$/, `KEYSPACE ${campus.env.CASSANDRA_KEYSPACE}`));

  const seen = [];
  await eventually(async () => {
    const paths = [
      `${coursePath(id)}/enrollments`,
      `/v1/students/${id.studentId}/enrollments`,
      enrollmentPath(id),
    ];
    const bodies = await Promise.all(paths.map(async (path) => (await campus.registrar.get(path)).body));
    seen.push(...bodies.map((body) => body.items?.[0] ?? body));
    expect(await generation()).toEqual([{ generation: expect.not.stringMatching(before.generation) }]);
  });

  expect(seen.filter(({ studentId }) => studentId !== id.studentId)).toEqual([]);
  await side.caughtUp();
  expect(await side.faults()).toEqual([]);
});
