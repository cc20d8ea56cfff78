import { createHash } from 'node:crypto'

/**
 * Random numbers that depend only on a seed. They are hashes, so that the seeds 1, 2 and 3 give unrelated sequences.
 */
export class SeededRandom {
  private calls = 0

  /** Each `sequence` of one seed is unrelated to the others. */
  constructor(
    readonly seed: number,
    private readonly sequence: string = '',
  ) {}

  /** From 0 up to, but not including, 1. */
  next(): number {
    return createHash('sha256').update(`${this.seed}${this.sequence} ${this.calls++}`).digest().readUInt32BE() / 2 ** 32
  }

  chance(probability: number): boolean {
    return this.next() < probability
  }

  /** A whole number from 1 to `most`. */
  upTo(most: number): number {
    return 1 + Math.floor(this.next() * most)
  }

  shuffled<T>(items: readonly T[]): T[] {
    return items
      .map((item) => ({ item, place: this.next() }))
      .sort((a, b) => a.place - b.place)
      .map(({ item }) => item)
  }
}
