import type { MigrationInterface, QueryRunner } from 'typeorm';

// Identifiers use the "C" collation: it compares bytes, as Cassandra does, so both page in one order.
const SCHEMA = `
  CREATE TABLE students (
    id        integer PRIMARY KEY CHECK (id > 0),
    name      text    NOT NULL,
    revision  integer NOT NULL DEFAULT 1
  );

  CREATE TABLE courses (
    term              text COLLATE "C" NOT NULL,
    course_id         text COLLATE "C" NOT NULL,
    -- '2026-1/bd'. One column lets one statement lock many courses, in order, without a join.
    key               text COLLATE "C" GENERATED ALWAYS AS (term || '/' || course_id) STORED UNIQUE,
    name              text    NOT NULL,
    capacity          integer NOT NULL,
    -- Counts edits of name and capacity: the ETag.
    revision          integer NOT NULL DEFAULT 1,
    enrolled          integer NOT NULL DEFAULT 0,
    -- Counts enrollments ever made, dropped or not.
    admissions        integer NOT NULL DEFAULT 0,
    last_enrolled_at  timestamptz(3) NOT NULL DEFAULT 'epoch',
    -- Counts every change to the course or its enrollments: what optimistic locking compares.
    version           bigint  NOT NULL DEFAULT 1,
    PRIMARY KEY (term, course_id),
    CONSTRAINT never_oversold CHECK (enrolled BETWEEN 0 AND capacity)
  ) WITH (fillfactor = 50); -- room for a seat count's next version on the same page

  CREATE TABLE enrollments (
    student_id   integer NOT NULL REFERENCES students,
    term         text COLLATE "C" NOT NULL,
    course_id    text COLLATE "C" NOT NULL,
    status       text    NOT NULL CHECK (status IN ('active', 'dropped')),
    grade        numeric(5, 2) CHECK (grade BETWEEN 0 AND 100),
    enrolled_at  timestamptz(3) NOT NULL,
    bucket       integer NOT NULL,
    version      integer NOT NULL,
    CONSTRAINT enrolled_once PRIMARY KEY (student_id, term, course_id),
    FOREIGN KEY (term, course_id) REFERENCES courses
  );
  -- Read backwards it gives newest first, and new entries go at the end, where pages fill up whole.
  CREATE INDEX roster ON enrollments (term, course_id, enrolled_at, student_id DESC) WHERE status = 'active';

  CREATE TABLE idempotency_keys (
    -- The caller, a space, and the key that the caller sent.
    key          text COLLATE "C" CONSTRAINT key_used_once PRIMARY KEY,
    fingerprint  text     NOT NULL,
    status       smallint NOT NULL,
    body         text     NOT NULL,
    location     text,
    created_at   timestamptz NOT NULL DEFAULT clock_timestamp()
  ) WITH (autovacuum_vacuum_scale_factor = 0.02);
  CREATE INDEX keys_by_age ON idempotency_keys (created_at);

  -- An entry names one enrollment or, after a rename, all those of a student or of a course.
  CREATE TABLE outbox (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    student_id  integer,
    term        text COLLATE "C",
    course_id   text COLLATE "C",
    -- The enrollment as it was before the change, if there was one.
    previous    jsonb,
    created_at  timestamptz NOT NULL DEFAULT now()
  ) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000, vacuum_truncate = false);

  CREATE TABLE outbox_set_aside (LIKE outbox, reason text NOT NULL);

  -- One row: what PostgreSQL knows about its copy in Cassandra.
  CREATE TABLE read_model (
    only_row         boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    generation       uuid    NOT NULL DEFAULT gen_random_uuid(),
    is_complete      boolean NOT NULL DEFAULT false,
    timestamp_floor  bigint  NOT NULL DEFAULT 0
  );
  INSERT INTO read_model DEFAULT VALUES;
`;

export class InitialSchema1798761600000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(SCHEMA);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(
      'DROP TABLE read_model, outbox_set_aside, outbox, idempotency_keys, enrollments, courses, students',
    );
  }
}
