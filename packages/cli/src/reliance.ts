import type { Guarantee } from '@waybill/conformance/report'
import { isChannel, wholeOf } from '@waybill/core/internal'
import type { Application } from '@waybill/core/operating'
import {
  always,
  hasDeadLetters,
  isDurable,
  isGroup,
  isHandled,
  isHandledInOrder,
  usesOf,
  type Use,
} from './check/uses.js'

type Matters = (use: Use, application: Application) => boolean

/** To which uses of a contract each row of the comparison matters. */
export const MATTERS_TO: Readonly<Record<Guarantee, Matters>> = {
  commands: ({ channel }) => channel.kind === 'command',
  events: ({ channel }) => channel.kind === 'event',
  stored: isDurable,
  acknowledgement: hasDeadLetters,
  order: ({ channel }) => channel.ordered,
  channels: ({ contract }) => isChannel(wholeOf(contract)),
  'key-isolation': isHandledInOrder,
  retries: hasDeadLetters,
  'dead-letters': hasDeadLetters,
  repair: (use) => hasDeadLetters(use) && !use.channel.query,
  'parked-keys': ({ handler }) => handler?.onDeadLetter === 'park-key',
  poison: hasDeadLetters,
  leases: isHandled,
  outages: always,
  restart: isDurable,
  failover: isDurable,
  'power-cut': isDurable,
  'power-cut-safest': isDurable,
  'power-cut-cluster': isDurable,
  partition: isDurable,
  'full-disk': isDurable,
  'clock-skew': isDurable,
  draining: always,
  bounded: always,
  fidelity: always,
  foreign: (use) => isHandled(use) && use.channel.existing !== undefined,
  dedup: isDurable,
  transactions: (_, { hasStore }) => hasStore,
  'at-most-once': ({ handler }) => handler?.delivery === 'at-most-once',
  'ordered-at-most-once': (use) => isHandledInOrder(use) && use.handler?.delivery === 'at-most-once',
  topology: always,
  gaps: isGroup,
  // A delay, an expiry, a rewind, a pause and stats() are asked for at run time, so any use that allows them counts.
  delay: (use) => isDurable(use) && !use.channel.ordered,
  expiry: always,
  replay: isGroup,
  pacing: isHandled,
  stats: hasDeadLetters,
  caps: ({ channel }) => channel.maxMessages !== undefined || channel.maxBytes !== undefined,
  transient: (use) => !isDurable(use),
  broadcast: ({ handler }) => handler?.subscription.broadcast !== undefined,
  batches: ({ handler }) => handler?.batch !== undefined,
  requests: ({ channel }) => channel.query === true,
  existing: ({ channel }) => channel.existing !== undefined,
  provisioning: (_, { provision }) => !provision,
  footprint: isHandled,
  'idle-requests': isHandled,
  'hot-key': ({ channel }) => channel.ordered,
  'crash-duplicates': hasDeadLetters,
  retention: (use) => hasDeadLetters(use) || (isDurable(use) && use.channel.kind === 'command'),
  recovery: hasDeadLetters,
}

/** Whether any contract that the application sends or handles makes this row matter. */
export function reliesOn(application: Application, guarantee: Guarantee): boolean {
  return usesOf(application).some((use) => MATTERS_TO[guarantee](use, application))
}
