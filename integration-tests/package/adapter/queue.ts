import { lifetime, Window, type BrokerStats, type Consumer, type Intake, type ReceivedMessage } from 'waybill/transport'

interface Entry {
  readonly message: ReceivedMessage
  readonly dueAt: number
  deliveries: number
  inFlight: boolean
}

const POLL_MS = 5

/** One subscription's messages, oldest first. */
export class Queue {
  deleted = false
  private readonly entries = new Set<Entry>()

  constructor(private readonly ordered: boolean) {}

  push(message: ReceivedMessage, delayMs = 0): void {
    this.entries.add({ message, dueAt: Date.now() + delayMs, deliveries: 0, inFlight: false })
  }

  /** It does not record when a message came, so it leaves `oldestAgeMs` out. */
  stats(): BrokerStats {
    const now = Date.now()
    const undelivered = [...this.entries].filter(({ inFlight }) => !inFlight)
    const backlog = undelivered.filter(({ dueAt }) => dueAt <= now).length
    return { backlog, inFlight: this.entries.size - undelivered.length, delayed: undelivered.length - backlog }
  }

  /** Polls until it is paused or closed, or until `signal` ends the connection. */
  consume(intake: Intake, signal: AbortSignal): Consumer {
    const lease = lifetime(signal)
    const window = new Window(intake.window)
    const held = new Set<Entry>()
    const release = (entry: Entry): void => {
      if (!held.delete(entry)) return
      window.leave(entry.message.body.length)
      entry.inFlight = false
    }
    const take = (entry: Entry): void => {
      entry.inFlight = true
      held.add(entry)
      window.enter(entry.message.body.length)
      intake.deliver({
        message: entry.message,
        brokerId: undefined,
        redeliveries: entry.deliveries++,
        blocksKey: this.ordered,
        lease: lease.signal,
        release: () => release(entry),
        ack: () => {
          this.entries.delete(entry)
          release(entry)
          return Promise.resolve()
        },
      })
    }
    const poll = setInterval(() => {
      if (this.deleted) intake.fail(new Error('the queue was deleted'))
      // A few at a time, so that competing consumers each get a share.
      else this.available(Math.min(window.room, 4 + Math.floor(this.entries.size / 20))).forEach(take)
    }, POLL_MS)
    lease.signal.addEventListener('abort', () => {
      clearInterval(poll)
      held.forEach(release)
    })
    return {
      pause: () => clearInterval(poll),
      close() {
        lease.abort()
        return Promise.resolve()
      },
    }
  }

  /** Of an ordered key, only the oldest message. */
  private available(most: number): Entry[] {
    const now = Date.now()
    const keys = new Set<string | undefined>()
    const found: Entry[] = []
    for (const entry of this.entries) {
      if (found.length === most) break
      if (this.ordered && keys.has(entry.message.key)) continue
      keys.add(entry.message.key)
      if (!entry.inFlight && entry.dueAt <= now) found.push(entry)
    }
    return found
  }
}
