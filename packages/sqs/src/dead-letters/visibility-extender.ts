import { ignore, lifetime, repeat, sleep } from '@waybill/core/transport'
import { isTransient } from '../errors.js'
import { inBatches, MAX_BATCH_ENTRIES, SHORTEST_LONG_POLL_MS, visibilitySeconds } from '../limits.js'
import type { QueueClient } from '../client/queue-client.js'
import type { RawMessage } from '../wire.js'

const REQUESTS_IN_FLIGHT = 8

interface Hidden {
  readonly handle: string
  readonly receivedAt: number
  renewAt: number
  until: number
}

/**
 * SQS cannot page through a queue, so a scan sees the rest only by hiding what it has seen. This keeps a receipt handle
 * for each such message, and no body. The timeout grows with the scan's age, so that each is extended only a few times,
 * and a crash hides it for no longer than the scan had run.
 */
export class VisibilityExtender {
  private readonly hidden = new Map<string, Hidden>()
  private readonly life: AbortController
  private readonly startedAt: number
  private renewal = Promise.resolve()

  constructor(private readonly queue: QueueClient) {
    const { clock, signal, settings } = queue.aws
    this.startedAt = clock.monotonic()
    this.life = lifetime(signal)
    const step = async (): Promise<void> => {
      await sleep(clock, settings.leaseMs / 8, this.life.signal)
      if (!this.life.signal.aborted) await (this.renewal = this.renew())
    }
    void repeat(step, { clock, signal: this.life.signal, report: ignore })
  }

  /** Leaves out those whose timeout may have run out, since another reader may have deleted them. */
  get size(): number {
    const now = this.queue.aws.clock.monotonic()
    return [...this.hidden.values()].filter(({ until }) => until > now).length
  }

  /** If not, another reader may have the message, or may have deleted it. */
  holds(id: string): boolean {
    return (this.hidden.get(id)?.until ?? -Infinity) > this.queue.aws.clock.monotonic()
  }

  async receive(): Promise<RawMessage[]> {
    const { aws } = this.queue
    return aws.retry(async () => {
      const receivedAt = aws.clock.monotonic()
      const seconds = visibilitySeconds(this.timeoutMs + SHORTEST_LONG_POLL_MS, 0)
      const messages = await this.queue.receive(MAX_BATCH_ENTRIES, SHORTEST_LONG_POLL_MS, seconds)
      for (const { MessageId, ReceiptHandle } of messages) {
        this.hidden.set(MessageId, { handle: ReceiptHandle, receivedAt, ...term(receivedAt, seconds) })
      }
      return messages
    })
  }

  /** Deletes up to ten messages, and returns for each why it could not. */
  async delete(ids: readonly string[]): Promise<(Error | undefined)[]> {
    const { aws } = this.queue
    const errors = new Map<string, Error>(ids.map((id) => [id, new Error('the scan has lost its hold on the letter')]))
    const attempt = async (): Promise<void> => {
      // A delete with a stale handle succeeds, and deletes nothing.
      const held = [...errors.keys()].flatMap((id) => {
        const { handle, until = 0 } = this.hidden.get(id) ?? {}
        return handle !== undefined && until > aws.clock.monotonic() ? { id, handle } : []
      })
      const outcomes = held.length === 0 ? [] : await this.queue.delete(held.map(({ handle }) => handle))
      held.forEach(({ id }, index) => {
        const error = outcomes[index]
        if (error !== undefined) return void errors.set(id, error)
        errors.delete(id)
        this.hidden.delete(id)
      })
      const transient = outcomes.find(isTransient)
      if (transient !== undefined) throw transient
    }
    await aws.retry(attempt).catch(ignore)
    return ids.map((id) => errors.get(id))
  }

  /** Makes every message visible again. One that cannot be reached comes back when its timeout ends. */
  async giveBack(): Promise<void> {
    let pending = [...this.hidden.values()]
    this.hidden.clear()
    await this.renewal
    const attempt = async (): Promise<void> => {
      const failed = new Map<Hidden, Error>()
      await inTurns(pending, async (batch) => {
        const outcomes = await this.queue.hide(handlesOf(batch), 0)
        batch.forEach((message, index) => {
          if (isTransient(outcomes[index])) failed.set(message, outcomes[index] as Error)
        })
      })
      pending = [...failed.keys()]
      for (const error of failed.values()) throw error
    }
    await this.queue.aws.retry(attempt).catch(ignore)
  }

  close(): Promise<void> {
    this.life.abort()
    return this.giveBack()
  }

  private get timeoutMs(): number {
    const { clock, settings } = this.queue.aws
    return Math.max(settings.leaseMs, clock.monotonic() - this.startedAt)
  }

  /** A message whose extension fails is tried at the next turn. At worst the scan receives it again. */
  private async renew(): Promise<void> {
    const { clock } = this.queue.aws
    const now = clock.monotonic()
    const due = [...this.hidden.values()].filter(({ renewAt, until }) => renewAt <= now && now < until)
    await inTurns(due, async (batch) => {
      const askedAt = clock.monotonic()
      const heldMs = askedAt - Math.min(...batch.map(({ receivedAt }) => receivedAt))
      const seconds = visibilitySeconds(this.timeoutMs + SHORTEST_LONG_POLL_MS, heldMs)
      if (seconds === 0 || this.life.signal.aborted) return
      const outcomes = await this.queue.hide(handlesOf(batch), seconds)
      batch.forEach((message, index) => {
        if (outcomes[index] === undefined) Object.assign(message, term(askedAt, seconds))
      })
    })
  }
}

function term(from: number, seconds: number): Pick<Hidden, 'renewAt' | 'until'> {
  return { renewAt: from + (seconds * 1000) / 3, until: from + seconds * 1000 }
}

function handlesOf(messages: readonly Hidden[]): string[] {
  return messages.map(({ handle }) => handle)
}

async function inTurns(messages: readonly Hidden[], request: (batch: Hidden[]) => Promise<void>): Promise<void> {
  const batches = inBatches(messages).values()
  const work = async (): Promise<void> => {
    for (const batch of batches) await request(batch)
  }
  await Promise.all(Array.from({ length: REQUESTS_IN_FLIGHT }, work))
}
