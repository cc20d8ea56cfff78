import type { Contract } from '../../contracts/contract.js'
import type { Parsed } from '../../contracts/json.js'
import { misconvertedIn, NO_LONG_NUMBERS, roundedIn } from '../../contracts/numbers.js'
import { validate, type Validated } from '../../contracts/validate.js'
import { CodecUnavailableError, hasCode } from '../../support/errors.js'
import type { Awaitable } from '../../support/sequencer.js'
import { messageOf, truncate } from '../../support/text.js'
import type { DeadLetterReason } from '../../transport/spi/message.js'
import { readBody, type Content } from './read-body.js'

/** Why no handler can take a message. */
export interface Defect {
  readonly reason: DeadLetterReason
  readonly error: string
}

/** The codec cannot work for now, so nothing is known of the message. */
export interface Unavailable {
  readonly unavailable: unknown
}

/** `input` is what the schema refused. */
export type Decoded = { readonly payload: unknown } | (Defect & { readonly input?: unknown }) | Unavailable

/** What bounds the decoding of a body. */
export interface DecodeLimits {
  readonly maxBytes: number
  /** Rejects when the wait for an asynchronous codec is over. */
  bound<T>(work: Promise<T>): Promise<T>
  /** The same for an asynchronous schema. Default: the caller limits the whole wait. */
  boundSchema?<T>(work: Promise<T>): Promise<T>
}

const MAX_NUMBER_SHOWN = 64

/**
 * Turns a body into a payload. Each run decodes anew, so that a handler that changes its payload does not affect a
 * retry. Never throws or rejects.
 */
export function decode(
  contract: Pick<Contract, 'name' | 'schema' | 'codec'>,
  content: Content,
  limits: DecodeLimits,
  quoting?: ReadonlySet<string>,
): Awaitable<Decoded> {
  const decoding = { contract, content, limits, quoting }
  let parsed: Awaitable<Parsed>
  try {
    parsed = readBody(contract, content, limits.maxBytes, quoting)
  } catch (error) {
    return unreadable(contract, content, error)
  }
  return parsed instanceof Promise ? checkWhenRead(decoding, parsed) : check(decoding, parsed)
}

/** The arguments of one call of `decode`. */
interface Decoding {
  readonly contract: Pick<Contract, 'name' | 'schema' | 'codec'>
  readonly content: Content
  readonly limits: DecodeLimits
  readonly quoting: ReadonlySet<string> | undefined
}

function checkWhenRead(decoding: Decoding, parsed: Promise<Parsed>): Promise<Decoded> {
  const { contract, content, limits } = decoding
  const reading = parsed.then(
    (late) => () => check(decoding, late),
    (error: unknown) => () => unreadable(contract, content, error),
  )
  return limits.bound(reading).then(
    (next) => next(),
    (cause: unknown) => ({
      unavailable: new CodecUnavailableError(`The codec of "${contract.name}" gave no answer in time.`, { cause }),
    }),
  )
}

function check(decoding: Decoding, parsed: Parsed): Awaitable<Decoded> {
  const checked = validate(decoding.contract, parsed.json)
  return checked instanceof Promise
    ? interpretWhenChecked(decoding, parsed, checked)
    : interpret(decoding, parsed, checked)
}

function interpretWhenChecked(decoding: Decoding, parsed: Parsed, checked: Promise<Validated>): Promise<Decoded> {
  return (decoding.limits.boundSchema?.(checked) ?? checked).then(
    (late) => interpret(decoding, parsed, late),
    (error: unknown) => ({
      reason: 'invalid-payload',
      error: `the schema gave ${messageOf(error)}`,
      input: parsed.json,
    }),
  )
}

function interpret(
  { contract, content, limits, quoting }: Decoding,
  { json, numbers }: Parsed,
  checked: Validated,
): Awaitable<Decoded> {
  if (!checked.valid && content.tombstone) {
    return { reason: 'malformed-body', error: 'the message has no body, and the schema does not accept null' }
  }
  if (!checked.valid) {
    return { reason: 'invalid-payload', error: checked.problem + adviceOn(numbers.quoted[0]), input: json }
  }
  if (numbers === NO_LONG_NUMBERS) return { payload: checked.value }
  const misconverted = quoting === undefined ? misconvertedIn(checked.value, json, numbers) : []
  if (misconverted.length > 0) return decode(contract, content, limits, new Set(misconverted))
  const rounded = roundedIn(checked.value, json, numbers)
  if (rounded === undefined) return { payload: checked.value }
  return { reason: 'invalid-payload', error: `the schema rounds a number${adviceOn(rounded)}`, input: json }
}

function unreadable({ codec }: Pick<Contract, 'codec'>, content: Content, error: unknown): Defect | Unavailable {
  if (hasCode(error, 'CODEC_UNAVAILABLE')) return { unavailable: error }
  const { contentType, contentEncoding } = content
  const facts = [
    contentType !== undefined && contentType !== codec?.contentType ? `content type is ${contentType}` : [],
    contentEncoding === undefined ? [] : `content encoding is ${contentEncoding}`,
  ].flat()
  return {
    reason: 'malformed-body',
    error: messageOf(error) + (facts.length > 0 ? ` (its ${facts.join(', and its ')})` : ''),
  }
}

function adviceOn(number: string | undefined): string {
  if (number === undefined) return ''
  const shown = truncate(number, MAX_NUMBER_SHOWN)
  return `. A JavaScript number cannot hold ${shown}, so the schema gets it as a string. Take it with z.coerce.string() or z.coerce.bigint()`
}
