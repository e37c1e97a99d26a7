import { expect, test } from '@jest/globals';
import { coursePath } from '../support/caller.js';
import { useCampus } from '../support/campus.js';
import { useReadSide } from '../support/read-side.js';

const campus = useCampus({ cassandraNodes: 3, ownStores: true });
const side = useReadSide(campus);

test('on three nodes with one killed, reads and the relay go on', async () => {
  const [{ replication }] = await side.cql(
    'SELECT replication FROM system_schema.keyspaces WHERE keyspace_name = ?',
    [campus.env.CASSANDRA_KEYSPACE],
  );
  expect(replication).toEqual({ class: expect.stringMatching(/NetworkTopologyStrategy$/), datacenter1: '3' });
  const course = await campus.newCourse();
  const students = await campus.newStudents(20);
  const enroll = (some) =>
    Promise.all(some.map((studentId) => campus.registrar.enroll({ studentId, ...course })));
  await enroll(students.slice(0, 10));
  await side.caughtUp();

  await campus.stores.cassandra[0].kill(); // the seed, and the first contact point
  await enroll(students.slice(10));
  await side.caughtUp();

  expect((await side.readBoth(`${coursePath(course)}/enrollments`)).items).toHaveLength(20);
  expect(await side.faults()).toEqual([]);
}, 240_000);
