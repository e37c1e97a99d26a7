import 'reflect-metadata';
import { appModule } from './app.module.js';
import { parseSettings, settings } from './config.js';
import { closeServer, createServer } from './http/server.js';
import { log } from './log.js';
import { migrate } from './stores/migrate.js';

const SHUTDOWN_DEADLINE_MS = 15_000;
const CONNECTION_BACKLOG = 4096;

async function serve(): Promise<void> {
  const config = parseSettings(settings);
  log.level = config.LOG_LEVEL;
  await migrate(config.DATABASE_URL);

  const app = await createServer(await appModule(config));
  const address = { host: config.HOST, port: config.PORT, backlog: CONNECTION_BACKLOG };
  await app.listen(address).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EADDRINUSE') throw error;
    throw new Error(
      `PORT: another program is using port ${config.PORT}. Stop it, or set PORT to a free one.`,
    );
  });

  let stopped: Promise<never> | undefined;
  const stop = (): void => {
    setTimeout(() => process.exit(1), SHUTDOWN_DEADLINE_MS);
    stopped ??= closeServer(app).then(() => process.exit(0));
  };
  // "disconnect" comes when a parent that started this process, such as `npm start`, has died.
  for (const event of ['SIGINT', 'SIGTERM', 'disconnect']) process.on(event, stop);

  const url = await app.getUrl();
  log.info({ url, strategy: config.LOCKING_STRATEGY, lab: config.LAB }, 'listening');
  process.send?.({ url });
}

serve().catch((error: Error) => {
  console.error(`Matricula cannot start.\n${error.message}`);
  process.exit(1);
});
