import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { execa } from 'execa';
import { type Endpoint, type Run, type StoreControl, waitUntil } from './store.js';

export interface Launch {
  command: string[];
  user?: { uid: number; gid: number };
  /** A folder that the server inherits, open, as file descriptor 3. */
  openFolder?: string;
  /** For a server with child processes, which it must be asked to end. Any other is simply killed. */
  family?: { stopSignal: NodeJS.Signals; orphanSignal: string };
}

/**
 * No store outlives this process, even after a kill -9, so there is no pid file to trust or distrust.
 * A watcher in the server's process group reads a pipe from us. The kernel closes the pipe when we die,
 * and the watcher then signals its own group. The shell itself becomes the server.
 */
const TIED_TO_PARENT = `exec 9<&0 </dev/null
( (read -r _ <&9; kill -s CONT 0; kill -s "$0" 0) & )
exec "$@" 9<&-`;

const STOP_TIMEOUT_MS = 10_000;
const LOG_TAIL_LINES = 15;

/** A store that runs as a child of this process. */
export class NativeServer implements StoreControl {
  readonly host: string;
  readonly port: number;
  private readonly logFile: string;
  private child?: ChildProcess;
  private frozen = false;

  constructor(
    private readonly run: Run,
    private readonly endpoint: Endpoint,
    private readonly prepare: () => Promise<Launch>,
  ) {
    this.host = endpoint.host;
    this.port = endpoint.port;
    this.logFile = run.folder.file(`${endpoint.name}.log`);
    run.cleanUps.push(() => this.stop());
  }

  private launch?: Launch;

  async start(): Promise<void> {
    this.launch ??= await this.prepare();
    this.run.signal.throwIfAborted();
    const child = (this.child ??= this.spawn(this.launch));
    const exited = new AbortController();
    child.once('close', (code, signal) =>
      exited.abort(new Error(`it ended with ${signal ?? `code ${code}`}`)),
    );
    try {
      await waitUntil(() => this.endpoint.ping(), exited.signal);
    } catch (cause) {
      this.run.signal.throwIfAborted();
      const tail = readFileSync(this.logFile, 'utf8').trimEnd().split('\n').slice(-LOG_TAIL_LINES).join('\n');
      const problem = `${this.endpoint.name} did not start on ${this.host}:${this.port}: ${(cause as Error).message}`;
      throw new Error(`${problem}. The end of ${this.logFile}:\n${tail}`, { cause });
    }
  }

  async kill(): Promise<void> {
    if (!this.child) return;
    await Promise.all([once(this.child, 'exit'), this.signalAll('SIGKILL')]);
  }

  async freeze(): Promise<void> {
    this.frozen = true;
    await this.signalAll('SIGSTOP');
  }

  async thaw(): Promise<void> {
    await this.signalAll('SIGCONT');
    this.frozen = false;
  }

  private async stop(): Promise<void> {
    if (this.frozen) await this.thaw();
    const { child, launch } = this;
    if (!child || !launch?.family) return this.kill();
    child.kill(launch.family.stopSignal);
    await once(child, 'exit', { signal: AbortSignal.timeout(STOP_TIMEOUT_MS) }).catch(() => this.kill());
  }

  private spawn({ command, user, openFolder, family }: Launch): ChildProcess {
    const log = openSync(this.logFile, 'a', 0o600);
    const folder = openFolder ? [openSync(openFolder, 'r')] : [];
    const child = spawn('/bin/sh', ['-c', TIED_TO_PARENT, family?.orphanSignal ?? 'KILL', ...command], {
      ...user,
      cwd: '/',
      stdio: ['pipe', log, log, ...folder],
      detached: true, // Ctrl-C must not reach a store while the service still needs it
    });
    [log, ...folder].forEach((descriptor) => closeSync(descriptor));
    const forget = (): void => void (this.child = undefined);
    return child.once('exit', forget).once('error', forget);
  }

  private async signalAll(signal: NodeJS.Signals): Promise<void> {
    const { child } = this;
    if (!child?.pid) return;
    try {
      if (!this.launch?.family) return;
      // PostgreSQL's children leave its process group. Holding it still keeps it from forking more.
      child.kill('SIGSTOP');
      const result = await execa('pkill', [`-${signal.slice(3)}`, '-P', String(child.pid)], {
        reject: false,
      });
      if (result.failed && result.exitCode !== 1)
        throw new Error(`Faults need pkill (procps): ${result.message}`);
    } finally {
      child.kill(signal);
    }
  }
}
