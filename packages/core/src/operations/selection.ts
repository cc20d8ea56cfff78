import { z } from 'zod'
import { callback, parseOptions } from '../support/options.js'
import type { DeadLetter } from './dead-letter.js'

/** Which letters `redrive` or `purge` takes, and how it goes. A letter must match all of `ids`, `refs`, `keys` and `where`. */
export interface DeadLetterSelection {
  /** Message ids. Default: any. */
  ids?: readonly string[]
  /** Default: any. */
  refs?: readonly string[]
  /** Keys from the contract's `orderBy`. Default: any. */
  keys?: readonly string[]
  /** Called for each dead letter, and must be synchronous. Default: any. */
  where?: (letter: DeadLetter) => boolean
  /** Ends the work after the present page. The call then resolves with the count so far. Default: none. */
  signal?: AbortSignal
  /** Called after each page of letters, also one that failed half-way. Default: none. */
  onProgress?: (progress: { scanned: number; done: number }) => void
}

/** What `redrive` takes. */
export interface RedriveOptions extends DeadLetterSelection {
  /** Lets a message run though it has expired, and those parked behind it too. Default: it becomes a dead letter again, as `expired`. */
  ignoreExpiry?: boolean
  /**
   * Returns the payload that each selected letter is redriven with, or a promise of it. The contract's schema checks
   * it. The message keeps its id, its key and its headers. Default: the letter's own bytes.
   */
  repair?: (letter: DeadLetter) => unknown
}

const shape = {
  ids: z.array(z.string()).optional(),
  refs: z.array(z.string()).optional(),
  keys: z.array(z.string()).optional(),
  where: callback.optional(),
  signal: z.instanceof(AbortSignal).optional(),
  onProgress: callback.optional(),
}

/** A filter that is `undefined` by mistake must not select every dead letter. */
function isMeant(options: Record<string, unknown>): boolean {
  const filters = ['ids', 'refs', 'keys', 'where'].filter((name) => name in options)
  const given = (name: string): boolean => options[name] !== undefined
  return filters.every(given) && Object.keys(options).some(given)
}

const ADVICE = 'expected ids, refs, keys or where, none of them undefined, or nothing for all'
const SCHEMAS = {
  purge: z.strictObject(shape).refine(isMeant, ADVICE).optional(),
  redrive: z
    .strictObject({ ...shape, ignoreExpiry: z.boolean().optional(), repair: callback.optional() })
    .refine(isMeant, ADVICE)
    .optional(),
}

export function parseSelection(method: keyof typeof SCHEMAS, given: unknown): RedriveOptions {
  return parseOptions<unknown>(SCHEMAS[method], given, 'selection of dead letters') ?? {}
}

export function matcher({ ids, refs, keys, where }: DeadLetterSelection): (letter: DeadLetter) => boolean {
  const wantedIds = ids && new Set(ids)
  const wantedRefs = refs && new Set(refs)
  const wantedKeys = keys && new Set<string | undefined>(keys)
  const asked = (letter: DeadLetter): boolean =>
    // A promise is truthy, so an async function would select every letter.
    where === undefined || parseOptions(z.boolean(), where(letter), 'result of where()')
  return (letter) =>
    (wantedIds?.has(letter.id) ?? true) &&
    (wantedRefs?.has(letter.ref) ?? true) &&
    (wantedKeys?.has(letter.key) ?? true) &&
    asked(letter)
}
