import { backOff, type Claim, type IdempotencyStore, type StorageContext } from '@waybill/core/storage'
import { ignore, lifetime, sleep } from '@waybill/core/internal'
import { randomUUID } from 'node:crypto'
import { claimOn, type KeyClaim } from './claims.js'
import type { RunCommand } from './client.js'

export interface GuardSettings {
  readonly ttlMs: number
  readonly leaseMs: number
  readonly prefix: string
}

/** Claims an id, runs its handler, and only then marks the id as done. Marking first would lose the message of a worker that dies in between. */
export class RedisIdempotencyStore implements IdempotencyStore<undefined> {
  readonly name = 'Redis'

  constructor(
    private readonly call: RunCommand,
    private readonly settings: GuardSettings,
    private readonly context: StorageContext,
  ) {}

  async once(
    { subscription, id, source, idScope, cancelSignal }: Claim,
    work: (scope: undefined) => Promise<void>,
  ): Promise<'done' | 'duplicate' | 'busy'> {
    const identity = idScope === 'contract' ? `:${id}` : `/${JSON.stringify([source, id])}`
    const claim = claimOn(this.call, this.settings.prefix + subscription + identity, randomUUID(), this.settings)
    const state = await claim.take()
    if (state !== 'taken') return state
    try {
      await this.whileRenewing(claim, id, () => work(undefined))
    } catch (error) {
      // If the release fails too, the claim expires by itself.
      await claim.release().catch(ignore)
      throw error
    }
    await this.markDone(claim, id, cancelSignal)
    return 'done'
  }

  async ping(): Promise<void> {
    await this.call('ping')
  }

  private async whileRenewing(claim: KeyClaim, id: string, work: () => Promise<void>): Promise<void> {
    const { clock, logger, signal } = this.context
    const running = lifetime(signal)
    const isRunning = (): boolean => !running.signal.aborted
    const renewals = (async () => {
      while (isRunning()) {
        await sleep(clock, this.settings.leaseMs / 3, running.signal)
        if (!isRunning() || (await claim.take().catch(() => 'taken')) === 'taken') continue
        logger.warn({ id }, 'A dedupe claim ran out while its handler ran, and another worker took it')
        return
      }
    })()
    try {
      await work()
    } finally {
      running.abort()
      // A renewal that arrived after `release` would take the claim again.
      await renewals
    }
  }

  /** Never rejects: a rejection would run the handler again, which is the duplicate that dedupe should prevent. */
  private async markDone(claim: KeyClaim, id: string, cancelSignal: AbortSignal): Promise<void> {
    const { clock, logger } = this.context
    for (let tries = 1; ; tries++) {
      try {
        await claim.markDone()
        return
      } catch (err) {
        if (tries === 1) logger.warn({ id, err }, 'A handled message is not yet marked as done in Redis')
        if (cancelSignal.aborted) return
        await backOff(clock, tries, cancelSignal)
      }
    }
  }
}
