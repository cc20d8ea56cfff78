import type { Entry, HistoryFile, MarkEntry, MessageEntry } from './history.js'

/** Follows a history as it grows, so that a case can wait on it. The verdict is the checker's alone. */
export class Tally {
  private readonly counts = new Map<string, number>()
  private readonly settled = new Set<string>()
  private readonly pending = new Set<string>()
  private readonly marks: (MarkEntry & Entry)[] = []
  private seen = 0

  constructor(private readonly file: HistoryFile) {}

  /** How many entries of a type there are: in all, or of one actor, flavour or message id. */
  count(type: MessageEntry['type'], of = ''): number {
    this.update()
    return this.counts.get(`${type} ${of}`) ?? 0
  }

  /** How many messages are accepted, and neither handled nor dead-lettered. */
  get outstanding(): number {
    this.update()
    return this.pending.size
  }

  get faults(): readonly (MarkEntry & Entry)[] {
    this.update()
    return this.marks.filter(({ type }) => type === 'fault')
  }

  private update(): void {
    const entries = this.file.read()
    for (const entry of entries.slice(this.seen)) {
      if (!('id' in entry)) {
        if ('what' in entry) this.marks.push(entry)
        continue
      }
      const { type, id, key, actor } = entry
      for (const of of ['', actor, id, key === undefined ? 'unordered' : 'ordered']) {
        this.counts.set(`${type} ${of}`, (this.counts.get(`${type} ${of}`) ?? 0) + 1)
      }
      if (type === 'accepted' && !this.settled.has(id)) this.pending.add(id)
      if (type === 'effect' || type === 'dead-lettered') {
        this.settled.add(id)
        this.pending.delete(id)
      }
    }
    this.seen = entries.length
  }
}
