import type { DeadLetter } from '@waybill/core'

/** A word, a number or an identifier such as `acct-17` or `ada@example.com`, without a full stop after it. */
const WORD = /([\p{L}\p{N}_]+(?:[.@+-][\p{L}\p{N}_]+)*)/u

/** After these words a number is a code, and errors with different codes have different causes. */
const BEFORE_CODE = /^(status|statuscode|code|http|errno|sqlstate|answered|responded|returned|with)$/i
const CODE = /^[A-Z\d]{3,6}$/

/** Words and what lies between them. Later parts do not count, since a long error is cut off at any place. */
const MAX_PARTS = 120

/** An error as parts, and as a signature that is equal for errors which differ only in ids, amounts and times. */
export interface ErrorPattern {
  readonly signature: string
  readonly parts: readonly string[]
}

type Identifiers = Pick<DeadLetter, 'id' | 'key' | 'correlationId'>

export function patternOf(error: string, { id, key, correlationId }: Identifiers): ErrorPattern {
  const parts = error.replace(/\s+/g, ' ').trim().split(WORD, MAX_PARTS)
  const varies = (part: string, index: number): boolean => {
    if (part === id || part === key || part === correlationId) return true
    if (CODE.test(part) && BEFORE_CODE.test(parts[index - 2] ?? '')) return false
    return /[\d@]/.test(part) || /^[a-f]{6,}$/.test(part)
  }
  const signature = parts.map((part, index) => (index % 2 === 1 && varies(part, index) ? '\n' : part)).join('')
  return { signature, parts }
}

/** The parts of two errors with one signature, with `*` where they differ. */
export function commonParts(a: readonly string[], b: readonly string[]): string[] {
  return a.map((part, index) => (part === b[index] ? part : '*'))
}
