import type { BrokerReport, Report } from '@waybill/conformance'
import { matrixOf, VERDICTS } from '@waybill/conformance/report'
import type { Transport } from '@waybill/core/internal'
import type { Aspect } from './aspects.js'
import { always, hasDeadLetters, isDurable, isGroup, isHandled, type UseFilter } from './uses.js'

const never: UseFilter = () => false

/** To whom each guarantee matters. One that is not listed matters to all. */
const MATTERS_TO: Partial<Record<ReturnType<typeof matrixOf>[number]['guarantee'], UseFilter>> = {
  commands: ({ channel }) => channel.kind === 'command',
  events: ({ channel }) => channel.kind === 'event',
  stored: isDurable,
  acknowledgement: hasDeadLetters,
  order: ({ channel }) => channel.ordered,
  retries: hasDeadLetters,
  'dead-letters': hasDeadLetters,
  poison: hasDeadLetters,
  leases: isHandled,
  restart: isDurable,
  failover: isDurable,
  'at-most-once': ({ handler }) => handler?.delivery === 'at-most-once',
  gaps: isGroup,
  delay: (use) => isDurable(use) && !use.channel.ordered,
  caps: ({ channel }) => channel.maxMessages !== undefined || channel.maxBytes !== undefined,
  pacing: isHandled,
  transient: (use) => !isDurable(use),
  broadcast: ({ handler }) => handler?.subscription.broadcast !== undefined,
  existing: ({ channel }) => channel.existing !== undefined,
  // These follow from the capabilities, which the aspects and refusals state more exactly.
  dedup: never,
  'key-isolation': never,
  replay: never,
  stats: never,
  'ordered-at-most-once': never,
}

/** A transport's column of the run that ships with this version. */
export function columnOf({ brokers }: Report, { name }: Transport): BrokerReport | undefined {
  return brokers.find((broker) => broker.name === name)
}

/** An aspect for each guarantee on which the run gives these two transports different verdicts. */
export function verdictAspects(report: Report, present: Transport, target: Transport): Aspect[] {
  const [first, second] = [columnOf(report, present), columnOf(report, target)]
  if (first === undefined || second === undefined) return []
  return matrixOf({ ...report, brokers: [first, second] }).flatMap(({ guarantee, title, cells }): Aspect[] => {
    // A partial verdict is only as good as its note.
    if (new Set(cells.map(({ verdict, note }) => (verdict === 'partial' ? note : verdict))).size === 1) return []
    const [now, then] = cells.map(({ verdict, note }, index) => {
      const emulated = (index === 0 ? first : second).emulator ? ', on an emulator' : ''
      return `${VERDICTS[verdict].meaning}${emulated}${note === undefined ? '' : ` (${note})`}`
    })
    const on = (transport: Transport): string => (transport === target ? then : now) ?? ''
    return [{ topic: `guarantee:${guarantee}`, title, matters: MATTERS_TO[guarantee] ?? always, on }]
  })
}
