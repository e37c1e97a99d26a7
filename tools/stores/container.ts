import { execa } from 'execa';
import { packageRoot } from '../package-root.js';
import { type Endpoint, type Run, START_TIMEOUT_MS, type StoreControl, waitUntil } from './store.js';

const COMPOSE_FILE = 'docker-compose.yml';

/** Whether Compose is installed and an engine answers: the client alone proves nothing. */
export async function hasDocker(): Promise<boolean> {
  const docker = execa({ reject: false, timeout: 10_000 });
  return !(await docker`docker compose version`).failed && !(await docker`docker info`).failed;
}

/** A store that runs as the service of the same name in docker-compose.yml. */
export class Container implements StoreControl {
  readonly host: string;
  readonly port: number;
  private readonly project: string;
  private readonly env: Record<string, string>;
  private created = false;

  constructor(
    private readonly run: Run,
    private readonly endpoint: Endpoint,
    env: Record<string, string>,
    cluster = endpoint.name,
  ) {
    this.host = endpoint.host;
    this.port = endpoint.port;
    // The name is kept with the passwords, so a new data folder never meets an old volume.
    this.project = `matricula-${cluster}-${run.folder.secret(`${cluster}.project`).slice(0, 8)}`;
    // Compose wants every required variable, also those of services that it does not start.
    this.env = { POSTGRES_PASSWORD: 'unused', REDIS_PASSWORD: 'unused', ...env };
    run.cleanUps.push(() => this.compose('rm', '--stop', '--force', endpoint.name));
  }

  async start(): Promise<void> {
    this.run.signal.throwIfAborted();
    const { name } = this.endpoint;
    try {
      await (this.created ? this.compose('start', name) : this.create());
      this.created = true;
      await waitUntil(() => this.endpoint.ping(), this.run.signal);
    } catch (cause) {
      this.run.signal.throwIfAborted();
      const tail = await this.compose('logs', '--tail=15', name);
      throw new Error(`${name} did not start in Docker: ${(cause as Error).message}\n${tail}`, { cause });
    }
  }

  async kill(): Promise<void> {
    await this.compose('kill', this.endpoint.name);
  }

  async freeze(): Promise<void> {
    await this.compose('pause', this.endpoint.name);
  }

  async thaw(): Promise<void> {
    await this.compose('unpause', this.endpoint.name);
  }

  private async create(): Promise<unknown> {
    const { name } = this.endpoint;
    if (!this.run.folder.throwAway) return this.compose('up', '--detach', name);
    // Testcontainers adds a reaper, which removes the containers even if this process is killed.
    const { DockerComposeEnvironment } = await import('testcontainers');
    return new DockerComposeEnvironment(packageRoot, COMPOSE_FILE)
      .withProjectName(this.project)
      .withEnvironment(this.env)
      .withStartupTimeout(START_TIMEOUT_MS)
      .up([name]);
  }

  private async compose(...words: string[]): Promise<string> {
    const options = ['--file', COMPOSE_FILE, '--project-name', this.project];
    return (await execa('docker', ['compose', ...options, ...words], { cwd: packageRoot, env: this.env }))
      .stdout;
  }
}
