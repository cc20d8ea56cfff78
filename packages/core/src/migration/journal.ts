import { migrationRecordsOf, type Subscription } from '../contracts/channel.js'
import type { Session } from '../routing/link.js'
import { ignore } from '../support/async.js'
import type { Clock } from '../support/clock.js'
import { journalEntry, subjectOf, type JournalEntry } from './journal-entries.js'
import { scanRecords, writeRecord } from './records.js'

/** An entry this old belongs to a migration that is long over. */
const KEEP_MS = 90 * 86_400_000

type NewEntry<Entry = JournalEntry> = Entry extends unknown ? Omit<Entry, 'at'> : never

/** What the processes of a namespace have announced on one broker. No key's order rests on it. */
export class Journal {
  private readonly storage: Subscription
  private reading: Promise<JournalEntry[]> | undefined
  private writtenAt = 0
  /** The refs of entries that a later one has replaced, for the next read to delete. */
  private replaced = new Set<string>()

  constructor(
    private readonly session: () => Session,
    namespace: string | undefined,
    private readonly clock: Clock,
  ) {
    this.storage = migrationRecordsOf(namespace).journal
  }

  async write(entry: NewEntry): Promise<void> {
    const at = (this.writtenAt = Math.max(this.writtenAt + 1, this.clock.now()))
    await writeRecord(this.session(), this.storage, { ...entry, at }, at)
  }

  /**
   * The latest entry on each subject. Calls that overlap share one scan. On some brokers a scan misses the entries that
   * another process's scan holds, so a caller must be safe when an entry is absent.
   */
  read(): Promise<JournalEntry[]> {
    return (this.reading ??= this.scan().finally(() => (this.reading = undefined)))
  }

  /** Deletes the entries that later ones have replaced. Never rejects. */
  async compact(): Promise<void> {
    await this.read().catch(ignore)
    if (this.replaced.size > 0) await this.read().catch(ignore)
  }

  private async scan(): Promise<JournalEntry[]> {
    const latest = new Map<string, { entry: JournalEntry; ref: string }>()
    const replaced = new Set<string>()
    await scanRecords(this.session(), this.storage, journalEntry, (entry, { failure: { ref } }) => {
      if (this.replaced.has(ref) || this.clock.now() - entry.at > KEEP_MS) return 'remove'
      const subject = subjectOf(entry)
      const known = latest.get(subject)
      if (known === undefined || known.entry.at < entry.at) latest.set(subject, { entry, ref })
      if (known !== undefined && known.entry.at !== entry.at) replaced.add(known.entry.at < entry.at ? known.ref : ref)
      return 'keep'
    })
    this.replaced = replaced
    return [...latest.values()].map(({ entry }) => entry)
  }
}
