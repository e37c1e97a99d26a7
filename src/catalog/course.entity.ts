import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('courses')
export class Course {
  @PrimaryColumn('text')
  term!: string;

  @PrimaryColumn('text', { name: 'course_id' })
  courseId!: string;

  @Column('text')
  name!: string;

  @Column('integer')
  capacity!: number;

  @Column('integer', { default: 0 })
  enrolled!: number;

  @Column('integer', { default: 1 })
  revision!: number;

  // Not a @VersionColumn: with one, save() counts versions but never compares them.
  @Column('bigint', { default: 1 })
  version!: string;
}
