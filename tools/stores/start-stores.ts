import { type Progress, toStderr } from '../programs/progress.js';
import { localCassandra, startCassandra } from './cassandra.js';
import { DataFolder } from './data-folder.js';
import { localPostgres } from './postgres.js';
import { localRedis } from './redis.js';
import type { Run, StoreControl } from './store.js';

export type { StoreControl };

export interface StoreOptions {
  /** Data survives here. Without it the stores get a temporary folder, which `stop()` removes. */
  dataDir?: string;
  cassandraNodes: 0 | 1 | 3;
  /** A store named here is used as it is. Empty by default, so that faults never hit somebody's own store. */
  settings?: NodeJS.ProcessEnv;
  progress?: Progress;
}

export interface Stores {
  /** The settings that point the service at these stores. */
  env: {
    DATABASE_URL: string;
    REDIS_URL: string;
    CASSANDRA_CONTACT_POINTS?: string;
    CASSANDRA_REPLICATION_FACTOR?: string;
  };
  /** Cassandra is slow to start and the service can begin without it, so it comes up in the background. */
  cassandraReady: Promise<void>;
  /** A store that a setting names has no control. */
  postgres?: StoreControl;
  redis?: StoreControl;
  cassandra: StoreControl[];
  /** Safe to call twice, and while Cassandra is still starting. */
  stop(): Promise<void>;
}

/** Brings up the stores that the settings do not name. Resolves when PostgreSQL and Redis answer. */
export async function startStores(options: StoreOptions): Promise<Stores> {
  const { dataDir, cassandraNodes, settings = {}, progress = toStderr } = options;
  const folder = await (dataDir === undefined ? DataFolder.openThrowAway() : DataFolder.open(dataDir));
  const stopping = new AbortController();
  const run: Run = { folder, progress, signal: stopping.signal, cleanUps: [] };

  let stopped: Promise<void> | undefined;
  const stop = (): Promise<void> => {
    stopping.abort(new Error('The stores were stopped'));
    return (stopped ??= Promise.all(run.cleanUps.map((cleanUp) => cleanUp())).then(() => folder.close()));
  };

  const announce = async (
    name: string,
    servers: StoreControl[],
    start: () => Promise<void>,
  ): Promise<void> => {
    const began = performance.now();
    progress(`Starting ${name} on ${addressesOf(servers)}`);
    await start();
    progress(`${name} is ready (${((performance.now() - began) / 1000).toFixed(1)} s)`);
  };

  try {
    // One after another, because each may need the package manager or the terminal.
    const postgres = settings.DATABASE_URL ? { url: settings.DATABASE_URL } : await localPostgres(run);
    const redis = settings.REDIS_URL ? { url: settings.REDIS_URL } : await localRedis(run);
    const named = settings.CASSANDRA_CONTACT_POINTS;
    const cassandra = named || cassandraNodes === 0 ? [] : await localCassandra(run, cassandraNodes);

    const controls = {
      postgres: 'server' in postgres ? postgres.server : undefined,
      redis: 'server' in redis ? redis.server : undefined,
    };
    for (const [name, server] of [
      ['PostgreSQL', controls.postgres],
      ['Redis', controls.redis],
    ] as const) {
      if (server) await announce(name, [server], () => server.start());
    }
    const cassandraReady = cassandra.length
      ? announce('Cassandra', cassandra, () => startCassandra(run, cassandra))
      : Promise.resolve();
    cassandraReady.catch(() => undefined); // a caller need not wait for it

    const env: Stores['env'] = { DATABASE_URL: postgres.url, REDIS_URL: redis.url };
    if (named || cassandra.length) env.CASSANDRA_CONTACT_POINTS = named || addressesOf(cassandra);
    if (cassandra.length > 1) env.CASSANDRA_REPLICATION_FACTOR = String(cassandra.length);
    return { env, cassandraReady, ...controls, cassandra, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

const addressesOf = (servers: StoreControl[]): string =>
  servers.map(({ host, port }) => `${host}:${port}`).join(',');
