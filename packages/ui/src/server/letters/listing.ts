import type { DeadLetter } from '@waybill/core'
import { expiryOf, ResumedKeys, type LetterQueue } from '@waybill/operator'
import { hash, randomUUID } from 'node:crypto'
import type { LetterRow, LetterRows, ListingView, ReadRequest, Selection, SelectionSummary } from '../../protocol.js'
import { ErrorGroups, type Group } from './error-groups.js'

/** A listing remembers about 200 bytes of each letter that matches. */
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

/** What a change needs to know of a letter. Digests stand for the ref and the key, which can be of any length. */
interface Entry {
  readonly ref: string
  readonly key: string | undefined
  readonly group: Group
  readonly expiryMs: number
  readonly parked: number | undefined
  /** Whether an earlier letter of its key did not match. */
  readonly followsUnmatched: boolean
}

/** Exactly the letters that an operator has been shown the count of. */
export interface SelectedLetters {
  readonly summary: SelectionSummary
  /** Returns a test for one pass over the queue. It accepts each letter once, and tells when none is left to find. */
  claim(onLast: () => void): (letter: DeadLetter) => boolean
  /** Takes them out of the listing. */
  remove(): void
}

export const digestOf = (text: string): string => hash('sha256', text, 'binary')

/** What one read of a subscription's dead letters has found, in bounded memory. */
export class Listing {
  /** Changes with the content, so that nobody confirms the count of an earlier state. */
  id: string = randomUUID()
  scanned = 0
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

  get size(): number {
    return this.entries.length
  }

  /** Adds a letter that matches. `rowOf` is called only if the listing keeps a row for it. */
  async add(letter: DeadLetter, followsUnmatched: boolean, rowOf: () => Promise<LetterRow>): Promise<void> {
    const { ref, key, parked } = letter
    const group = this.groups.add(letter)
    const expiryMs = expiryOf(letter)
    this.entries.push({ ref: digestOf(ref), key: key && digestOf(key), group, expiryMs, parked, followsUnmatched })
    if (!this.hasRoomFor(group)) return
    const row = await rowOf()
    group.rows.push(row)
    this.used.rowBytes += 2 * JSON.stringify(row).length
    this.keepWhole(letter)
  }

  view(): ListingView {
    const { id, scanned, ending } = this
    return { id, at: this.at.toISOString(), scanned, matched: this.size, ending, groups: this.groups.views() }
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
    const isSelected = (entry: Entry): boolean =>
      (group === undefined || entry.group.id === group) && (digest === undefined || entry.ref === digest)
    return {
      summary: this.summaryOf(isSelected),
      claim: (onLast) => claiming(this.entries.filter(isSelected), onLast),
      remove: () => this.remove(isSelected),
    }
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

  private summaryOf(isSelected: (entry: Entry) => boolean): SelectionSummary {
    const now = Date.now()
    const counts = { count: 0, expired: 0, overtaking: 0 }
    const resumed = new ResumedKeys()
    const keysLeft = new Set<string | undefined>()
    for (const entry of this.entries) {
      if (!isSelected(entry)) {
        if (entry.key !== undefined) keysLeft.add(entry.key)
        continue
      }
      counts.count++
      if (entry.expiryMs <= now) counts.expired++
      if (entry.followsUnmatched || keysLeft.has(entry.key)) counts.overtaking++
      resumed.add(entry)
    }
    return { ...counts, resumeNotice: resumed.notice }
  }

  private remove(isSelected: (entry: Entry) => boolean): void {
    const removed = this.entries.filter(isSelected)
    const refs = new Set(removed.map(({ ref }) => ref))
    const isRemoved = (ref: string): boolean => refs.has(digestOf(ref))
    this.id = randomUUID()
    this.scanned -= removed.length
    this.entries = this.entries.filter((entry) => !isSelected(entry))
    for (const { group } of removed) group.count--
    for (const group of new Set(removed.map((entry) => entry.group))) {
      group.rows = group.rows.filter(({ ref }) => !isRemoved(ref))
    }
    for (const ref of this.letters.keys()) if (isRemoved(ref)) this.letters.delete(ref)
  }
}

/** Equal letters that the broker has moved itself can share a ref, so each ref is counted. */
function claiming(entries: readonly Entry[], onLast: () => void): (letter: DeadLetter) => boolean {
  const left = new Map<string, number>()
  for (const { ref } of entries) left.set(ref, (left.get(ref) ?? 0) + 1)
  return (letter) => {
    const ref = digestOf(letter.ref)
    const count = left.get(ref)
    if (count === undefined) return false
    if (count > 1) left.set(ref, count - 1)
    else left.delete(ref)
    if (left.size === 0) onLast()
    return true
  }
}
