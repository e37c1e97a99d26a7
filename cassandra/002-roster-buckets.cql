-- Where Q1 starts: the newest bucket of a course's roster. Bucket 0 needs no row, so most courses have none.
--
-- Partition   term and course_id are what the query gives.
-- Clustering  bucket descending puts the answer in the first row.
-- Size        One row for each 10,000 enrollments: a roster of a million has 99 rows of about 20 bytes.
CREATE TABLE IF NOT EXISTS roster_buckets (
  term       text,
  course_id  text,
  bucket     int,
  PRIMARY KEY ((term, course_id), bucket)
) WITH CLUSTERING ORDER BY (bucket DESC);
