import type { Clock } from '@waybill/core/internal'

/** A relay counts as idle once it has had nothing to do for this long. */
export const IDLE_AFTER_MS = 2000

/**
 * Resolves to whether every transaction that had written when it was first called has ended. Later calls of the same
 * function ask about the same transactions.
 */
export type WritersEnded = () => Promise<boolean>

/**
 * Decides which of a relay's turns query the database: each of them while rows are likely, and otherwise one in
 * `idlePollMs`. The commit of a user's own transaction cannot be seen from here, so rows stay likely until Postgres says
 * that the transactions of this bus's sends have ended.
 */
export class PollSchedule {
  private busyAt: number
  private polledAt = -Infinity
  /** Set from a send until its transaction is known to have ended. */
  private writersEnded: WritersEnded | undefined

  constructor(
    private readonly idlePollMs: number,
    private readonly watchWriters: () => WritersEnded,
    private readonly clock: Pick<Clock, 'monotonic'>,
  ) {
    this.busyAt = clock.monotonic()
  }

  /** There are rows now, or were a moment ago. */
  busy(): void {
    this.busyAt = this.clock.monotonic()
  }

  /** This bus has written a row, in a transaction that may commit at any time. */
  written(): void {
    this.busy()
    this.writersEnded = this.watchWriters()
  }

  /** Whether this turn polls. Never rejects. */
  async isDue(): Promise<boolean> {
    const now = this.clock.monotonic()
    const { writersEnded } = this
    if (now - this.busyAt >= IDLE_AFTER_MS) {
      if (writersEnded === undefined && now - this.polledAt < this.idlePollMs) return false
      if (writersEnded !== undefined) await this.check(writersEnded)
    }
    this.polledAt = now
    return true
  }

  /** The poll of the same turn follows the answer, and so sees all that those transactions committed. */
  private async check(writersEnded: WritersEnded): Promise<void> {
    if (!(await writersEnded().catch(() => false))) this.busy()
    else if (this.writersEnded === writersEnded) this.writersEnded = undefined
  }
}
