/** Every error that the API gives: its status and title, by its stable code. */
export const PROBLEMS = {
  INVALID_REQUEST: [400, 'Invalid request'],
  INVALID_CURSOR: [400, 'Invalid cursor'],
  IDEMPOTENCY_KEY_REQUIRED: [400, 'Idempotency key required'],
  IDEMPOTENCY_KEY_INVALID: [400, 'Invalid idempotency key'],
  UNAUTHENTICATED: [401, 'Not authenticated'],
  FORBIDDEN: [403, 'Forbidden'],
  STUDENT_NOT_FOUND: [404, 'Student not found'],
  COURSE_NOT_FOUND: [404, 'Course not found'],
  ENROLLMENT_NOT_FOUND: [404, 'Enrollment not found'],
  NOT_FOUND: [404, 'Not found'],
  REQUEST_TIMEOUT: [408, 'Request timeout'],
  COURSE_FULL: [409, 'Course full'],
  ALREADY_ENROLLED: [409, 'Already enrolled'],
  ALREADY_DROPPED: [409, 'Already dropped'],
  CAPACITY_BELOW_ENROLLED: [409, 'Capacity below seats taken'],
  IDEMPOTENCY_KEY_IN_USE: [409, 'Idempotency key in use'],
  STALE_VERSION: [412, 'Stale version'],
  BODY_TOO_LARGE: [413, 'Body too large'],
  UNSUPPORTED_MEDIA_TYPE: [415, 'Unsupported media type'],
  IDEMPOTENCY_KEY_REUSED: [422, 'Idempotency key reused'],
  PRECONDITION_REQUIRED: [428, 'Precondition required'],
  RATE_LIMITED: [429, 'Too many requests'],
  HEADERS_TOO_LARGE: [431, 'Headers too large'],
  INTERNAL: [500, 'Internal error'],
  CONTENTION: [503, 'Too much contention'],
  OVERLOADED: [503, 'Overloaded'],
  STORE_UNAVAILABLE: [503, 'Store unavailable'],
} as const satisfies Record<string, [number, string]>;

export type ProblemCode = keyof typeof PROBLEMS;

export interface Answer {
  status: number;
  /** JSON, as the very bytes to send, so that a replay cannot differ. */
  body: string;
  location?: string | null;
}

/** An RFC 9457 problem as a value: the form that a business refusal takes. */
export function refusal(code: ProblemCode, detail: string): Answer {
  const [status, title] = PROBLEMS[code];
  return { status, body: JSON.stringify({ status, title, detail, code }) };
}

/** A problem as an exception, for requests that stop before any rule is applied. */
export class Problem extends Error {
  constructor(
    readonly code: ProblemCode,
    detail: string,
  ) {
    super(detail);
  }
}
