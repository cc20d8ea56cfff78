import type { Entry, GroupEntry, MessageEntry } from './history.js'
import { disagreeingIn, reorderedIn, staleIn, type Lane } from './key-order.js'
import { leasesIn } from './leases.js'
import { messagesIn, transactionsIn, type Message } from './messages.js'

/** One thing that a history shows. */
export interface Finding {
  /** One message, or the late one and the one that got ahead of it. */
  readonly ids: readonly string[]
  readonly group: string | undefined
  /** Set if it breaks none of Waybill's promises. It is counted all the same. */
  readonly allowed: boolean
}

export type FindingKind =
  /** Accepted, and in the end neither handled by a group nor in its dead letters. Allowed if `at-most-once` took it. */
  | 'lost'
  /** Accepted, and handled only after the workers at hand were given up on. */
  | 'stuck'
  /** Once for each effect beyond a message's first in a group. Always allowed: `doubled` has those that are not. */
  | 'duplicated'
  /** A second effect under `effectively-once`, or under `at-most-once` of a message that was stored once. */
  | 'doubled'
  /** It first took effect after a message of its key that was sent after it. */
  | 'reordered'
  /** Two groups had two messages of one key in opposite orders. */
  | 'disagreeing'
  /** It took effect again after a newer message of its key, which did not follow it again. */
  | 'stale'
  /** Two messages of one key ran at once in one group, while both leases were held. */
  | 'overlapping'
  /** Handled although every send of it was rejected or rolled back, or although nobody sent it. */
  | 'phantom'
  /** A handler or a dead letter got another payload than was sent. */
  | 'corrupted'
  /** A default that the schema generates had more values than the message had sends. */
  | 'regenerated'
  /** A stored body held a field that the schema drops. */
  | 'leaked'

/** What a history shows. */
export interface Findings extends Readonly<Record<FindingKind, readonly Finding[]>> {
  readonly accepted: number
  /** The longest that a message waited for its effect, counted from its send or the last fault or repair, if later. */
  readonly recoveryMs: number
}

/** What became of one message in one group. */
interface Fate {
  received: boolean
  effects: number
  letterRead: boolean
  /** When it first took effect or became a dead letter. */
  ended?: 'in time' | 'late'
}

interface Group extends Pick<GroupEntry, 'contract' | 'group' | 'delivery' | 'ownOrder'> {
  /** It is owed the messages that are first sent after this index of the history. */
  readonly since: number
  readonly fates: Map<Message, Fate>
  /** By key. */
  readonly lanes: Map<string, Lane>
}

/** Judges a history. Pure. */
export function check(history: readonly Entry[]): Findings {
  const transactions = transactionsIn(history)
  const messages = messagesIn(history, transactions)
  const { overlaps, heldAt } = leasesIn(history)
  const groups = new Map<string, Group>()
  const groupOf = (entry: Partial<GroupEntry>, since = Infinity): Group =>
    obtain(groups, `${entry.contract}\n${entry.group}`, () => ({
      delivery: 'at-least-once',
      ...entry,
      since,
      fates: new Map(),
      lanes: new Map(),
    }))
  for (const [index, entry] of history.entries()) if (entry.type === 'subscribed') groupOf(entry, index)
  if (groups.size === 0) for (const { contract } of messages.values()) groupOf({ contract }, -1)

  const duplicated: Finding[] = []
  const doubled: Finding[] = []
  const phantom = new Map<string, Finding>()
  let disturbedAt = Infinity
  let gaveUp = false
  let recoveryMs = 0

  for (const [index, entry] of history.entries()) {
    if (entry.type === 'gave-up') gaveUp = true
    else if ('what' in entry) disturbedAt = entry.at
    if (!('id' in entry)) continue
    const { type, id, transaction } = entry
    const message = messages.get(id)
    // A handler that runs for a message that was never stored is a fault even if its transaction is rolled back.
    if ((type === 'effect' || type === 'letter-read') && !message?.calls.length) phantom.set(id, violation(entry))
    if (message === undefined || !FATEFUL.has(type)) continue
    if (type === 'effect' && transaction !== undefined && transactions.get(transaction)?.outcome !== 'accepted')
      continue

    const { group, delivery, fates, lanes } = groupOf({ contract: message.contract, group: entry.group })
    const fate = obtain(fates, message, (): Fate => ({ received: false, effects: 0, letterRead: false }))
    fate.received = true
    if (type === 'letter-read') fate.letterRead = true
    if (type !== 'effect' && type !== 'dead-lettered') continue
    fate.ended ??= gaveUp ? 'late' : 'in time'
    if (message.key !== undefined) {
      obtain(lanes, message.key, () => ({ group, steps: [] })).steps.push({ message, type, leaseHeld: heldAt(index) })
    }
    if (type !== 'effect') continue
    if (++fate.effects === 1) recoveryMs = Math.max(recoveryMs, entry.at - Math.max(message.sentAt, disturbedAt))
    else {
      duplicated.push({ ids: [id], group, allowed: true })
      if (delivery === 'effectively-once' || (delivery === 'at-most-once' && !message.repeated)) {
        doubled.push(violation(entry))
      }
    }
  }

  const accepted = [...messages.values()].filter((message) => message.accepted)
  const lost: Finding[] = []
  const stuck: Finding[] = []
  for (const { contract, group, delivery, since, fates } of groups.values()) {
    for (const message of accepted) {
      if (message.contract !== contract || message.index < since) continue
      const { received = false, effects = 0, letterRead = false, ended } = fates.get(message) ?? {}
      const ids = [message.id]
      if (effects === 0 && !letterRead) lost.push({ ids, group, allowed: delivery === 'at-most-once' && received })
      else if (ended === 'late') stuck.push({ ids, group, allowed: false })
    }
  }

  const lanes = [...groups.values()].flatMap((group) => [...group.lanes.values()])
  return {
    accepted: accepted.length,
    recoveryMs,
    lost,
    stuck,
    duplicated,
    doubled,
    reordered: lanes.flatMap(reorderedIn),
    disagreeing: disagreementsAmong([...groups.values()]),
    stale: lanes.flatMap(staleIn),
    overlapping: overlaps.map(([{ id, group }, other]) => ({ ids: [id, other.id], group, allowed: false })),
    phantom: [...phantom.values()],
    ...contentFindings(history, messages),
  }
}

const FATEFUL = new Set<MessageEntry['type']>(['received', 'started', 'effect', 'dead-lettered', 'letter-read'])

function disagreementsAmong(groups: readonly Group[]): Finding[] {
  return groups.flatMap(({ contract, lanes, ownOrder = false }, index) =>
    groups.slice(0, index).flatMap((other) =>
      [...lanes].flatMap(([key, lane]) => {
        const reference = other.contract === contract ? other.lanes.get(key) : undefined
        const findings = reference === undefined ? [] : disagreeingIn(lane, reference)
        return findings.map((finding) => ({ ...finding, allowed: finding.allowed || ownOrder }))
      }),
    ),
  )
}

/** At most one finding of each kind for a message. */
function contentFindings(
  history: readonly Entry[],
  messages: ReadonlyMap<string, Message>,
): Pick<Findings, 'corrupted' | 'regenerated' | 'leaked'> {
  const corrupted = new Map<string, Finding>()
  const regenerated = new Map<string, Finding>()
  const leaked = new Map<string, Finding>()
  const values = new Map<string, Set<string>>()
  for (const entry of history) {
    if (!('id' in entry)) continue
    const { type, id, digest, generated } = entry
    if (type === 'leaked') leaked.set(id, violation(entry))
    const message = messages.get(id)
    if (message === undefined) continue
    if (digest !== undefined && !message.digests.has(digest)) corrupted.set(id, violation(entry))
    if (generated === undefined) continue
    // Each call of `send` generates a value, so a resend can bring a second one.
    const { size } = obtain(values, id, () => new Set<string>()).add(generated)
    if (size > Math.max(1, message.calls.length)) regenerated.set(id, violation({ id }))
  }
  return { corrupted: [...corrupted.values()], regenerated: [...regenerated.values()], leaked: [...leaked.values()] }
}

function violation({ id, group }: Pick<MessageEntry, 'id' | 'group'>): Finding {
  return { ids: [id], group, allowed: false }
}

function obtain<Key, Value>(map: Map<Key, Value>, key: Key, create: () => Value): Value {
  const value = map.get(key) ?? create()
  map.set(key, value)
  return value
}
