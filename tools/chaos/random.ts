import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { mersenne } from 'pure-rand/generator/mersenne';

/** Chance that repeats: the same seed gives the same draws. */
export class Random {
  readonly fraction: () => number;

  constructor(seed: number) {
    const generator = mersenne(seed);
    this.fraction = () => uniformFloat64(generator);
  }

  /** A whole number, `low` at least and less than `high`. */
  between(low: number, high: number): number {
    return low + Math.floor(this.fraction() * (high - low));
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  pick<Item>(items: Item[]): Item | undefined {
    return items[this.between(0, items.length)];
  }

  /** Removes an item, and gives it. */
  draw<Item>(items: Item[]): Item | undefined {
    return items.splice(this.between(0, items.length), 1)[0];
  }
}
