import { createInterface } from 'node:readline/promises';
import { execa } from 'execa';
import { onPath } from './find-program.js';
import type { Progress } from './progress.js';

/** What each package manager calls a program. For apt it is a dependency expression, such as `a | b`. */
export interface Packages {
  name: string;
  apt?: string;
  dnf?: string;
  brew?: string;
}

/** A program is missing and could not be installed. `command`, where there is one, installs it. */
export class MissingProgramError extends Error {
  constructor(
    readonly program: string,
    readonly command?: string,
    cause?: unknown,
  ) {
    const failure = cause instanceof Error ? `\nInstalling it failed: ${cause.message}` : '';
    const advice = command ? `Install it with:\n\n  ${command}\n` : 'Install it and put it on PATH.';
    super(`${program} is not installed. ${advice}${failure}`, { cause });
  }
}

export const isRoot = process.getuid?.() === 0;

/** Whether an installation would put a question to the user. */
export const asksBeforeInstalling = !isRoot && process.stdin.isTTY && process.stderr.isTTY;

/** Installs without asking as root, after asking at a terminal, and otherwise throws with the command. */
export async function install(packages: Packages, progress: Progress): Promise<void> {
  const command = installCommand(packages);
  if (!command) throw new MissingProgramError(packages.name);
  const allowed =
    isRoot || (asksBeforeInstalling && (await confirm(`${packages.name} is missing. Run \`${command}\`?`)));
  if (!allowed) throw new MissingProgramError(packages.name, command);

  progress(`Installing ${packages.name}: ${command}`);
  try {
    await execa(command, { shell: true, stdin: 'ignore', env: { DEBIAN_FRONTEND: 'noninteractive' } });
  } catch (error) {
    throw new MissingProgramError(packages.name, command, error);
  }
}

function installCommand({ apt, dnf, brew }: Packages): string | undefined {
  const sudo = isRoot ? '' : 'sudo ';
  if (apt && onPath('apt-get')) {
    const options = '-qy --no-install-recommends -o DPkg::Lock::Timeout=300';
    return `${sudo}apt-get update -q; ${sudo}apt-get satisfy ${options} '${apt}'`;
  }
  if (dnf && onPath('dnf')) return `${sudo}dnf install -y ${dnf}`;
  if (brew && onPath('brew')) return `brew install ${brew}`;
  return undefined;
}

async function confirm(question: string): Promise<boolean> {
  // Without `terminal: false`, readline would swallow Ctrl-C.
  const prompt = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  try {
    return /^y/i.test(await prompt.question(`${question} [y/N] `));
  } finally {
    prompt.close();
  }
}
