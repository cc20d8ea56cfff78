import type { Channel } from '../contracts/channel.js'
import type { Link } from '../routing/link.js'
import { Events } from '../runtime/events.js'
import type { Runtime } from '../runtime/runtime.js'
import { BatchSender } from '../sending/batch-sender.js'
import type { Cut } from './cut.js'
import type { Journal } from './journal.js'

/** One of a migration's two brokers. */
export interface Side {
  readonly link: Link
  readonly journal: Journal
}

/** What all parts of one migration share, from a start of the bus to its stop. */
export interface MigrationContext {
  readonly from: Side
  readonly to: Side
  readonly cut: Cut
  readonly runtime: Runtime
  /** Aborts when the bus has stopped sending. */
  readonly signal: AbortSignal
}

/** Sends probes and copies to the old broker. They are not the user's sends, so they give no event and no metric. */
export function silentSender(channel: Channel, { from, runtime, signal }: MigrationContext): BatchSender {
  return new BatchSender(channel, [], from.link, { ...runtime, events: new Events(runtime.logger) }, signal, undefined)
}
