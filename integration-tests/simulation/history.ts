import type { Clock, Subscription } from '@waybill/core/internal'
import type { Entry, MessageEntry, Recorder } from '../../packages/conformance/src/faults/history.js'
import { jsonOf, leaks } from './contracts.js'
import type { SimulatedProcess } from './simulated-process.js'

/** The entries of one run, for the checker. */
export class History {
  readonly entries: Entry[] = []

  /** By bus, message and transaction: the calls whose outcome is not recorded yet, oldest first. */
  private readonly calls = new Map<string, { outcome?: MessageEntry }[]>()

  constructor(private readonly clock: Clock) {}

  /** A process records nothing once it has ended. */
  recorderOf(source: SimulatedProcess | string): Recorder {
    const name = typeof source === 'string' ? source : source.name
    return (entry) => {
      if (typeof source === 'string' || source.alive)
        this.entries.push({ at: this.clock.monotonic(), busName: name, ...entry })
    }
  }

  /**
   * Records a call of `send`, and returns a function that records its outcome. The checker gives an outcome to the
   * message's oldest open call, so a rerun's outcome is held back until the timed-out run's outcome is recorded.
   */
  call(
    process: SimulatedProcess,
    about: Omit<MessageEntry, 'type'>,
  ): (outcome: 'accepted' | 'rejected' | 'unknown') => void {
    const record = this.recorderOf(process)
    const name = [process.name, about.id, about.transaction].join()
    const open = this.calls.get(name) ?? []
    const call: (typeof open)[number] = {}
    this.calls.set(name, open)
    open.push(call)
    record({ type: 'sent', ...about })
    return (type) => {
      call.outcome = { type, ...about, digest: undefined }
      for (; open[0]?.outcome !== undefined; open.shift()) record(open[0].outcome)
    }
  }
}

/** Records what happened to the message with this body. Entries of the crash log have no name, and are skipped. */
export function recordBody(
  record: Recorder,
  type: MessageEntry['type'],
  { channel, group }: Pick<Subscription, 'channel' | 'group'>,
  body: Uint8Array,
): void {
  const { name: id, key } = jsonOf(body)
  if (id === undefined) return
  const about = { id, key: channel.ordered ? key : undefined, contract: channel.contract, group }
  record({ type, ...about })
  if (type !== 'received' && leaks(body)) record({ type: 'leaked', ...about })
}
