import type { Subscription } from '../../contracts/channel.js'
import type { BatchSender } from '../../sending/batch-sender.js'
import { ignore, lifetime, unlessAborted } from '../../support/async.js'
import { backoffMs } from '../../support/backoff.js'
import { sleep } from '../../support/clock.js'
import { silentSender, type MigrationContext } from '../context.js'
import type { Answers } from './answers.js'
import { probeMessage, type Probe } from './control-messages.js'

/** A probe is lost only to a worker without `migrating`, and each new one waits behind the whole backlog. */
const AFTER_SILENCE = { delayMs: 5000, maxDelayMs: 60_000 }
const AFTER_REFUSAL = { delayMs: 250, maxDelayMs: 5000 }

/** A reason for `abort`, which would otherwise build an error with a stack for each key. */
export const ENDED = 'ended'

/** Sends one subscription's probes to the old broker. */
export class Prober {
  private readonly sender: BatchSender
  /** A key may be in only one of an adapter's batches at a time, also if an abandoned question has left a send under way. */
  private readonly sending = new Map<string, Promise<unknown>>()

  constructor(
    private readonly subscription: Subscription,
    private readonly answers: Answers,
    private readonly context: MigrationContext,
  ) {
    this.sender = silentSender(subscription.channel, context)
  }

  /**
   * Resolves to true when all that the old broker has now of the key is acknowledged, or with `partitions` all of the
   * key's partition. False if `signal` aborts first. Never rejects.
   */
  async untilClear(key: string, signal: AbortSignal, partitions?: number): Promise<boolean> {
    const { clock } = this.context.runtime
    if (signal.aborted) return false
    const open = lifetime(signal)
    let round = open
    let isClear = false
    const probe = this.answers.open((clear) => {
      isClear ||= clear
      const ended = clear ? open : round
      ended.abort(ENDED)
    })
    const isOpen = (): boolean => !open.signal.aborted

    for (let tries = 1; isOpen(); tries++) {
      round = lifetime(open.signal)
      const sent = await unlessAborted(this.send(key, { ...probe, partitions }), open.signal).then(() => true, ignore)
      if (sent) await sleep(clock, backoffMs(AFTER_SILENCE, tries, clock.jitter), round.signal, 'routine')
      if (!sent || round.signal.aborted) await sleep(clock, backoffMs(AFTER_REFUSAL, tries, clock.jitter), open.signal)
      round.abort(ENDED)
    }
    this.answers.close(probe)
    return isClear
  }

  private async send(key: string, probe: Probe): Promise<void> {
    while (this.sending.has(key)) await this.sending.get(key)?.catch(ignore)
    const message = probeMessage(this.subscription, key, probe, this.context.runtime.clock.now())
    const sent = this.sender.send(message).finally(() => this.sending.delete(key))
    this.sending.set(key, sent)
    await sent
  }
}
