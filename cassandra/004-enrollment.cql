-- Q3: one enrollment, given student, course and term.
--
-- Partition   student_id and course_id together spread the lookups evenly over the ring.
-- Clustering  term keeps a retake from overwriting the first attempt; the latest comes first.
-- Size        One row for each attempt at the course: 1 to 3 rows x 120 bytes.
CREATE TABLE IF NOT EXISTS enrollment (
  student_id    int,
  course_id     text,
  term          text,
  student_name  text,
  course_name   text,
  status        text,
  grade         double,
  enrolled_at   timestamp,
  version       int,
  PRIMARY KEY ((student_id, course_id), term)
) WITH CLUSTERING ORDER BY (term DESC);
