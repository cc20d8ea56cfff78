import type { Entry, MessageEntry } from './history.js'

/** One call of `send` or `publish`. `start` and `end` are indexes in the history. */
interface Call {
  readonly busName: string
  readonly number: number | undefined
  readonly outbox: string | undefined
  readonly transaction: string | undefined
  readonly start: number
  end: number
  outcome: 'open' | 'accepted' | 'rejected' | 'unknown'
}

/** What the senders' side of a history shows about one message. */
export interface MessageSends extends Pick<MessageEntry, 'id' | 'key' | 'contract'> {
  /** The index and the time of its first `sent`. */
  readonly index: number
  readonly sentAt: number
  readonly digests: ReadonlySet<string | undefined>
  /** The calls that stored it or may have. */
  readonly calls: readonly Call[]
  readonly accepted: boolean
  /** Whether the broker may hold more than one copy. */
  readonly repeated: boolean
}

/** The transactions that have ended, by name. */
export type Transactions = ReadonlyMap<string, Pick<Call, 'end' | 'outcome'>>

export function transactionsIn(history: readonly Entry[]): Transactions {
  const transactions = new Map<string, Pick<Call, 'end' | 'outcome'>>()
  for (const [end, entry] of history.entries()) {
    if (entry.type !== 'committed' && entry.type !== 'rolled-back') continue
    if (transactions.has(entry.transaction)) continue
    transactions.set(entry.transaction, { end, outcome: entry.type === 'committed' ? 'accepted' : 'rejected' })
  }
  return transactions
}

/** By id, in the order of their first sends. */
export function messagesIn(history: readonly Entry[], transactions: Transactions): Map<string, MessageSends> {
  const drafts = new Map<
    string,
    Pick<MessageSends, 'id' | 'key' | 'contract' | 'index' | 'sentAt'> & {
      readonly digests: Set<string | undefined>
      readonly calls: Call[]
      transmissions: number
      lastSentAt: number
    }
  >()
  const dedupWindows = new Map<string | undefined, number | undefined>()
  for (const [index, entry] of history.entries()) {
    if (entry.type === 'subscribed') dedupWindows.set(entry.contract, entry.dedupWindowMs)
    if (!('id' in entry)) continue
    const { type, id, key, contract, busName, call: number, outbox, transaction } = entry
    if (type === 'sent' && !drafts.has(id)) {
      drafts.set(id, {
        id,
        key,
        contract,
        index,
        sentAt: entry.at,
        digests: new Set(),
        calls: [],
        transmissions: 0,
        lastSentAt: entry.at,
      })
    }
    const draft = drafts.get(id)
    if (draft === undefined) continue
    if (type === 'sent' || type === 'transmitted') draft.lastSentAt = entry.at
    if (type === 'sent') {
      draft.digests.add(entry.digest)
      draft.calls.push({ busName, number, outbox, transaction, start: index, end: Infinity, outcome: 'open' })
    } else if (type === 'transmitted') draft.transmissions++
    else if (type === 'repaired') draft.digests.add(entry.digest)
    else if (type === 'accepted' || type === 'rejected' || type === 'unknown') {
      const call = draft.calls.find(
        (each) =>
          each.outcome === 'open' &&
          each.busName === busName &&
          each.number === number &&
          each.transaction === transaction,
      )
      if (call !== undefined) Object.assign(call, { end: index, outcome: type })
    }
  }

  const messages = new Map<string, MessageSends>()
  for (const { transmissions, lastSentAt, calls: made, ...draft } of drafts.values()) {
    for (const call of made) {
      if (call.transaction === undefined || call.outcome === 'rejected') continue
      Object.assign(call, transactions.get(call.transaction) ?? { outcome: 'unknown' })
    }
    const calls = made.filter(({ outcome }) => outcome !== 'rejected')
    const accepted = calls.some(({ outcome }) => outcome === 'accepted')
    const deduplicated = lastSentAt - draft.sentAt < (dedupWindows.get(draft.contract) ?? 0)
    const repeated = Math.max(calls.length, transmissions) > 1 && !deduplicated
    messages.set(draft.id, { ...draft, calls, accepted, repeated })
  }
  return messages
}

/** Whether Waybill promises that `first` is stored before any copy of `second`, given that they share a key. */
export function precedes(first: MessageSends, second: MessageSends): boolean {
  return (
    second.calls.length > 0 &&
    second.calls.every((later) => first.calls.some((call) => call.outcome === 'accepted' && isAhead(call, later)))
  )
}

function isAhead(call: Call, later: Call): boolean {
  // A committed row may still wait in its outbox, so only later rows of that outbox are sure to be behind it.
  if (call.outbox !== undefined && call.outbox !== later.outbox) return false
  if (call.end < later.start) return true
  // Calls that overlap keep their order within one transaction, and among the direct sends of one bus.
  const oneSender =
    call.outbox === undefined
      ? later.outbox === undefined && call.busName === later.busName
      : call.transaction !== undefined && call.transaction === later.transaction
  return oneSender && call.start < later.start
}
