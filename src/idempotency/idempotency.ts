import { Injectable } from '@nestjs/common';
import { Counter } from 'prom-client';
import { Problem } from '../http/problem.js';
import { AnswerCache } from './answer-cache.js';
import type { Key } from './key.js';
import type { StoredAnswer } from './stored-answers.js';

const REPEAT_WAIT_MS = 2500;

const replays = new Counter({
  name: 'matricula_replays_total',
  help: 'Repeats that got the first answer, by where it was found',
  labelNames: ['source'],
});

/** Stands in front of any operation that stores its answer with `storeAnswers`. */
@Injectable()
export class Idempotency {
  private readonly running = new Map<string, Promise<StoredAnswer>>();

  constructor(private readonly cache: AnswerCache) {}

  async once(key: Key, operation: () => Promise<StoredAnswer>): Promise<StoredAnswer> {
    const first = this.running.get(key.id);
    const isFirst = first === undefined;
    const outcome = isFirst ? this.recallOrRun(key, operation) : waitFor(first);
    if (isFirst) this.running.set(key.id, outcome);
    try {
      const answer = await outcome;
      if (answer.fingerprint === key.fingerprint) return answer;
      throw new Problem(
        'IDEMPOTENCY_KEY_REUSED',
        `This key was used for another request: ${answer.fingerprint}.`,
      );
    } finally {
      if (isFirst) this.running.delete(key.id);
    }
  }

  private async recallOrRun(key: Key, operation: () => Promise<StoredAnswer>): Promise<StoredAnswer> {
    const cached = await this.cache.find(key);
    const answer = cached ?? (await operation());
    if (answer.isReplay) {
      replays.inc({ source: cached ? 'redis' : 'postgres' });
      // Most keys are never repeated, so an answer is cached only once it has been asked for again.
      if (!cached) this.cache.keep(answer);
    }
    return answer;
  }
}

function waitFor(first: Promise<StoredAnswer>): Promise<StoredAnswer> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void =>
      reject(new Problem('IDEMPOTENCY_KEY_IN_USE', 'The first request with this key is still running.'));
    const timer = setTimeout(giveUp, REPEAT_WAIT_MS);
    first
      .then((answer) => {
        replays.inc({ source: 'in_flight' });
        resolve({ ...answer, isReplay: true });
      }, reject)
      .finally(() => clearTimeout(timer));
  });
}
