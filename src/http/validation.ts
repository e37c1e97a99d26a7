import type { ArgumentMetadata, PipeTransform } from '@nestjs/common';
import type { FastifyInstance } from 'fastify';
import type { z } from 'zod';
import { Problem } from './problem.js';

const MAX_FAULTS_NAMED = 20;
const MAX_FAULT_LENGTH = 200;

/** Gives the parsed value, or throws a problem that names each faulty field of `whole`. */
export function validate<Value>(schema: z.ZodType<Value>, value: unknown, whole: string): Value {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const faults = error.issues
    .slice(0, MAX_FAULTS_NAMED)
    .map(({ path, message }) => `${path.join('.') || whole}: ${message}`.slice(0, MAX_FAULT_LENGTH));
  throw new Problem('INVALID_REQUEST', faults.join('; '));
}

/** Checks each `@Body`, `@Param` and `@Query` against the schema that it declares. */
export class SchemaPipe implements PipeTransform {
  transform(value: unknown, { schema, type, data }: ArgumentMetadata): unknown {
    return schema ? validate(schema as z.ZodType, value, data ?? type) : value;
  }
}

/** Accepts JSON in UTF-8 and nothing else. Other bytes are refused, never turned into "�" in a name. */
export function acceptJsonBodies(server: FastifyInstance): void {
  const utf8 = new TextDecoder('utf-8', { fatal: true });
  server.removeAllContentTypeParsers();
  server.addContentTypeParser('application/json', { parseAs: 'buffer' }, (_request, bytes: Buffer, done) => {
    let body: unknown;
    try {
      // Many clients send the content type with a DELETE that has no body.
      if (bytes.length > 0) body = JSON.parse(utf8.decode(bytes));
    } catch (error) {
      return done(
        new Problem('INVALID_REQUEST', `The body is not JSON in UTF-8: ${(error as Error).message}`),
      );
    }
    done(null, body);
  });
}
