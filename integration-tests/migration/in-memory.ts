import { migrating, type Bus, type Transport } from 'waybill'
import { memory } from 'waybill/memory'
import type { Entry, Recorder } from '../../packages/conformance/src/faults/history.js'
import { rig, track, until } from '../bus/rig.js'
import { CONTRACTS } from './contracts.js'
import { duesOf, journeysIn } from './journeys.js'
import { CLOCK_ERROR_MS } from './plan.js'
import { recorded, recordingSends, send } from './recording.js'
import { withClock } from './transports.js'
import { verdictOn, type Verdict } from './verdict.js'

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms))
}

/** How one process differs from a sound one with a true clock. */
export interface Quirks {
  readonly from?: Transport
  readonly to?: Transport
  readonly cutAt?: number
  readonly clockErrorMs?: number
}

/** A migration of one key of an ordered command between two memory brokers, on the fake clock of `useRig`. */
export class InMemory {
  readonly old = memory()
  readonly new = memory()
  readonly cutAt = Date.now() + 10 * CLOCK_ERROR_MS
  private readonly history: Entry[] = []
  private readonly buses: Bus[] = []
  private sent = 0

  transport({ from = this.old, to = this.new, cutAt = this.cutAt, clockErrorMs = 0 }: Quirks = {}): Transport {
    return migrating({
      from: recordingSends(withClock(from, clockErrorMs), this.recorder('old')),
      to: recordingSends(withClock(to, clockErrorMs), this.recorder('new')),
      cutAt: new Date(cutAt),
    })
  }

  /** Gives a function that sends the key's next message. */
  sender(quirks?: Quirks): () => Promise<void> {
    const { bus, record } = this.bus('sender', this.transport(quirks))
    return () => {
      const message = { contract: 'entry', id: `m${++this.sent}`, key: 'k' } as const
      return recorded(message, record, () => send(bus, message))
    }
  }

  worker(transport: Transport, handlerMs = 0): void {
    const { bus, record } = this.bus('worker', transport)
    bus.handle(CONTRACTS.entry, { delivery: 'at-least-once' }, async ({ id, key }) => {
      if (handlerMs > 0) await sleep(handlerMs)
      record({ type: 'effect', id, key, contract: 'entry' })
    })
  }

  /** Resolves so long after the cut, by the true clock. */
  at(offsetMs: number): Promise<void> {
    return sleep(this.cutAt + offsetMs - Date.now())
  }

  /** Starts the buses, plays the script, and waits until every message is handled and repeats have had time to come. */
  async play(script: () => Promise<unknown>): Promise<Verdict> {
    await this.drive(Promise.all(this.buses.map((bus) => bus.start())))
    await this.drive(script())
    await until(() => duesOf(journeysIn(this.history)).every(({ effectAt }) => effectAt !== undefined), 50)
    await this.drive(sleep(10 * CLOCK_ERROR_MS))
    return verdictOn(this.history)
  }

  private async drive(work: Promise<unknown>): Promise<void> {
    const progress = track(work)
    await until(() => progress.state !== 'pending', 50)
    await work
  }

  private bus(service: string, transport: Transport): { bus: Bus; record: Recorder } {
    const { bus } = rig({ service, transport, sends: [CONTRACTS.entry] })
    return { bus, record: this.recorder(`${service}-${this.buses.push(bus)}`) }
  }

  private recorder(busName: string): Recorder {
    return (entry) => void this.history.push({ ...entry, at: Date.now(), busName })
  }
}
