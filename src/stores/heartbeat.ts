import { Inject, Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import pg from 'pg';
import { CONFIG, type Config } from '../config.js';
import { Worker } from '../worker.js';
import { BackgroundPostgres, Postgres } from './postgres.js';

const INTERVAL_MS = 200;
const SILENCE_MS = 1500;

// Changes when the server restarts, the database is made anew, or the key table is emptied.
const READ_EPOCH = `
  SELECT left(md5(concat(pg_postmaster_start_time(), current_database(),
                         pg_relation_filenode('idempotency_keys'))), 12) AS epoch`;

/** Asks PostgreSQL, on a connection of its own, whether it is there and is still the same database. */
@Injectable()
export class Heartbeat extends Worker implements OnModuleInit, OnApplicationShutdown {
  isUp = false;
  /** Prefixes every Redis key, so that a Redis which outlives the database says nothing about the next. */
  epoch = '';
  private readonly probe: pg.Pool;

  constructor(
    @Inject(CONFIG) config: Config,
    private readonly requests: Postgres,
    private readonly background: BackgroundPostgres,
  ) {
    super();
    const timeouts = { connectionTimeoutMillis: SILENCE_MS, query_timeout: SILENCE_MS };
    this.probe = new pg.Pool({ connectionString: config.DATABASE_URL, max: 1, pipeline: true, ...timeouts });
    this.probe.on('error', () => (this.isUp = false));
  }

  async onModuleInit(): Promise<void> {
    await this.runOnce();
  }

  onApplicationShutdown(): void {
    void this.probe.end();
  }

  async runOnce(): Promise<number> {
    try {
      const { rows } = await this.probe.query<{ epoch: string }>(READ_EPOCH);
      this.epoch = rows[0]!.epoch;
      this.report({ isUp: true, isSilent: false });
      return INTERVAL_MS;
    } catch (error) {
      this.report({ isUp: false, isSilent: /timeout/.test(String(error)) });
      throw error;
    }
  }

  private report({ isUp, isSilent }: { isUp: boolean; isSilent: boolean }): void {
    this.isUp = isUp;
    this.requests.setSilent(isSilent);
    this.background.setSilent(isSilent);
  }
}
