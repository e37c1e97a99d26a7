import { sha256 } from 'k6/crypto';
import { knob } from './knobs.js';

const seed = knob('SEED', 1, 0, 2 ** 32);

/** From 0 to 1, and fixed by the seed and the labels: it does not matter which virtual user asks, or when. */
export function random(...labels) {
  return parseInt(sha256([seed, ...labels].join(), 'hex').slice(0, 8), 16) / 2 ** 32;
}

/** Zipf's law: the nth course is wanted in proportion to 1 / n^skew. At skew 0 all are alike. */
export function popularity(courses, skew) {
  let total = 0;
  const bounds = Array.from({ length: courses }, (_, course) => (total += 1 / (course + 1) ** skew));
  return (student) => {
    const drawn = random('course', student) * total;
    return bounds.findIndex((bound) => drawn < bound);
  };
}
