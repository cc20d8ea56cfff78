import type { DeadLetter } from '@waybill/core'
import { STATUS_CODES } from 'node:http'

/** A word, a number or an identifier such as `acct-17`. Other scripts are left out, since some write no spaces. */
const WORD = /([\p{sc=Latin}\d_]+(?:(?:[.@+-]|,(?=\d{3}))[\p{sc=Latin}\d_]+)*)/u

/** What has a digit or an `@`, is hex or an id such as `cus_QkLmPzXw`, or names a day or a month. */
const VARIABLE =
  /[\d@]|^([a-f]{6,}|[a-z]{2,5}_(?=.*[a-z][A-Z])[A-Za-z]{8,}|Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)$/

const NAMES_CODE = /^(status|statuscode|code|http|errno|sqlstate)$/i
const SHORT_CODE = /^[A-Z\d]{1,6}$/

/** Such as `E11000` or `ORA-00060`. An invoice's number looks the same, but the message then has it too. */
const NAMED_CODE = /^[A-Z]+([_-]?\d{1,5}|[A-Z\d]*(_[A-Z\d]+)+)$/

/** Words and what lies between them. Later parts do not count, since a long error is cut off at any place. */
const MAX_PARTS = 120
const MAX_BODY_BYTES = 64 * 1024

/** An error as parts, and as a signature that is equal for errors which differ only in ids, amounts and times. */
export interface ErrorPattern {
  readonly signature: string
  readonly parts: readonly string[]
}

/** In doubt a word counts as a code, since one cause in two groups does less harm than two causes in one. */
export function patternOf(letter: Pick<DeadLetter, 'error' | 'id' | 'key' | 'correlationId' | 'body'>): ErrorPattern {
  const { error, id, key, correlationId, body } = letter
  const parts = error.replace(/\s+/g, ' ').trim().split(WORD, MAX_PARTS)
  const isInBody = (word: string): boolean =>
    new RegExp(`(?<![\\w-])${word}(?![\\w-])`).test(Buffer.from(body.subarray(0, MAX_BODY_BYTES)).toString('latin1'))
  const varies = (word: string, index: number): boolean => {
    if (word === id || word === key || word === correlationId) return true
    if (!VARIABLE.test(word) || (SHORT_CODE.test(word) && NAMES_CODE.test(parts[index - 2] ?? ''))) return false
    const isCode = NAMED_CODE.test(word) || (/^[45]/.test(word) && word in STATUS_CODES)
    return !isCode || isInBody(word)
  }
  const signature = parts.map((part, index) => (index % 2 === 1 && varies(part, index) ? '\n' : part)).join('')
  // An error without one fixed word tells nothing about its cause but by its whole text.
  return { signature: /\p{L}/u.test(signature) ? signature : parts.join(''), parts }
}

/** The parts of two errors with one signature, with `*` where they differ. */
export function commonParts(a: readonly string[], b: readonly string[]): string[] {
  return a.map((part, index) => (part === b[index] ? part : '*'))
}
