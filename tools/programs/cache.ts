import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock } from './lock.js';

/** Downloads live outside the repository, so that every clone shares them. */
export function cacheFolder(name: string): string {
  return resolve(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'matricula', name);
}

const completionMark = (name: string): string => join(cacheFolder(name), '.complete');

export const isCached = (name: string): boolean => existsSync(completionMark(name));

/** Fills a cache folder once. One process downloads while others wait; an interrupted download is redone. */
export async function cached(
  name: string,
  download: (folder: string) => Promise<unknown>,
  signal?: AbortSignal,
): Promise<string> {
  const folder = cacheFolder(name);
  while (!isCached(name)) {
    const unlock = await tryLock(folder);
    if (!unlock) {
      await sleep(250, undefined, { signal });
      continue;
    }
    try {
      if (isCached(name)) break;
      await rm(folder, { recursive: true, force: true });
      await mkdir(folder, { recursive: true });
      await download(folder);
      await writeFile(completionMark(name), '');
    } finally {
      await unlock();
    }
  }
  return folder;
}
