import { SeededRandom } from '../../packages/testing/src/hostile/seeded-random.js'

/** Seeded choices of numbers, items and lists. */
export class Random extends SeededRandom {
  /** Both ends are included. */
  int(least: number, most: number): number {
    return least + Math.floor(this.next() * (most - least + 1))
  }

  pick<T>(items: readonly T[]): T {
    return nth(items, this.int(0, items.length - 1))
  }

  list<T>(least: number, most: number, draw: (index: number) => T): T[] {
    return Array.from({ length: this.int(least, most) }, (_, index) => draw(index))
  }
}

export function nth<T>(items: readonly T[], index: number): T {
  const item = items[index]
  if (item === undefined) throw new RangeError(`There is no item ${index} among ${items.length}.`)
  return item
}
