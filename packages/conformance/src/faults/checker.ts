import type { Anomalies, Anomaly } from './anomalies.js'
import type { Entry, GroupEntry, MessageEntry } from './history.js'
import { disagreeingIn, reorderedIn, staleIn, type KeyHistory } from './key-order.js'
import { leasesIn } from './leases.js'
import { messagesIn, transactionsIn, type MessageSends } from './messages.js'

/** What became of one message in one group. */
interface Outcome {
  received: boolean
  effects: number
  deadLetterRead: boolean
  /** When it first took effect or became a dead letter. */
  ended?: 'in time' | 'late'
}

interface Group extends Pick<GroupEntry, 'contract' | 'group' | 'delivery' | 'ownOrder'> {
  /** The group must get the messages that are first sent after this index of the history. */
  readonly since: number
  readonly outcomes: Map<MessageSends, Outcome>
  /** By key. */
  readonly keyHistories: Map<string, KeyHistory>
}

/** Finds the anomalies in a history. It has no side effects. */
export function check(history: readonly Entry[]): Anomalies {
  const transactions = transactionsIn(history)
  const messages = messagesIn(history, transactions)
  const { overlaps, heldAt } = leasesIn(history)
  const groups = new Map<string, Group>()
  const groupOf = (entry: Partial<GroupEntry>, since = Infinity): Group =>
    getOrCreate(groups, `${entry.contract}\n${entry.group}`, () => ({
      delivery: 'at-least-once',
      ...entry,
      since,
      outcomes: new Map(),
      keyHistories: new Map(),
    }))
  for (const [index, entry] of history.entries()) if (entry.type === 'subscribed') groupOf(entry, index)
  if (groups.size === 0) for (const { contract } of messages.values()) groupOf({ contract }, -1)

  const duplicated: Anomaly[] = []
  const doubled: Anomaly[] = []
  const phantom = new Map<string, Anomaly>()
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
    if ((type === 'effect' || type === 'dead-letter-read') && !message?.calls.length) phantom.set(id, violation(entry))
    if (message === undefined || !OUTCOME_STEPS.has(type)) continue
    if (type === 'effect' && transaction !== undefined && transactions.get(transaction)?.outcome !== 'accepted')
      continue

    const { group, delivery, outcomes, keyHistories } = groupOf({ contract: message.contract, group: entry.group })
    const outcome = getOrCreate(outcomes, message, (): Outcome => ({
      received: false,
      effects: 0,
      deadLetterRead: false,
    }))
    outcome.received = true
    if (type === 'dead-letter-read') outcome.deadLetterRead = true
    if (type !== 'effect' && type !== 'dead-lettered') continue
    outcome.ended ??= gaveUp ? 'late' : 'in time'
    if (message.key !== undefined) {
      getOrCreate(keyHistories, message.key, () => ({ group, steps: [] })).steps.push({
        message,
        type,
        leaseHeld: heldAt(index),
      })
    }
    if (type !== 'effect') continue
    if (++outcome.effects === 1) recoveryMs = Math.max(recoveryMs, entry.at - Math.max(message.sentAt, disturbedAt))
    else {
      duplicated.push({ ids: [id], group, allowed: true })
      if (delivery === 'effectively-once' || (delivery === 'at-most-once' && !message.repeated)) {
        doubled.push(violation(entry))
      }
    }
  }

  const accepted = [...messages.values()].filter((message) => message.accepted)
  const lost: Anomaly[] = []
  const stuck: Anomaly[] = []
  for (const { contract, group, delivery, since, outcomes } of groups.values()) {
    for (const message of accepted) {
      if (message.contract !== contract || message.index < since) continue
      const { received = false, effects = 0, deadLetterRead = false, ended } = outcomes.get(message) ?? {}
      const ids = [message.id]
      if (effects === 0 && !deadLetterRead) lost.push({ ids, group, allowed: delivery === 'at-most-once' && received })
      else if (ended === 'late') stuck.push({ ids, group, allowed: false })
    }
  }

  const keyHistories = [...groups.values()].flatMap((group) => [...group.keyHistories.values()])
  return {
    accepted: accepted.length,
    recoveryMs,
    lost,
    stuck,
    duplicated,
    doubled,
    reordered: keyHistories.flatMap(reorderedIn),
    disagreeing: disagreementsAmong([...groups.values()]),
    stale: keyHistories.flatMap(staleIn),
    overlapping: overlaps.map(([{ id, group }, other]) => ({ ids: [id, other.id], group, allowed: false })),
    phantom: [...phantom.values()],
    ...contentAnomalies(history, messages),
  }
}

const OUTCOME_STEPS = new Set<MessageEntry['type']>([
  'received',
  'started',
  'effect',
  'dead-lettered',
  'dead-letter-read',
])

function disagreementsAmong(groups: readonly Group[]): Anomaly[] {
  return groups.flatMap(({ contract, keyHistories, ownOrder = false }, index) =>
    groups.slice(0, index).flatMap((other) =>
      [...keyHistories].flatMap(([key, keyHistory]) => {
        const reference = other.contract === contract ? other.keyHistories.get(key) : undefined
        const anomalies = reference === undefined ? [] : disagreeingIn(keyHistory, reference)
        return anomalies.map((anomaly) => ({ ...anomaly, allowed: anomaly.allowed || ownOrder }))
      }),
    ),
  )
}

/** At most one anomaly of each kind for a message. */
function contentAnomalies(
  history: readonly Entry[],
  messages: ReadonlyMap<string, MessageSends>,
): Pick<Anomalies, 'corrupted' | 'regenerated' | 'leaked'> {
  const corrupted = new Map<string, Anomaly>()
  const regenerated = new Map<string, Anomaly>()
  const leaked = new Map<string, Anomaly>()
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
    const { size } = getOrCreate(values, id, () => new Set<string>()).add(generated)
    if (size > Math.max(1, message.calls.length)) regenerated.set(id, violation({ id }))
  }
  return { corrupted: [...corrupted.values()], regenerated: [...regenerated.values()], leaked: [...leaked.values()] }
}

function violation({ id, group }: Pick<MessageEntry, 'id' | 'group'>): Anomaly {
  return { ids: [id], group, allowed: false }
}

function getOrCreate<Key, Value>(map: Map<Key, Value>, key: Key, create: () => Value): Value {
  const value = map.get(key) ?? create()
  map.set(key, value)
  return value
}
