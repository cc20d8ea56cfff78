/** Beyond this many waiting at once, the ids are noise rather than new schemas. */
const MAX_IDS = 1000

/**
 * Decides how long a message waits for a schema that the registry does not have. A new schema can take a moment to reach
 * each node of a registry. But any body that starts with a zero byte has an id, and must not hold up its key for ever.
 */
export class UnknownIds {
  readonly #waitMs: number
  /** By id, the end of its wait. The earliest comes first. */
  readonly #ends = new Map<number, number>()

  constructor(waitMs: number) {
    this.#waitMs = waitMs
  }

  /** Whether a message with this id is to wait. The time counts from the first call for the id. */
  waits(id: number): boolean {
    const now = performance.now()
    if (!this.#ends.has(id)) {
      // An id that still waits is never forgotten, or a flood of others would restart its time again and again.
      const [first] = this.#ends
      if (first && this.#ends.size >= MAX_IDS) {
        if (first[1] > now) return false
        this.#ends.delete(first[0])
      }
      this.#ends.set(id, now + this.#waitMs)
    }
    return now < (this.#ends.get(id) ?? now)
  }
}
