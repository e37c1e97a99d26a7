import { readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';

/** Where Homebrew keeps versioned packages, which it leaves off PATH. */
export const HOMEBREW_FOLDERS = ['/opt/homebrew/opt', '/usr/local/opt', '/home/linuxbrew/.linuxbrew/opt'];

/** The path of the first of these programs that is on PATH. */
export function onPath(...names: string[]): string | undefined {
  return names.map((name) => which.sync(name, { nothrow: true })).find((path) => path !== null);
}

/** Every copy of a program, on PATH and then in the given folders, with links followed. */
export function everyCopy(name: string, folders: string[]): string[] {
  const paths = [name, ...folders.map((folder) => join(folder, name))].flatMap(
    (candidate) => which.sync(candidate, { all: true, nothrow: true }) ?? [],
  );
  return [...new Set(paths.map((path) => realpathSync(path)))];
}

/** The entries of these folders whose names start with `prefix`. Most of the folders will not exist. */
export function entriesOf(folders: string[], prefix = ''): string[] {
  return folders.flatMap((folder) => {
    try {
      return readdirSync(folder)
        .filter((entry) => entry.startsWith(prefix))
        .map((entry) => join(folder, entry));
    } catch {
      return [];
    }
  });
}
