import { setTimeout as sleep } from 'node:timers/promises';
import type { Campus, Intention } from './campus.js';
import type { Operation, State } from './checker/history.js';
import type { Random } from './random.js';
import type { Reply } from './send.js';

const CLIENTS = 256;
const TIMEOUT_MS = 1500;
/** Once the load ends, an operation has this long to get its answer. */
const LAST_CALL_MS = 60_000;

type Seat = Pick<Operation, 'studentId' | 'courseId' | 'ifVersion'>;

/** The copy that a client talks to: it stays with one until that fails it, or on a whim. */
interface Route {
  url?: string;
}

/** A crowd that enrolls, drops, grades and reads, gives up early, repeats itself, and writes it all down. */
export class Clients {
  readonly operations: Operation[] = [];
  requests = 0;
  private readonly keyed: Operation[] = [];
  /** Seats that were acknowledged, so that most drops and grades have something to act on. */
  private readonly seats: Seat[] = [];
  private endsAt = 0;

  constructor(
    private readonly campus: Campus,
    private readonly urls: () => string[],
    private readonly random: Random,
  ) {}

  async run(seconds: number): Promise<void> {
    this.endsAt = performance.now() + seconds * 1000;
    const client = async (): Promise<void> => {
      const route: Route = {};
      while (performance.now() < this.endsAt) await this.act(route);
    };
    await Promise.all(Array.from({ length: CLIENTS }, client));
  }

  private async act(route: Route): Promise<void> {
    const { random, keyed } = this;
    if (keyed.length > 0 && random.chance(0.08)) {
      // Half of the repeats are of the last few keys, which are still running or are in Redis.
      return this.insist(random.pick(random.chance(0.5) ? keyed.slice(-CLIENTS) : keyed)!, route);
    }
    const operation: Operation = { ...this.intend(), startedAt: performance.now(), answers: [], doubts: 0 };
    this.operations.push(operation);
    const hasKey = operation.action === 'enroll' || operation.action === 'drop';
    if (hasKey) keyed.push(operation);
    const isDoubleClick = hasKey && random.chance(0.02);
    await Promise.all([this.insist(operation, route), isDoubleClick && this.insist(operation, {})]);

    const { status, body } = operation.answers[0] ?? {};
    const { studentId, courseId } = operation;
    if (status === 201)
      this.seats.push({ studentId, courseId, ifVersion: (JSON.parse(body!) as State).version });
  }

  private intend(): Intention {
    const { random, seats } = this;
    const { firstStudentId, students, courses } = this.campus.population;
    const id = `op-${this.operations.length}`;
    const anywhere = {
      studentId: firstStudentId + random.between(0, students),
      courseId: `c${Math.floor(courses * random.fraction() ** 2)}`, // the first courses are the popular ones
    };
    const roll = random.fraction();
    if (roll < 0.66) return { id, action: 'enroll', ...anywhere };
    if (roll < 0.68) return { id, action: 'drop', ...anywhere };

    const isDrop = roll < 0.85;
    const { ifVersion = 1, ...seat }: Seat = (isDrop ? random.draw(seats) : random.pick(seats)) ?? anywhere;
    if (isDrop) return { id, action: 'drop', ...seat };
    if (roll < 0.92)
      return { id, action: 'grade', ...seat, ifVersion, grade: random.between(0, 10_001) / 100 };
    return { id, action: roll < 0.96 ? 'read' : 'strong read', ...seat };
  }

  /** Sends until there is an answer, and sooner than `Retry-After` asks. */
  private async insist(operation: Operation, route: Route): Promise<void> {
    const { random } = this;
    const call = this.campus.callFor(operation);
    for (let failures = 0; performance.now() < this.endsAt + LAST_CALL_MS; failures++) {
      const timeoutMs = random.chance(0.005) ? random.between(1, 30) : TIMEOUT_MS * (1 + failures);
      this.requests++;
      if (!route.url || failures > 0 || random.chance(0.005)) route.url = random.pick(this.urls())!;
      const reply = await this.campus.sender.send(route.url, call, timeoutMs);
      if (reply && !reply.headers['retry-after']) return record(operation, reply);
      operation.doubts++;
      await sleep(random.between(0, Math.min(400, 25 * 2 ** failures)));
    }
  }
}

function record({ answers }: Operation, { status, headers, body }: Reply): void {
  const isReplay = headers['idempotent-replayed'] === 'true';
  answers.push({ at: performance.now(), status, body, location: headers.location as string, isReplay });
}
