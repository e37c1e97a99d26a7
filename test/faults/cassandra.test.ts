import { expect, test } from '@jest/globals';
import { coursePath } from '../support/caller.js';
import { useCampus } from '../support/campus.js';
import { useReadSide } from '../support/read-side.js';
import { eventually } from '../support/waiting.js';

const campus = useCampus({ cassandraNodes: 1, ownStores: true });
const side = useReadSide(campus);

test('Cassandra is killed under load: no enrollment fails, paging goes on, and it catches up alone', async () => {
  const course = await campus.newCourse(10_000);
  const students = await campus.newStudents(600);
  const statuses = [];
  const enroll = async (count) => {
    const lanes = Array.from({ length: 8 }, () => students.splice(0, count / 8));
    const work = lanes.map(async (lane) => {
      for (const studentId of lane)
        statuses.push((await campus.registrar.enroll({ studentId, ...course })).status);
    });
    await Promise.all(work);
  };
  await enroll(40);
  await side.caughtUp();
  const page = `${coursePath(course)}/enrollments?limit=20`;
  const secondPage = `${page}&cursor=${(await side.readBoth(page)).nextCursor}`;
  const expected = await side.readBoth(secondPage);

  const load = enroll(400);
  await eventually(() => expect(statuses.length).toBeGreaterThan(140));
  await campus.stores.cassandra[0].kill();
  const meanwhile = await campus.registrar.get(secondPage);
  expect([meanwhile.body, meanwhile.headers['read-source']]).toEqual([expected, 'postgres']);
  await load;
  await Promise.all([campus.stores.cassandra[0].start(), enroll(160)]);

  await side.caughtUp();
  expect(statuses).toEqual(Array(600).fill(201));
  expect(await side.faults()).toEqual([]);
  expect(campus.service.output().match(/read tables rebuilt/g)).toHaveLength(1); // at the very start only
});

test('a frozen Cassandra counts as down', async () => {
  const id = await campus.newPair();
  await campus.stores.cassandra[0].freeze();
  const enrolled = await campus.registrar.enroll(id);
  const { status, headers } = await campus.registrar.get(enrolled.headers.location);
  await eventually(async () =>
    expect((await campus.registrar.get('/readyz')).body.stores.cassandra).toBe('down'),
  );
  await campus.stores.cassandra[0].thaw();

  expect([enrolled.status, status, headers['read-source']]).toEqual([201, 200, 'postgres']);
  await side.caughtUp();
  expect(await side.faults()).toEqual([]);
});
