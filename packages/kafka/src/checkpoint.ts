import { MAX_COMMIT_METADATA_LENGTH } from './limits.js'

/**
 * What a commit says about a partition: the first unfinished offset, and in its metadata what is finished beyond it.
 *
 *     waybill1;at=1200;runs=BFCgB;owners=1
 *
 * `at` repeats the offset, so that the metadata are void once a tool has moved it. `runs` holds lengths from there on,
 * unfinished and finished in turn. A length is written five bits to a character, lowest first, and a character from the
 * upper half of the alphabet says that more follow. `owners` is left out when it is 0. Readers skip fields that they do
 * not know.
 */
export interface Checkpoint {
  readonly offset: number
  /** Rising offsets beyond `offset`, in pairs: where a finished range starts, and the offset after it. */
  readonly finished: readonly number[]
  /** How many owners have delivered records at this offset, and not left cleanly. Kafka counts no deliveries. */
  readonly owners?: number
}

/** Where a group stands in a partition for which it has no commit. */
export const UNREAD: Checkpoint = { offset: 0, finished: [] }

const FORMAT = 'waybill1'
const ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_'
const BASE = 32

/** The rest is for the other fields, present and future. */
const MAX_RUNS_LENGTH = MAX_COMMIT_METADATA_LENGTH - 256

/** Leaves out ranges that do not fit, so that those would only be handled again. */
export function encodeCheckpoint({ offset, finished, owners = 0 }: Checkpoint): string {
  let runs = ''
  for (let index = 0; index < finished.length; index += 2) {
    const [from, to] = [finished[index] as number, finished[index + 1] as number]
    const pair = encodeLength(from - (finished[index - 1] ?? offset)) + encodeLength(to - from)
    if (runs.length + pair.length > MAX_RUNS_LENGTH) break
    runs += pair
  }
  return `${FORMAT};at=${offset};runs=${runs}${owners > 0 ? `;owners=${owners}` : ''}`
}

/** Metadata that are someone else's or damaged count as none. */
export function decodeCheckpoint(offset: number, metadata: string | null): Checkpoint {
  const [format, ...fields] = metadata?.split(';') ?? []
  const runs = fields.find((field) => field.startsWith('runs='))?.slice('runs='.length) ?? ''
  const valid = format === FORMAT && fields.includes(`at=${offset}`)
  const finished = (valid ? decodeRuns(offset, runs) : undefined) ?? []
  const owners = Number(fields.find((field) => /^owners=\d{1,9}$/.test(field))?.slice('owners='.length))
  return valid && owners > 0 ? { offset, finished, owners } : { offset, finished }
}

/** Makes all from `target` on unfinished again, and nothing finished that was not. */
export function rewound({ offset, finished }: Checkpoint, target: number): Checkpoint {
  const edges = finished.filter((edge) => edge < target)
  return { offset: Math.min(offset, target), finished: edges.length % 2 === 0 ? edges : [...edges, target] }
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

/** Whether any `ranges` finished ranges, or fewer, within `span` offsets are sure to fit. */
export function surelyFits(ranges: number, span: number): boolean {
  if (span <= MAX_RUNS_LENGTH) return true
  // A length n takes at most 1 + log32(n) characters, and the sum of those is largest when all lengths are equal.
  const lengths = Math.min(2 * ranges, span)
  return lengths === 0 || lengths * (1 + Math.log2(span / lengths) / Math.log2(BASE)) <= MAX_RUNS_LENGTH
}

function encodeLength(length: number): string {
  if (length < BASE) return ALPHABET.charAt(length)
  return ALPHABET.charAt(BASE + (length % BASE)) + encodeLength(Math.floor(length / BASE))
}

function decodeRuns(offset: number, runs: string): number[] | undefined {
  const edges: number[] = []
  let length = 0
  let scale = 1
  for (const character of runs) {
    const digit = ALPHABET.indexOf(character)
    if (digit < 0) return undefined
    length += (digit % BASE) * scale
    scale *= BASE
    if (digit >= BASE) continue
    const edge = (edges.at(-1) ?? offset) + length
    if (length === 0 || !Number.isSafeInteger(edge)) return undefined
    edges.push(edge)
    length = 0
    scale = 1
  }
  return scale === 1 && edges.length % 2 === 0 ? edges : undefined
}
