import type { Delivery, Subscription } from '@waybill/core/internal'
import { identityOf } from './repeats.js'

/** One run of a handler on a message. */
export interface Handled {
  readonly subscription: Subscription
  readonly delivery: Delivery
  readonly attempt: number
}

/**
 * Tells a handler's own double send from one that hostile mode causes. However often an attempt at a message is run, it
 * counts as sending an id as many times as the one run that sent it most.
 */
export class RerunCounter {
  /** By the attempt and what it sent: how often each of its runs sent that. */
  private readonly counts = new Map<string, Map<object, number>>()

  /** Counts a send. `running` has several for a batch, and `causationId` is that of a send through `ctx`. */
  isRepeat(sent: string, running: readonly Handled[], causationId: string | undefined): boolean {
    const causes = running.filter(({ delivery }) => causationId === undefined || delivery.message.id === causationId)
    // A `ctx` can be used where its run is not the current one, as in a queue of the application's.
    if (causes.length === 0) return causationId !== undefined && this.count([sent, causationId].join(), [{}])
    const attempts = new Map<string, Handled[]>()
    for (const run of causes) {
      const key = JSON.stringify([sent, run.subscription.name, identityOf(run.delivery.message), run.attempt])
      attempts.set(key, [...(attempts.get(key) ?? []), run])
    }
    return [...attempts].map(([key, runs]) => this.count(key, runs)).includes(true)
  }

  /** Call it at a redrive or a rewind, after which a handler's sends count again. */
  forget(): void {
    this.counts.clear()
  }

  /** Whether another run had sent as many. A batch can hold one message twice, and then its runs take turns. */
  private count(key: string, runs: readonly object[]): boolean {
    const counts = this.counts.get(key) ?? new Map<object, number>()
    const countOf = (run: object): number => counts.get(run) ?? 0
    const most = Math.max(0, ...counts.values())
    const next = runs.reduce((least, each) => (countOf(each) < countOf(least) ? each : least))
    this.counts.set(key, counts.set(next, countOf(next) + 1))
    return countOf(next) <= most
  }
}
