import { Injectable } from '@nestjs/common';
import { type EntityManager, MoreThan } from 'typeorm';
import { matchesVersion, requireIfMatch } from '../http/etags.js';
import { Problem } from '../http/problem.js';
import type { CoursePath } from '../http/schemas.js';
import { appendRenames } from '../outbox/append.js';
import { Postgres } from '../stores/postgres.js';
import { Course } from './course.entity.js';

export type CourseDetails = Pick<Course, 'name' | 'capacity'>;

@Injectable()
export class Courses {
  constructor(private readonly postgres: Postgres) {}

  async require({ term, courseId }: CoursePath): Promise<Course> {
    const course = await this.postgres.orm.manager.findOneBy(Course, { term, courseId });
    if (!course) throw new Problem('COURSE_NOT_FOUND', `There is no course ${courseId} in term ${term}.`);
    return course;
  }

  list(term: string, afterCourseId: string, count: number): Promise<Course[]> {
    const where = { term, courseId: MoreThan(afterCourseId) };
    return this.postgres.orm.manager.find(Course, { where, order: { courseId: 'ASC' }, take: count });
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
