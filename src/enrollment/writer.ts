import type { StoredAnswer } from '../idempotency/stored-answers.js';
import { StoreFailure } from '../stores/failures.js';
import type { Postgres } from '../stores/postgres.js';
import { Retrier, type RetryPolicy } from '../stores/retry.js';
import { GroupCommit } from './group-commit.js';
import { countGiveUp, measureAttempt } from './metrics.js';
import { courseKey } from './model.js';
import type { Strategy } from './strategies/strategy.js';
import { applyRequests, type Request } from './transaction.js';

export interface WriterOptions {
  strategy: Strategy;
  groupMax: number;
  retry: RetryPolicy;
}

const MAX_PENDING_REQUESTS = 2048;
/** A transaction for several courses soon stops waiting for one of them; each then goes alone. */
const SHARED_LOCK_WAIT_MS = 50;

/** Takes a request to its committed answer: group commit, then retries, then the transaction. */
export class Writer {
  private readonly retrier: Retrier;
  private readonly groups: GroupCommit<Request, StoredAnswer>;
  private pending = 0;

  constructor(
    private readonly postgres: Postgres,
    readonly options: WriterOptions,
  ) {
    this.retrier = new Retrier(options.retry);
    this.groups = new GroupCommit(options.groupMax, (requests, isShared) => this.commit(requests, isShared));
  }

  async write(request: Request): Promise<StoredAnswer> {
    if (this.pending >= MAX_PENDING_REQUESTS) throw new StoreFailure('busy', 'Too many writes are pending');
    this.pending++;
    try {
      return await this.groups.submit(courseKey(request.command), request);
    } catch (error) {
      countGiveUp(this.options.strategy, error);
      throw error;
    } finally {
      this.pending--;
    }
  }

  // If the connection is lost at COMMIT, nobody knows whether it happened. The retry finds out:
  // either the keys are there, with their answers, or nothing is.
  private commit(requests: Request[], isShared: boolean): Promise<StoredAnswer[]> {
    const lockWaitMs = isShared ? SHARED_LOCK_WAIT_MS : undefined;
    return this.retrier.run((attemptNumber) =>
      measureAttempt(this.options.strategy, attemptNumber, requests.length, (strategy) =>
        this.postgres.transaction(
          (tx) => applyRequests(tx, strategy, requests),
          strategy.isolation,
          lockWaitMs,
        ),
      ),
    );
  }
}
