import { setImmediate } from 'node:timers/promises';

let ending: Promise<void> | undefined;

/**
 * Resolves once every socket that is ready has been read, PostgreSQL's too. The requests that wait here then
 * take each later step together, which keeps the step in the processor's cache and lets them share a query.
 */
export function endOfTurn(): Promise<void> {
  return (ending ??= setImmediate().then(() => (ending = undefined)));
}
