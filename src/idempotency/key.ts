import type { FastifyRequest } from 'fastify';
import { Problem } from '../http/problem.js';

export interface Key {
  /** The caller and the key that it chose, so that two callers' equal keys never meet. */
  id: string;
  /** What was asked, spelled one way however the request was. A repeat must ask the same. */
  fingerprint: string;
}

const PRINTABLE = /^[ -~]{1,255}$/;
const QUOTED = /^"((?:[^"\\]|\\["\\])*)"$/;

export function keyOf({ caller, headers, raw }: FastifyRequest, fingerprint: string): Key {
  const header = headers['idempotency-key'] as string | undefined;
  // Node joins repeated headers with a comma, which would make a third key out of two.
  if (header?.includes(',') && raw.headersDistinct['idempotency-key']!.length > 1) {
    throw new Problem('IDEMPOTENCY_KEY_INVALID', 'Send one Idempotency-Key header, not several.');
  }
  return { id: `${caller.role}:${encodeURIComponent(caller.sub)} ${parseKey(header)}`, fingerprint };
}

export function parseKey(header: string | undefined): string {
  if (header === undefined) {
    const advice = 'Send Idempotency-Key: a new value for each intention, and the same one in each retry.';
    throw new Problem('IDEMPOTENCY_KEY_REQUIRED', advice);
  }
  const key = QUOTED.exec(header)?.[1]?.replace(/\\(.)/g, '$1') ?? header;
  if (PRINTABLE.test(key)) return key;
  throw new Problem(
    'IDEMPOTENCY_KEY_INVALID',
    'Idempotency-Key must be 1 to 255 printable ASCII characters.',
  );
}
