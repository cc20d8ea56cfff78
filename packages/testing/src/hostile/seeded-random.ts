import { createHash } from 'node:crypto'

/**
 * Random numbers that depend only on a seed. They are hashes, so that the seeds 1, 2 and 3 give unrelated sequences.
 */
export class SeededRandom {
  private calls = 0

  constructor(readonly seed: number) {}

  /** From 0 up to, but not including, 1. */
  next(): number {
    return createHash('sha256').update(`${this.seed} ${this.calls++}`).digest().readUInt32BE() / 2 ** 32
  }

  chance(probability: number): boolean {
    return this.next() < probability
  }

  shuffled<T>(items: readonly T[]): T[] {
    return items
      .map((item) => ({ item, place: this.next() }))
      .sort((a, b) => a.place - b.place)
      .map(({ item }) => item)
  }
}
