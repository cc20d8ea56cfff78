import type { Entry } from '../../packages/conformance/src/faults/history.js'
import { transactionsIn } from '../../packages/conformance/src/faults/messages.js'
import { SUBSCRIPTIONS, type Handled } from './contracts.js'

/** When one message was sent, to which brokers, and when each group dealt with it. */
export interface Journey {
  readonly id: string
  readonly contract: string | undefined
  readonly key: string | undefined
  readonly throughOutbox: boolean
  /** A call that a kill cut short has no end. */
  readonly calls: { readonly start: number; end?: number; readonly sender: string }[]
  acceptedAt?: number
  readonly brokers: Set<string>
  /** By group: the time of the first effect. */
  readonly effects: Map<string | undefined, number>
  readonly deadIn: Set<string | undefined>
}

/** One message in one subscription. */
export interface Due {
  readonly journey: Journey
  readonly subscription: Handled
  readonly effectAt: number | undefined
  readonly dead: boolean
}

/** For waits and measurements. Only the checker gives verdicts. */
export function journeysIn(history: readonly Entry[]): Journey[] {
  const committed = transactionsIn(history)
  const journeys = new Map<string, Journey>()
  for (const entry of history) {
    if (!('id' in entry)) continue
    const { type, id, contract, key, group, at, busName, transaction } = entry
    if (type === 'sent' && !journeys.has(id)) {
      const blank = { calls: [], brokers: new Set<string>(), effects: new Map(), deadIn: new Set<string>() }
      journeys.set(id, { id, contract, key, throughOutbox: entry.outbox !== undefined, ...blank })
    }
    const journey = journeys.get(id)
    if (journey === undefined) continue
    const call = journey.calls.at(-1)
    if (type === 'sent') journey.calls.push({ start: at, sender: busName })
    if (call && (type === 'accepted' || type === 'unknown')) call.end = at
    if (type === 'accepted') journey.acceptedAt ??= at
    if (type === 'transmitted') journey.brokers.add(busName)
    if (type === 'dead-lettered') journey.deadIn.add(group)
    const counts = type === 'effect' && (transaction === undefined || committed.has(transaction))
    if (counts && !journey.effects.has(group)) journey.effects.set(group, at)
  }
  return [...journeys.values()]
}

/** Each accepted message in each subscription that must get it. */
export function duesOf(journeys: readonly Journey[]): Due[] {
  return SUBSCRIPTIONS.flatMap((subscription) =>
    journeys
      .filter(({ contract, acceptedAt }) => contract === subscription.contract && acceptedAt !== undefined)
      .map((journey) => ({
        journey,
        subscription,
        effectAt: journey.effects.get(subscription.group),
        dead: journey.deadIn.has(subscription.group),
      })),
  )
}

export function onlyOn(side: string, { brokers }: Journey): boolean {
  return brokers.size === 1 && brokers.has(side)
}

export function isOfKind(kind: 'retried' | 'delayed' | 'distant', { journey }: Due): boolean {
  return journey.id.includes(kind)
}

const ORDERED = SUBSCRIPTIONS.filter(({ contract }) => contract === 'posted' || contract === 'entry')

/** For each ordered subscription, how many messages the old broker had been given, and not yet had handled, at a time. */
export function backlogsAt(dues: readonly Due[], time: number): number[] {
  const waiting = dues.filter(
    ({ journey, effectAt = Infinity, dead }) =>
      onlyOn('old', journey) && (journey.acceptedAt ?? Infinity) <= time && effectAt > time && !dead,
  )
  return ORDERED.map((each) => waiting.filter(({ subscription }) => subscription === each).length)
}

/** For each key of each ordered subscription: when its first message from the new broker took effect, or `Infinity`. */
export function handOversOf(dues: readonly Due[]): number[] {
  const firsts = new Map<string, number>()
  for (const { journey, subscription, effectAt = Infinity } of dues) {
    if (journey.key === undefined) continue
    const lane = `${subscription.contract} ${subscription.group} ${journey.key}`
    firsts.set(lane, Math.min(firsts.get(lane) ?? Infinity, onlyOn('new', journey) ? effectAt : Infinity))
  }
  return [...firsts.values()]
}
