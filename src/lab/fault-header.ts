import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';

/** `Lab-Fault: lose-answer` lets a request run to its end, and then cuts its socket in place of answering. */
@Injectable()
export class FaultHeader implements OnModuleInit {
  constructor(private readonly http: HttpAdapterHost) {}

  onModuleInit(): void {
    this.http.httpAdapter
      .getInstance<FastifyInstance>()
      .addHook('onSend', (request, _reply, payload, done) => {
        if (request.caller && request.headers['lab-fault'] === 'lose-answer') request.socket.destroy();
        done(null, payload);
      });
  }
}
