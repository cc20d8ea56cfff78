import type { Clock, Subscription } from '@waybill/core/transport'
import type { Entry, MessageEntry, Recorder } from '../../packages/conformance/src/faults/history.js'
import { jsonOf, leaks } from './contracts.js'
import type { Incarnation } from './incarnation.js'

/** The entries of one run, for the checker. */
export class History {
  readonly entries: Entry[] = []

  constructor(private readonly clock: Clock) {}

  /** A process records nothing once it has ended. */
  recorderOf(actor: Incarnation | string): Recorder {
    const name = typeof actor === 'string' ? actor : actor.name
    return (entry) => {
      if (typeof actor === 'string' || actor.alive)
        this.entries.push({ at: this.clock.monotonic(), actor: name, ...entry })
    }
  }
}

/** Records what happened to the message with this body. The bus's notes on suspect messages have no name. */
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
