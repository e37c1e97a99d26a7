import pMap from 'p-map';
import { enrollmentKey } from '../../enrollment/model.js';
import { hasMarkers, writeMarkers } from '../markers.js';
import { raiseFloor, readSnapshots } from '../snapshots.js';
import type { QueryTable } from '../tables/query-table.js';
import { QUERY_TABLES } from '../tables/registry.js';
import {
  type Comparison,
  CONCURRENCY,
  expectedRow,
  findSuspects,
  readRows,
  type Suspect,
} from './differences.js';

/** The advisory lock that a session holds while it backfills. */
export const BACKFILL_LOCK = `hashtext('matricula backfill')`;

/** Makes every query table equal to PostgreSQL, beside live traffic. Gives the number of rows mended. */
export async function backfill(comparison: Comparison): Promise<number> {
  const { session } = comparison;
  const generation = await markGeneration(comparison);
  const setAside = await session.query<{ id: string }>('SELECT id FROM outbox_set_aside');

  let mended = 0;
  for (const table of QUERY_TABLES) {
    for await (const suspects of findSuspects(table, comparison)) {
      if (suspects.length > 0) await mend(table, suspects, comparison);
      mended += suspects.length;
    }
  }

  await session.query('DELETE FROM outbox_set_aside WHERE id = ANY ($1)', [
    setAside.rows.map(({ id }) => id),
  ]);
  await session.query('UPDATE read_model SET is_complete = true WHERE generation = $1', [generation]);
  return mended;
}

/**
 * A table without its marker is new, was wiped, or has missed changes: a new generation starts, and
 * nobody reads it until it is complete. Markers go in first, so that a wipe halfway is noticed too.
 */
async function markGeneration({ session, cassandra }: Comparison): Promise<string> {
  const current = await session.query<{ generation: string }>('SELECT generation FROM read_model');
  if (await hasMarkers(cassandra, current.rows[0]!.generation)) return current.rows[0]!.generation;

  const next = await session.query<{ generation: string }>(
    'UPDATE read_model SET generation = gen_random_uuid(), is_complete = false RETURNING generation',
  );
  await writeMarkers(cassandra, next.rows[0]!.generation, await raiseFloor(session));
  return next.rows[0]!.generation;
}

/**
 * Deletes what is there at a new floor, and writes what PostgreSQL says above it. The state is read
 * after the floor is raised, so any change that this misses is relayed with a still higher timestamp.
 */
async function mend(table: QueryTable, suspects: Suspect[], comparison: Comparison): Promise<void> {
  const { session, cassandra } = comparison;
  const floor = await raiseFloor(session, await latestWriteTime(table, suspects, comparison));
  const snapshots = await readSnapshots(
    session,
    suspects.map(({ id }) => id),
  );

  const mendRow = async (suspect: Suspect): Promise<void> => {
    const expected = expectedRow(table, suspect, snapshots);
    const statements = suspect.wasFound ? [table.delete(suspect.row, floor)] : [];
    if (expected)
      statements.push(table.insert(expected, snapshots.get(enrollmentKey(suspect.id))!.timestamp));
    if (statements.length > 0) await cassandra.batch(statements);
  };
  await pMap(suspects, mendRow, { concurrency: CONCURRENCY });
}

async function latestWriteTime(
  table: QueryTable,
  suspects: Suspect[],
  { cassandra }: Comparison,
): Promise<bigint> {
  const found = suspects.filter(({ wasFound }) => wasFound);
  const rows = await readRows(
    table,
    found,
    cassandra,
    table.values.map((column) => `WRITETIME(${column})`),
  );
  const times = rows.flatMap((row) => Object.values(row ?? {}) as ({ toString(): string } | null)[]);
  return times.map((time) => BigInt(time?.toString() ?? 0)).reduce((a, b) => (a > b ? a : b), 0n);
}
