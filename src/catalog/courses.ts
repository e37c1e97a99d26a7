import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { matchesVersion, requireIfMatch } from '../http/etags.js';
import { Problem } from '../http/problem.js';
import type { CoursePath } from '../http/schemas.js';
import { appendRenames } from '../outbox/append.js';
import { Postgres } from '../stores/postgres.js';
import type { CourseView, SeatsView } from './api.js';
import { Course } from './course.entity.js';

export type CourseDetails = Pick<Course, 'name' | 'capacity'>;
type CourseRow = Pick<Course, 'name' | 'capacity' | 'enrolled' | 'revision'>;

// Students poll these two during a rush. TypeORM would build and plan them anew for each request.
const ONE_COURSE =
  'SELECT name, capacity, enrolled, revision FROM courses WHERE term = $1 AND course_id = $2';
const COURSES_AFTER = `
  SELECT term, course_id AS "courseId", name, capacity, enrolled FROM courses
  WHERE term = $1 AND course_id > $2 ORDER BY course_id LIMIT $3`;

@Injectable()
export class Courses {
  constructor(private readonly postgres: Postgres) {}

  async require({ term, courseId }: CoursePath): Promise<CourseRow> {
    const [course] = await this.postgres.lookUp<CourseRow>(ONE_COURSE, [term, courseId]);
    if (!course) throw new Problem('COURSE_NOT_FOUND', `There is no course ${courseId} in term ${term}.`);
    return course;
  }

  list(term: string, afterCourseId: string, count: number): Promise<(CourseView & SeatsView)[]> {
    return this.postgres.lookUp(COURSES_AFTER, [term, afterCourseId, count]);
  }

  save(
    id: CoursePath,
    details: CourseDetails,
    ifMatch?: string,
  ): Promise<{ isNew: boolean; revision: number }> {
    return this.postgres.orm.transaction(async (manager) => {
      if (!ifMatch && (await create(manager, id, details))) return { isNew: true, revision: 1 };

      // Locked, so that no enrollment slips in between the check of the capacity and its change.
      const course = await manager.findOne(Course, { where: id, lock: { mode: 'for_no_key_update' } });
      if (!course || (ifMatch && !matchesVersion(ifMatch, course.revision))) {
        throw new Problem(
          'STALE_VERSION',
          'If-Match does not name the current version of the course. Read it again.',
        );
      }
      if (course.name === details.name && course.capacity === details.capacity) {
        return { isNew: false, revision: course.revision };
      }
      requireIfMatch(ifMatch);
      if (details.capacity < course.enrolled) {
        throw new Problem('CAPACITY_BELOW_ENROLLED', `${course.enrolled} seats are already taken.`);
      }
      const revision = course.revision + 1;
      await manager.update(Course, id, { ...details, revision, version: () => 'version + 1' });
      if (course.name !== details.name) await appendRenames(manager, [id]);
      return { isNew: false, revision };
    });
  }
}

/** Inserts without looking first, and says whether it did: a check before the insert would be a race. */
async function create(manager: EntityManager, id: CoursePath, details: CourseDetails): Promise<boolean> {
  const insert = manager
    .createQueryBuilder()
    .insert()
    .into(Course)
    .values({ ...id, ...details });
  const result = await insert.orIgnore().returning('term').updateEntity(false).execute();
  return (result.raw as unknown[]).length > 0;
}
