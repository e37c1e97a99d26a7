import { Inject, Injectable } from '@nestjs/common';
import { CONFIG, type Config } from '../config.js';
import { Heartbeat } from '../stores/heartbeat.js';
import { Redis } from '../stores/redis.js';
import type { Key } from './key.js';
import type { StoredAnswer } from './stored-answers.js';

const MAX_LIFE_SECONDS = 60;

const SET_EACH = `
  for i = 1, #ARGV, 3 do redis.call('SET', ARGV[i], ARGV[i + 1], 'EX', ARGV[i + 2]) end
  return {}`;

interface Entry {
  answer: StoredAnswer;
  lifeSeconds: number;
}

/** Committed answers in Redis, so that a storm of retries does not reach PostgreSQL. */
@Injectable()
export class AnswerCache {
  private readonly get: (id: string) => Promise<string | null | undefined>;
  private readonly set: (entry: Entry) => Promise<unknown>;

  constructor(
    @Inject(CONFIG) private readonly config: Config,
    private readonly heartbeat: Heartbeat,
    redis: Redis,
  ) {
    this.get = redis.batched((ids) => (client, prefix) => client.mget(ids.map((id) => prefix + id)));
    this.set = redis.batched((entries) => async (client, prefix) => {
      const triples = entries.flatMap(({ answer, lifeSeconds }) => [
        prefix + answer.key,
        JSON.stringify(answer),
        lifeSeconds,
      ]);
      await client.eval(SET_EACH, 0, ...triples);
      return [...entries];
    });
  }

  async find({ id }: Key): Promise<StoredAnswer | undefined> {
    // A PostgreSQL that is down may come back without this key.
    const json = this.heartbeat.isUp ? await this.get(id) : undefined;
    return json ? (JSON.parse(json) as StoredAnswer) : undefined;
  }

  /** The copy never outlives the key: once swept, a key is free to mean something new. */
  keep(answer: StoredAnswer): void {
    const secondsLeft = Math.floor(this.config.IDEMPOTENCY_TTL_SECONDS - (answer.ageSeconds ?? 0)) - 1;
    if (secondsLeft > 0) void this.set({ answer, lifeSeconds: Math.min(MAX_LIFE_SECONDS, secondsLeft) });
  }
}
