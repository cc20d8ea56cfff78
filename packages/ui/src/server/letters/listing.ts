import type { DeadLetter } from '@waybill/core'
import type { LetterQueue } from '@waybill/operator'
import { randomUUID } from 'node:crypto'
import type { LetterRow, LetterRows, ListingView, ReadRequest, Selection } from '../../protocol.js'
import { ErrorGroups, type Group } from './error-groups.js'
import { digestOf, entryOf, SelectedLetters, type Entry } from './selection.js'

/** A listing remembers about 200 bytes of each letter that matches, and of as many others that have a key. */
export const MAX_MATCHES = 500_000

const MIB = 1024 * 1024

/** How many rows a group keeps while all rows together take less than so many bytes. */
const ROW_LIMITS = [
  { rows: 200, bytes: 2 * MIB },
  { rows: 5, bytes: 4 * MIB },
] as const

/** For the letters that are kept whole. The first is kept whatever its size. */
const MAX_LETTER_BYTES = 8 * MIB
const LETTER_OVERHEAD_BYTES = 1024

/** What one read of a subscription's dead letters has found, in bounded memory. */
export class Listing {
  /** Changes with the content, so that nobody confirms the count of an earlier state. */
  id: string = randomUUID()
  scanned = 0
  matched = 0
  /** How many of its letters have been redriven or purged. */
  private changed = 0
  ending: ListingView['ending'] = 'complete'
  readonly groups = new ErrorGroups()
  private readonly at = new Date()
  private entries: Entry[] = []
  private readonly letters = new Map<string, DeadLetter>()
  private readonly used = { rowBytes: 0, letterBytes: 0 }

  constructor(
    readonly queue: LetterQueue,
    readonly request: ReadRequest,
  ) {}

  /** How many letters it remembers. */
  get size(): number {
    return this.entries.length
  }

  /** Adds a letter that matches. `rowOf` is called only if the listing keeps a row for it. */
  async add(letter: DeadLetter, rowOf: () => Promise<LetterRow>): Promise<void> {
    const group = this.groups.add(letter)
    this.entries.push(entryOf(letter, group))
    this.matched++
    if (!this.hasRoomFor(group)) return
    const row = await rowOf()
    group.rows.push(row)
    this.used.rowBytes += 2 * JSON.stringify(row).length
    this.keepWhole(letter)
  }

  addUnmatched(letter: DeadLetter): void {
    if (letter.key !== undefined && this.size - this.matched < MAX_MATCHES)
      this.entries.push(entryOf(letter, undefined))
  }

  view(): ListingView {
    const { id, scanned, matched, changed, ending } = this
    return { id, at: this.at.toISOString(), scanned, matched, changed, ending, groups: this.groups.views() }
  }

  rowsOf(group: string): LetterRows {
    const { page } = this.request
    return { from: page?.group === group ? page.from : 0, rows: this.groups.get(group)?.rows ?? [] }
  }

  /** `undefined` unless it is kept whole. */
  letter(ref: string): DeadLetter | undefined {
    return this.letters.get(ref)
  }

  select({ group, ref }: Omit<Selection, 'listing'>): SelectedLetters {
    const digest = ref === undefined ? undefined : digestOf(ref)
    const isInGroup = (entry: Entry): boolean =>
      entry.group !== undefined && entry.group.id === (group ?? entry.group.id)
    return new SelectedLetters(this.entries, (entry) => isInGroup(entry) && entry.ref === (digest ?? entry.ref))
  }

  /** Forgets letters that have been redriven or purged. */
  remove({ entries, has }: SelectedLetters): void {
    const refs = new Set(entries.map(({ ref }) => ref))
    const isRemoved = (ref: string): boolean => refs.has(digestOf(ref))
    const groups = entries.flatMap(({ group }) => group ?? [])
    this.id = randomUUID()
    this.scanned -= entries.length
    this.matched -= entries.length
    this.changed += entries.length
    this.entries = this.entries.filter((entry) => !has(entry))
    for (const group of groups) group.count--
    for (const group of new Set(groups)) group.rows = group.rows.filter(({ ref }) => !isRemoved(ref))
    for (const ref of this.letters.keys()) if (isRemoved(ref)) this.letters.delete(ref)
  }

  private hasRoomFor({ id, count, rows }: Group): boolean {
    const { page } = this.request
    if (page?.group === id && count <= page.from) return false
    const limits = page === undefined || page.group === id ? ROW_LIMITS : ROW_LIMITS.slice(1)
    // The group that the read was asked for gets its rows even if others have come first.
    const rowBytes = page?.group === id ? 0 : this.used.rowBytes
    return limits.some((limit) => rows.length < limit.rows && rowBytes < limit.bytes)
  }

  private keepWhole(letter: DeadLetter): void {
    const bytes = letter.body.length + 2 * JSON.stringify([letter.headers, letter.error]).length + LETTER_OVERHEAD_BYTES
    if (this.letters.size > 0 && this.used.letterBytes + bytes > MAX_LETTER_BYTES) return
    this.used.letterBytes += bytes
    // A body is often a view of a buffer that holds a whole page of letters.
    this.letters.set(letter.ref, { ...letter, body: new Uint8Array(letter.body) })
  }
}
