import { existsSync } from 'node:fs';
import { chown, mkdir, open, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import pg from 'pg';
import { findPostgres, POSTGRES_PACKAGES } from '../programs/postgres-programs.js';
import { install, isRoot, MissingProgramError } from '../programs/system-packages.js';
import { Container, hasDocker } from './container.js';
import { type Launch, NativeServer } from './native-server.js';
import { type Endpoint, LOOPBACK, type Run, type StoreControl } from './store.js';

const USER = 'matricula';

const SETTINGS = {
  listen_addresses: LOOPBACK,
  unix_socket_directories: '',
  max_connections: 200,
  shared_buffers: '256MB',
  max_wal_size: '2GB',
  fsync: 'on',
  synchronous_commit: 'on',
};

/** Chooses where PostgreSQL comes from, and installs it if need be. */
export async function localPostgres(run: Run): Promise<{ url: string; server: StoreControl }> {
  const password = run.folder.secret('postgres.password');
  const port = await run.folder.port('postgres');
  const url = `postgres://${USER}:${password}@${LOOPBACK}:${port}/postgres`;
  const endpoint: Endpoint = { name: 'postgres', host: LOOPBACK, port, ping: () => ping(url) };

  // Data stays with the source and the major version that made it.
  const major = Number(run.folder.read('postgres/data/PG_VERSION'));
  let programs = await findPostgres(major);
  if (run.folder.read('postgres.project') || (!programs && !major && (await hasDocker()))) {
    const env = { POSTGRES_PORT: String(port), POSTGRES_PASSWORD: password };
    return { url, server: new Container(run, endpoint, env) };
  }
  programs ??= await install(POSTGRES_PACKAGES, run.progress).then(() => findPostgres(major));
  if (!programs) throw new MissingProgramError(POSTGRES_PACKAGES.name);
  return { url, server: new NativeServer(run, endpoint, () => prepare(run, programs, port, password)) };
}

async function prepare(run: Run, programs: string, port: number, password: string): Promise<Launch> {
  const home = run.folder.file('postgres');
  const user = isRoot ? await unprivilegedUser() : undefined;
  await mkdir(home, { recursive: true, mode: 0o700 });
  if (user) await chown(home, user.uid, user.gid);
  // That user may be unable to walk down to the folder (under /root, say), but can use one handed over open.
  const homeForServer = user && process.platform === 'linux' ? '/proc/self/fd/3' : home;

  if (!existsSync(join(home, 'data'))) {
    await writeFile(join(home, 'password'), password, { mode: 0o600 });
    if (user) await chown(join(home, 'password'), user.uid, user.gid);
    // Built under another name, so that an interrupted initdb leaves nothing that passes for a database.
    await rm(join(home, 'draft'), { recursive: true, force: true, maxRetries: 3 });
    const options = [
      ...[`--pgdata=${homeForServer}/draft`, '--encoding=UTF8', '--locale=C'],
      ...[`--username=${USER}`, `--pwfile=${homeForServer}/password`, '--auth=scram-sha-256'],
      ...(run.folder.throwAway ? ['--no-sync'] : []),
    ];
    const handle = await open(home);
    const stdio = ['ignore', 'ignore', 'pipe', handle.fd as 3] as const;
    await execa(join(programs, 'initdb'), options, { ...user, cwd: '/', stdio }).finally(() =>
      handle.close(),
    );
    await rename(join(home, 'draft'), join(home, 'data'));
    await rm(join(home, 'password'));
  }

  const settings = Object.entries({ ...SETTINGS, port }).map(([name, value]) => `--${name}=${value}`);
  return {
    command: [join(programs, 'postgres'), '-D', `${homeForServer}/data`, ...settings],
    user,
    openFolder: home,
    // Its "fast" and "immediate" shutdowns. Only the second also ends children that are frozen.
    family: { stopSignal: 'SIGINT', orphanSignal: 'QUIT' },
  };
}

/** PostgreSQL refuses to run as root. */
async function unprivilegedUser(): Promise<{ uid: number; gid: number }> {
  const name = (await execa({ reject: false })`id postgres`).failed ? 'nobody' : 'postgres';
  const [uid, gid] = await Promise.all([execa`id -u ${name}`, execa`id -g ${name}`]);
  return { uid: Number(uid.stdout), gid: Number(gid.stdout) };
}

async function ping(url: string): Promise<void> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 2000, ssl: false });
  client.on('error', () => undefined); // connect() reports it
  await client.connect().finally(() => client.end());
}
