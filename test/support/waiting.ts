import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats a check until it passes, and gives its result. When time is up, its last failure is the test's. */
export async function eventually<Result>(check: () => Promise<Result> | Result, timeoutMs = 30_000) {
  for (const deadline = Date.now() + timeoutMs; ; await sleep(10)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
