import { join } from 'node:path';
import { execa } from 'execa';
import { cached, isCached } from './cache.js';
import { onPath } from './find-program.js';
import { type Progress, toStderr } from './progress.js';
import { install, MissingProgramError, type Packages } from './system-packages.js';

export { MissingProgramError };

const PROGRAMS = {
  k6: { commands: ['k6'], brew: 'k6' },
  wrk: { commands: ['wrk'], apt: 'wrk', dnf: 'wrk', brew: 'wrk' },
  chromium: {
    commands: [
      'chromium',
      'chromium-browser',
      'google-chrome',
      '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    ],
    apt: 'chromium | chromium-browser',
    dnf: 'chromium',
    brew: '--cask google-chrome',
  },
} satisfies Record<string, Omit<Packages, 'name'> & { commands: string[] }>;

const CONDA_K6 = 'create --yes --quiet --override-channels --channel conda-forge k6';

/** The path of a program, installed first if it is missing. Throws MissingProgramError when it cannot be. */
export async function requireProgram(
  name: keyof typeof PROGRAMS,
  progress: Progress = toStderr,
): Promise<string> {
  const { commands, ...packages } = PROGRAMS[name];
  const found = onPath(...commands) ?? (name === 'k6' ? await k6FromConda(progress) : undefined);
  if (found) return found;

  await install({ name, ...packages }, progress);
  const installed = onPath(...commands);
  if (!installed) throw new MissingProgramError(name);
  return installed;
}

/** Neither apt nor dnf has k6. Returns undefined to leave it to Homebrew. */
async function k6FromConda(progress: Progress): Promise<string | undefined> {
  const conda = onPath('micromamba', 'mamba', 'conda');
  try {
    if (!conda && !isCached('k6')) throw new Error('none of micromamba, mamba, conda and brew is on PATH');
    const folder = await cached('k6', (target) => {
      progress('Installing k6 from conda-forge');
      return execa(conda!, [...CONDA_K6.split(' '), '--prefix', join(target, 'env')]);
    });
    return join(folder, 'env', 'bin', 'k6');
  } catch (error) {
    if (onPath('brew')) return undefined;
    throw new MissingProgramError('k6', conda ? `${conda} ${CONDA_K6} --name k6` : 'brew install k6', error);
  }
}
