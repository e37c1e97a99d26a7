import { mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { cached } from '../../tools/programs/cache.js';

let scratch: string;

beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), 'cache-test-'));
  jest.replaceProperty(process, 'env', { ...process.env, XDG_CACHE_HOME: scratch });
});

afterAll(async () => {
  jest.restoreAllMocks();
  await rm(scratch, { recursive: true });
});

test('callers that arrive together share one download', async () => {
  const download = jest.fn((folder: string) => writeFile(join(folder, 'whole'), ''));
  await Promise.all([1, 2, 3].map(() => cached('shared', download)));
  expect(download).toHaveBeenCalledTimes(1);
});

test('an interrupted download is thrown away and done again', async () => {
  const interrupted = cached('redone', async (folder) => {
    await writeFile(join(folder, 'half'), '');
    throw new Error('connection lost');
  });
  await expect(interrupted).rejects.toThrow('connection lost');
  const folder = await cached('redone', (target) => writeFile(join(target, 'whole'), ''));
  expect((await readdir(folder)).sort()).toEqual(['.complete', 'whole']);
});
