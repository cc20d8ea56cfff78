import type { Bus } from '@waybill/core'
import { messageOf } from '@waybill/core/internal'
import { MAX_STEPS, omitted, type TimelineEntry } from './timeline.js'

const MAX_ERROR_LENGTH = 300

const DELIVERY_EVENTS = ['received', 'processed', 'duplicate', 'acknowledged', 'expired', 'lease-lost'] as const

/** The last steps of a case's buses. It keeps only short texts, so that a case which measures memory is not misled. */
export class Trace {
  private readonly steps: TimelineEntry[] = []
  private count = 0

  /** `beganAt` is a time as `Date.now()` gives it. */
  constructor(private readonly beganAt: number) {}

  follow(bus: Bus, actor: string): void {
    const add = (type: string, subject: string): void => this.add(actor, type, subject)
    bus.on('accepted', ({ id }) => add('accepted', id))
    bus.on('send-failed', ({ contract, error }) => add('send-failed', withError(contract, error)))
    for (const name of DELIVERY_EVENTS) bus.on(name, ({ id, attempt }) => add(name, `${id}, attempt ${attempt}`))
    bus.on('retrying', ({ id, delayMs, error }) => add('retrying', withError(`${id} in ${delayMs} ms`, error)))
    for (const name of ['dead-lettered', 'dropped'] as const)
      bus.on(name, ({ id, reason }) => add(name, `${id}: ${reason}`))
    bus.on('gap', ({ detail }) => add('gap', detail))
    bus.on('health', ({ status }) => add('health', status))
  }

  log(actor: string, level: string, fields: object, message: string): void {
    this.add(actor, `log ${level}`, 'err' in fields ? withError(message, fields.err) : message)
  }

  /** Oldest first. */
  read(): TimelineEntry[] {
    if (this.count <= MAX_STEPS) return [...this.steps]
    const oldest = this.count % MAX_STEPS
    const kept = [...this.steps.slice(oldest), ...this.steps.slice(0, oldest)]
    return [omitted(this.count - MAX_STEPS, kept[0]?.atMs ?? 0), ...kept]
  }

  private add(actor: string, type: string, subject: string): void {
    this.steps[this.count++ % MAX_STEPS] = { atMs: Date.now() - this.beganAt, actor, type, subject }
  }
}

function withError(text: string, error: unknown): string {
  return `${text}: ${messageOf(error).slice(0, MAX_ERROR_LENGTH)}`
}
