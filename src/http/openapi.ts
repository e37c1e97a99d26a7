import { applyDecorators, type INestApplication } from '@nestjs/common';
import {
  ApiBearerAuth,
  ApiHeader,
  ApiOperation,
  ApiResponse,
  DocumentBuilder,
  SwaggerModule,
} from '@nestjs/swagger';
import { z } from 'zod';
import { type ProblemCode, PROBLEMS } from './problem.js';

export interface Operation {
  summary: string;
  answers: Record<number, z.ZodType>;
  /** Beyond those that every operation can give. */
  problems?: ProblemCode[];
  headers?: { name: string; required: boolean; description: string }[];
}

const EVERYWHERE: ProblemCode[] = [
  'INVALID_REQUEST',
  'UNAUTHENTICATED',
  'FORBIDDEN',
  'NOT_FOUND',
  'BODY_TOO_LARGE',
  'UNSUPPORTED_MEDIA_TYPE',
  'RATE_LIMITED',
  'CONTENTION',
  'OVERLOADED',
  'STORE_UNAVAILABLE',
];

/** Describes a route in the OpenAPI document. Its parameters and body come from their own schemas. */
export function Documented({ summary, answers, problems = [], headers = [] }: Operation): MethodDecorator {
  const codes = [...problems, ...EVERYWHERE];
  const statuses = new Set(codes.map((code) => PROBLEMS[code][0]));
  return applyDecorators(
    ApiBearerAuth(),
    ApiOperation({ summary }),
    ...headers.map((header) => ApiHeader(header)),
    ...Object.entries(answers).map(([status, standardSchema]) =>
      ApiResponse({ status: Number(status), description: 'Success', standardSchema }),
    ),
    ...[...statuses].map((status) =>
      problemResponse(
        status,
        codes.filter((code) => PROBLEMS[code][0] === status),
      ),
    ),
  );
}

function problemResponse(status: number, codes: ProblemCode[]): MethodDecorator {
  const problem = z.object({ status: z.int(), title: z.string(), detail: z.string(), code: z.enum(codes) });
  const schema = z.toJSONSchema(problem, { target: 'openapi-3.0' }) as object;
  return ApiResponse({
    status,
    description: codes.join(', '),
    content: { 'application/problem+json': { schema } },
  });
}

export function serveOpenApi(app: INestApplication): void {
  const about = new DocumentBuilder()
    .setTitle('Matricula')
    .setDescription(
      'Idempotent course enrollment. `matricula token` prints a token for the Authorize button.',
    )
    .setVersion('1')
    .addBearerAuth()
    .build();
  SwaggerModule.setup('docs', app, () => SwaggerModule.createDocument(app, about), {
    jsonDocumentUrl: 'openapi.json',
    raw: ['json'],
    swaggerOptions: { validatorUrl: null },
  });
}
