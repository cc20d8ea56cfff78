import type { BatchFingerprint } from '../../client/index.js'
import { MAX_COMMIT_METADATA_LENGTH } from '../../limits.js'
import { dropOneFingerprint } from './fingerprints.js'

/**
 * What a commit says about a partition: the first unfinished offset, and in its metadata what is finished beyond it.
 *
 *     waybill1;at=1200;runs=BFCgB;owners=1;read=wlBoBxq3mvuC
 *
 * `at` repeats the offset, so that the metadata are void once a tool has moved it. `runs` holds lengths from there on,
 * unfinished and finished in turn. A length is written five bits to a character, lowest first, and a character from the
 * upper half of the alphabet says that more follow. `owners` is left out when it is 0. `read` holds three such numbers for
 * each fingerprint: its distance from the one before, its length and its hash. Readers skip fields that they do not know.
 */
export interface Checkpoint {
  readonly offset: number
  /** Rising offsets beyond `offset`, in pairs: where a finished range starts, and the offset after it. */
  readonly finished: readonly number[]
  /**
   * How many owners have delivered records at this offset and not left cleanly. It stands in for the delivery count
   * that Kafka lacks.
   */
  readonly owners?: number
  /**
   * Fingerprints of batches that were read, oldest first. They show whether the log is still the one that these offsets
   * belong to.
   */
  readonly fingerprints?: readonly BatchFingerprint[]
}

/** The checkpoint of a partition in which the group has committed nothing. */
export const UNREAD: Checkpoint = { offset: 0, finished: [] }

const FORMAT = 'waybill1'
const ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_'
const BASE = 32

/** Leaves 256 characters for the other fields, present and future. */
const MAX_RUNS_LENGTH = MAX_COMMIT_METADATA_LENGTH - 256
const MAX_FINGERPRINTS_LENGTH = 190

/** Leaves out the finished ranges that do not fit. Their records would be handled again, and not lost. */
export function encodeCheckpoint({ offset, finished, owners = 0, fingerprints = [] }: Checkpoint): string {
  let runs = ''
  for (let index = 0; index < finished.length; index += 2) {
    const [from, to] = [finished[index] as number, finished[index + 1] as number]
    const pair = encodeLength(from - (finished[index - 1] ?? offset)) + encodeLength(to - from)
    if (runs.length + pair.length > MAX_RUNS_LENGTH) break
    runs += pair
  }
  const read = fingerprints.length > 0 ? `;read=${encodeFingerprints(fingerprints)}` : ''
  return `${FORMAT};at=${offset};runs=${runs}${owners > 0 ? `;owners=${owners}` : ''}${read}`
}

/** Ignores metadata that are corrupt, or from another client. */
export function decodeCheckpoint(offset: number, metadata: string | null): Checkpoint {
  if (offset === 0 && !metadata) return UNREAD
  const [format, ...fields] = metadata?.split(';') ?? []
  if (format !== FORMAT || !fields.includes(`at=${offset}`)) return { offset, finished: [] }
  const numbersOf = (name: string): number[] =>
    decodeLengths(fields.find((field) => field.startsWith(name))?.slice(name.length) ?? '')
  const finished = decodeRuns(offset, numbersOf('runs='))
  const owners = Number(fields.find((field) => /^owners=\d{1,9}$/.test(field))?.slice('owners='.length))
  const fingerprints = decodeFingerprints(numbersOf('read='))
  return { offset, finished, ...(owners > 0 && { owners }), ...(fingerprints.length > 0 && { fingerprints }) }
}

/** The offset after the last finished one. */
export function furthestOf({ offset, finished }: Checkpoint): number {
  return finished.at(-1) ?? offset
}

/**
 * Makes every offset from `target` on unfinished, and finishes none. The log is unchanged, so the fingerprints stay.
 */
export function rewound({ offset, finished, fingerprints = [] }: Checkpoint, target: number): Checkpoint {
  const edges = finished.filter((edge) => edge < target)
  return {
    offset: Math.min(offset, target),
    finished: edges.length % 2 === 0 ? edges : [...edges, target],
    fingerprints,
  }
}

/** How many offsets from `from` to before `to` are unfinished, and the first of them, which is `to` if there is none. */
export function unfinishedIn(
  { offset, finished }: Checkpoint,
  from: number,
  to: number,
): { count: number; first: number } {
  const edges = [offset, ...finished, Infinity].map((edge) => Math.min(Math.max(edge, from), to))
  const unfinished = { count: 0, first: to }
  for (let index = 0; index < edges.length; index += 2) {
    const [begin, end] = [edges[index] as number, edges[index + 1] as number]
    if (end > begin) unfinished.first = Math.min(unfinished.first, begin)
    unfinished.count += end - begin
  }
  return unfinished
}

/** Whether a commit's metadata can hold this many finished ranges, however they lie within `span` offsets. */
export function rangesFit(ranges: number, span: number): boolean {
  if (span <= MAX_RUNS_LENGTH) return true
  // A length n takes at most 1 + log32(n) characters, and the sum of those is largest when all lengths are equal.
  const lengths = Math.min(2 * ranges, span)
  return lengths === 0 || lengths * (1 + Math.log2(span / lengths) / Math.log2(BASE)) <= MAX_RUNS_LENGTH
}

function encodeLength(length: number): string {
  if (length < BASE) return ALPHABET.charAt(length)
  return ALPHABET.charAt(BASE + (length % BASE)) + encodeLength(Math.floor(length / BASE))
}

/** Empty if the text is corrupt. */
function decodeLengths(text: string): number[] {
  const lengths: number[] = []
  let length = 0
  let scale = 1
  for (const character of text) {
    const digit = ALPHABET.indexOf(character)
    if (digit < 0) return []
    length += (digit % BASE) * scale
    scale *= BASE
    if (digit >= BASE) continue
    lengths.push(length)
    length = 0
    scale = 1
  }
  return scale === 1 ? lengths : []
}

function decodeRuns(offset: number, lengths: readonly number[]): number[] {
  let edge = offset
  const edges = lengths.map((length) => (edge += length))
  return Number.isSafeInteger(edge) && edges.length % 2 === 0 && !lengths.includes(0) ? edges : []
}

function encodeFingerprints(fingerprints: readonly BatchFingerprint[]): string {
  let text = ''
  for (const [index, { first, next, hash }] of fingerprints.entries()) {
    text += encodeLength(first - (fingerprints[index - 1]?.next ?? 0)) + encodeLength(next - first) + encodeLength(hash)
  }
  if (text.length <= MAX_FINGERPRINTS_LENGTH) return text
  const fewer = [...fingerprints]
  dropOneFingerprint(fewer)
  return encodeFingerprints(fewer)
}

function decodeFingerprints(numbers: readonly number[]): BatchFingerprint[] {
  const fingerprints: BatchFingerprint[] = []
  for (let index = 0; index < numbers.length; index += 3) {
    const [distance = 0, length = 0, hash = -1] = numbers.slice(index, index + 3)
    const reached = fingerprints.at(-1)?.next ?? 0
    const next = reached + distance + length
    if (hash !== hash >>> 0 || next === reached || !Number.isSafeInteger(next)) return []
    fingerprints.push({ first: next - length, next, hash })
  }
  return fingerprints
}
