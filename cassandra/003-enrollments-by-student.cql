-- Q2: a student's enrollments, dropped ones too: newest term first, then by course.
--
-- Partition   student_id is what the query gives.
-- Clustering  term descending, then course_id, is the order asked for. Neither ever changes, so a
--             drop or a grade overwrites the row and leaves no tombstone.
-- Size        8 courses x 12 terms = about 100 rows x 120 bytes = 12 kB.
CREATE TABLE IF NOT EXISTS enrollments_by_student (
  student_id    int,
  term          text,
  course_id     text,
  student_name  text,
  course_name   text,
  status        text,
  grade         double,
  enrolled_at   timestamp,
  version       int,
  PRIMARY KEY (student_id, term, course_id)
) WITH CLUSTERING ORDER BY (term DESC, course_id ASC);
