import { ignore, lifetime, limitConcurrency, repeat, sleep } from 'waybill/transport'
import type { Outcomes } from '../client/aws-client.js'
import type { QueueClient } from '../client/queue-client.js'
import type { RawMessage } from '../client/types.js'
import { AwsError } from '../errors.js'
import { inBatches, MAX_BATCH_ENTRIES, SHORTEST_LONG_POLL_MS, visibilitySeconds } from '../limits.js'
import { POSITION_ATTRIBUTES } from './position.js'

const REQUESTS_IN_FLIGHT = 8

interface HiddenMessage {
  readonly handle: string
  readonly receivedAt: number
  extendAt: number
  until: number
}

/**
 * SQS cannot page through a queue, so a scan sees the rest only by hiding what it has seen. This keeps those messages
 * hidden, by their receipt handles alone. The visibility timeout grows with the scan's age, so that each message is
 * extended only a few times, and a crash hides it for no longer than the scan had run.
 */
export class VisibilityExtender {
  /** By message id. */
  private readonly hidden = new Map<string, HiddenMessage>()
  private readonly life: AbortController
  private readonly startedAt: number
  private extending: Promise<unknown> = Promise.resolve()

  constructor(private readonly queue: QueueClient) {
    const { clock, signal, settings } = queue.aws
    this.startedAt = clock.monotonic()
    this.life = lifetime(signal)
    const step = async (): Promise<void> => {
      await sleep(clock, settings.leaseMs / 8, this.life.signal)
      if (!this.life.signal.aborted) await (this.extending = this.extend())
    }
    void repeat(step, { clock, signal: this.life.signal, report: ignore })
  }

  /** How many messages it holds. */
  get size(): number {
    return [...this.hidden.keys()].filter((id) => this.holds(id)).length
  }

  /** False once the visibility timeout may have run out: another reader may have the message, or may have deleted it. */
  holds(id: string): boolean {
    return (this.hidden.get(id)?.until ?? -Infinity) > this.queue.aws.clock.monotonic()
  }

  receive(): Promise<RawMessage[]> {
    const { aws } = this.queue
    return aws.retry(async () => {
      const receivedAt = aws.clock.monotonic()
      const seconds = this.timeoutSeconds(0)
      const messages = await this.queue.receive(MAX_BATCH_ENTRIES, SHORTEST_LONG_POLL_MS, seconds, POSITION_ATTRIBUTES)
      for (const { MessageId, ReceiptHandle } of messages) {
        this.hidden.set(MessageId, { handle: ReceiptHandle, receivedAt, ...timesOf(receivedAt, seconds) })
      }
      return messages
    })
  }

  /** Deletes up to ten messages, if it still holds them. */
  delete(ids: readonly string[]): Promise<Outcomes> {
    return this.queue.aws.retryBatch(ids, async (pending) => {
      const held = pending.filter((id) => this.holds(id))
      const handles = held.map((id) => (this.hidden.get(id) as HiddenMessage).handle)
      const outcomes = held.length === 0 ? [] : await this.queue.delete(handles)
      for (const [index, id] of held.entries()) if (outcomes[index] === undefined) this.hidden.delete(id)
      return pending.map((id) => (held.includes(id) ? outcomes[held.indexOf(id)] : lostHold()))
    })
  }

  /** Makes every message visible again. One whose request fails becomes visible when its timeout ends. */
  async releaseAll(): Promise<void> {
    const handles = [...this.hidden.values()].map(({ handle }) => handle)
    this.hidden.clear()
    await this.extending
    await this.queue.aws.retryBatch(handles, (pending) => forEachBatch(pending, (batch) => this.queue.hide(batch, 0)))
  }

  close(): Promise<void> {
    this.life.abort()
    return this.releaseAll()
  }

  private timeoutSeconds(heldMs: number): number {
    const { clock, settings } = this.queue.aws
    const ageMs = clock.monotonic() - this.startedAt
    return visibilitySeconds(Math.max(settings.leaseMs, ageMs) + SHORTEST_LONG_POLL_MS, heldMs)
  }

  /** A message whose extension fails is tried again in the next round. At worst the scan receives it again. */
  private extend(): Promise<unknown> {
    const { clock } = this.queue.aws
    const now = clock.monotonic()
    const due = [...this.hidden.values()].filter(({ extendAt, until }) => extendAt <= now && now < until)
    return forEachBatch(due, async (batch) => {
      const askedAt = clock.monotonic()
      const seconds = this.timeoutSeconds(askedAt - Math.min(...batch.map(({ receivedAt }) => receivedAt)))
      if (seconds === 0 || this.life.signal.aborted) return []
      const handles = batch.map(({ handle }) => handle)
      const outcomes = await this.queue.hide(handles, seconds)
      const extended = batch.filter((_, index) => outcomes[index] === undefined)
      for (const message of extended) Object.assign(message, timesOf(askedAt, seconds))
      return outcomes
    })
  }
}

export function lostHold(): AwsError {
  return new AwsError('invalid', 'Error', 'the scan has lost its hold on the letter')
}

function timesOf(from: number, seconds: number): Pick<HiddenMessage, 'extendAt' | 'until'> {
  return { extendAt: from + (seconds * 1000) / 3, until: from + seconds * 1000 }
}

async function forEachBatch<T>(items: readonly T[], request: (batch: T[]) => Promise<Outcomes>): Promise<Outcomes> {
  const limit = limitConcurrency(REQUESTS_IN_FLIGHT)
  return (await Promise.all(inBatches(items).map((batch) => limit(() => request(batch))))).flat()
}
