import { MAIN_GROUP } from './config.js'
import type { Entry, GroupEntry, HistoryFile, MarkEntry, MessageEntry } from './history.js'

/** Counts the entries of a history as it grows, so that a case can wait for them. Only the checker gives verdicts. */
export class HistoryCounts {
  private readonly counts = new Map<string, number>()
  private readonly groups: GroupEntry[] = []
  /** The members of `settled` and `pending` are a group and a message id. */
  private readonly settled = new Set<string>()
  private readonly pending = new Set<string>()
  /** By transaction: the sends and effects that wait for its end. */
  private readonly uncommitted = new Map<string, MessageEntry[]>()
  private readonly marks: (MarkEntry & Entry)[] = []
  private seen = 0

  constructor(private readonly file: HistoryFile) {}

  /** How many entries of a type the main group has: in all, or for one bus, contract or message id. */
  of(type: MessageEntry['type'], subject = ''): number {
    this.update()
    return this.counts.get(`${type} ${subject}`) ?? 0
  }

  /** How many messages are accepted, and neither handled nor dead-lettered, summed over the groups. */
  get outstanding(): number {
    this.update()
    return this.pending.size
  }

  /** The transactions whose end has not been recorded. */
  get openTransactions(): string[] {
    this.update()
    return [...this.uncommitted.keys()]
  }

  get faults(): readonly (MarkEntry & Entry)[] {
    this.update()
    return this.marks.filter(({ type }) => type === 'fault')
  }

  private update(): void {
    const entries = this.file.read()
    for (const entry of entries.slice(this.seen)) {
      if ('what' in entry) this.marks.push(entry)
      else if ('id' in entry) this.add(entry)
      else if (entry.type === 'subscribed') this.groups.push(entry)
      else {
        if (entry.type === 'committed')
          for (const each of this.uncommitted.get(entry.transaction) ?? []) this.apply(each)
        this.uncommitted.delete(entry.transaction)
      }
    }
    this.seen = entries.length
  }

  private add(entry: MessageEntry & Entry): void {
    const { type, id, busName, contract, group = MAIN_GROUP, transaction } = entry
    for (const subject of group === MAIN_GROUP ? ['', busName, id, contract] : []) {
      this.counts.set(`${type} ${subject}`, (this.counts.get(`${type} ${subject}`) ?? 0) + 1)
    }
    if (transaction === undefined) this.apply(entry)
    else if (type === 'sent' || type === 'effect') {
      const waiting = this.uncommitted.get(transaction) ?? []
      this.uncommitted.set(transaction, [...waiting, type === 'sent' ? { ...entry, type: 'accepted' } : entry])
    }
  }

  private apply({ type, id, contract, group }: MessageEntry): void {
    if (type === 'effect' || type === 'dead-lettered') {
      this.settled.add(`${group} ${id}`)
      this.pending.delete(`${group} ${id}`)
    }
    if (type !== 'accepted') return
    for (const each of this.groups) {
      if (each.contract === contract && !this.settled.has(`${each.group} ${id}`))
        this.pending.add(`${each.group} ${id}`)
    }
  }
}
