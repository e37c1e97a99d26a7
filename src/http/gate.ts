import { Inject, Injectable } from '@nestjs/common';
import type { FastifyInstance } from 'fastify';
import { CONFIG, type Config } from '../config.js';
import { Postgres } from '../stores/postgres.js';
import { authenticator } from './callers.js';
import { RateLimit } from './rate-limit.js';

/** What every API request passes before its body is even read. A Nest guard would run only after. */
@Injectable()
export class Gate {
  constructor(
    @Inject(CONFIG) private readonly config: Config,
    private readonly postgres: Postgres,
    private readonly rateLimit: RateLimit,
  ) {}

  guard(server: FastifyInstance): void {
    const authenticate = authenticator(this.config.JWT_SECRET);
    server.decorateRequest('caller');
    server.addHook('onRequest', async (request) => {
      if (!request.routeOptions.url?.startsWith('/v1/')) return;
      request.caller = authenticate(request.headers.authorization);
      this.postgres.assertAvailable();
      await this.rateLimit.admit(request.caller);
    });
  }
}
