import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { constants, open } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export type Unlock = () => Promise<void>;

/**
 * Takes a machine-wide lock on a name, or returns undefined when it is held.
 * The kernel holds it and lets go when this process dies, so unlike a pid file it is never stale.
 */
export async function tryLock(name: string): Promise<Unlock | undefined> {
  const id = `matricula-${createHash('sha256').update(name).digest('hex')}`;
  try {
    if (process.platform === 'linux') return await holdAddress(`\0${id}`.padEnd(ABSTRACT_ADDRESS_BYTES, '-'));
    if (process.platform === 'win32') return await holdAddress(`\\\\.\\pipe\\${id}`);
    return await holdFile(join(tmpdir(), `${id}.lock`));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'EADDRINUSE' || code === 'EAGAIN') return undefined;
    throw error;
  }
}

// Node versions pad a shorter address differently, and would not see each other's locks.
const ABSTRACT_ADDRESS_BYTES = 108;

async function holdAddress(address: string): Promise<Unlock> {
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(address).unref(), 'listening');
  return async () => void (await once(server.close(), 'close'));
}

// macOS and the BSDs lock a file as they open it. Node has no name for the flag.
const O_EXLOCK = 0x20;

async function holdFile(path: string): Promise<Unlock> {
  const file = await open(path, constants.O_CREAT | constants.O_NONBLOCK | O_EXLOCK);
  return () => file.close();
}
