import { writeFile } from 'node:fs/promises';
import { Redis } from 'ioredis';
import { onPath } from '../programs/find-program.js';
import { install, type Packages } from '../programs/system-packages.js';
import { ComposeProject, hasDocker } from './docker.js';
import { type Launch, NativeServer } from './native-server.js';
import { type Endpoint, LOOPBACK, type Run, type StoreAtUrl } from './store.js';

// Fedora ships Valkey, a fork that speaks the same protocol.
const PACKAGES: Packages = { name: 'Redis', apt: 'redis-server', dnf: 'valkey', brew: 'redis' };
const findRedis = (): string | undefined => onPath('redis-server', 'valkey-server');

/** Chooses where Redis comes from, and installs it if need be. */
export async function localRedis(run: Run): Promise<StoreAtUrl> {
  const password = run.folder.secret('redis.password');
  const port = await run.folder.port('redis');
  const url = `redis://:${password}@${LOOPBACK}:${port}`;
  const endpoint: Endpoint = { name: 'redis', host: LOOPBACK, port, ping: () => ping(url) };

  if (!findRedis()) {
    const env = { REDIS_PORT: String(port), REDIS_PASSWORD: password };
    if (await hasDocker()) return { url, server: new ComposeProject(run, 'redis', env).container(endpoint) };
    await install(PACKAGES, run.progress);
  }
  return { url, server: new NativeServer(run, endpoint, () => prepare(run, port, password)) };
}

async function prepare(run: Run, port: number, password: string): Promise<Launch> {
  // Nothing is saved: Redis holds only what the service can do without.
  const settings = [
    `bind ${LOOPBACK}`,
    `port ${port}`,
    `requirepass ${password}`,
    'save ""',
    'appendonly no',
  ];
  const file = run.folder.file('redis.conf');
  await writeFile(file, settings.join('\n'), { mode: 0o600 });
  return { command: [findRedis() ?? 'redis-server', file, '--dir', run.folder.path] };
}

async function ping(url: string): Promise<void> {
  const client = new Redis(url, { retryStrategy: () => null, commandTimeout: 2000, disconnectTimeout: 0 });
  client.on('error', () => undefined); // ping() reports it
  await client.ping().finally(() => client.disconnect());
}
