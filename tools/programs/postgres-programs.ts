import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { entriesOf, everyCopy, HOMEBREW_FOLDERS } from './find-program.js';
import type { Packages } from './system-packages.js';

const OLDEST_MAJOR = 15;

export const POSTGRES_PACKAGES: Packages = {
  name: `PostgreSQL ${OLDEST_MAJOR} or newer`,
  apt: `postgresql (>= ${OLDEST_MAJOR})`,
  dnf: 'postgresql-server',
  brew: 'postgresql@17',
};

/** The folder with `postgres` and `initdb`: of the given major version, or else of the newest. */
export async function findPostgres(wantedMajor?: number): Promise<string | undefined> {
  const homes = [
    ...entriesOf(['/usr/lib/postgresql']),
    ...entriesOf(['/usr'], 'pgsql-'),
    ...entriesOf(HOMEBREW_FOLDERS, 'postgresql'),
  ];
  const copies = everyCopy(
    'postgres',
    homes.map((home) => join(home, 'bin')),
  );
  const installations = await Promise.all(
    copies.map(async (path) => {
      const { stdout } = await execa(path, ['--version'], { reject: false });
      return { folder: dirname(path), major: Number(/\d+/.exec(stdout)?.[0]) };
    }),
  );
  const usable = installations
    .filter(({ folder, major }) => major >= OLDEST_MAJOR && existsSync(join(folder, 'initdb')))
    .sort((a, b) => b.major - a.major);
  // With no match the newest is tried anyway: its refusal names both versions.
  return (usable.find(({ major }) => major === wantedMajor) ?? usable[0])?.folder;
}
