-- Q1: a course's active enrollments in a term, newest first.
--
-- Partition   term and course_id are what the query gives. bucket cuts a long roster into runs of
--             10,000 enrollments, numbered in order of time.
-- Clustering  enrolled_at descending is the order asked for. student_id breaks ties and makes the key
--             unique. Both come from PostgreSQL: with now() here, a repeated batch would add a row.
-- Size        A bucket takes 10,000 enrollments ever, and a drop turns one into a tombstone, so rows
--             plus tombstones never pass 10,000: a tenth of the tombstones that make a read fail.
--             10,000 rows x about 120 bytes = 1.2 MB; with the longest names, 17 MB.
CREATE TABLE IF NOT EXISTS enrollments_by_course (
  term          text,
  course_id     text,
  bucket        int,
  enrolled_at   timestamp,
  student_id    int,
  student_name  text,
  course_name   text,
  status        text,
  grade         double,
  version       int,
  PRIMARY KEY ((term, course_id, bucket), enrolled_at, student_id)
) WITH CLUSTERING ORDER BY (enrolled_at DESC, student_id ASC);
