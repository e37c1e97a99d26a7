// What the clients saw and what the database ended with. This folder imports nothing from the service.

/** One intention, however many times it was sent. Times are milliseconds on the clients' one clock. */
export interface Operation {
  /** For an enrollment or a drop, also its idempotency key. */
  id: string;
  action: 'enroll' | 'drop' | 'grade' | 'read' | 'strong read';
  studentId: number;
  courseId: string;
  /** Only for a grade: the value, and the version in its If-Match. */
  grade?: number;
  ifVersion?: number;
  startedAt: number;
  answers: Answer[];
  /** Requests that ended in silence or "try later". Any of them may have taken effect. */
  doubts: number;
}

export interface Answer {
  at: number;
  status: number;
  body: string;
  location?: string;
  isReplay: boolean;
}

export interface State {
  status: 'active' | 'dropped';
  grade: number | null;
  enrolledAt: string;
  version: number;
}

export interface History {
  operations: Operation[];
  enrollments: (State & { studentId: number; courseId: string })[];
  courses: { courseId: string; capacity: number; enrolled: number }[];
}

export interface Violation {
  kind:
    | 'lost write'
    | 'doubled effect'
    | 'unasked change'
    | 'changed answer'
    | 'wrong answer'
    | 'no answer'
    | 'oversold'
    | 'miscounted'
    | 'read tables differ'
    | 'service crashed';
  detail: string;
  /** The operations that show it. */
  witnesses: Operation[];
}

/** An operation that succeeded, with the state that it was shown and when. */
export interface Success {
  operation: Operation;
  at: number;
  state: State & { enrolled?: number };
}

export function successesOf(operations: Operation[]): Success[] {
  return operations.flatMap((operation) => {
    const answer = operation.answers.find(({ status }) => status < 300);
    return answer ? { operation, at: answer.at, state: JSON.parse(answer.body) as State } : [];
  });
}

export const isRead = ({ action }: Operation): boolean => action === 'read' || action === 'strong read';
