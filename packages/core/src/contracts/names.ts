import { createHash, randomBytes } from 'node:crypto'

/** Leaves an adapter 16 characters of suffix within the shortest limit, SQS's 80. */
const MAX_LENGTH = 64
const HASH_LENGTH = 12

export interface NameParts {
  readonly namespace: string | undefined
  readonly kind: string
  readonly contract: string
  readonly group?: string | undefined
}

/**
 * The stem of every broker resource: a readable slug, then a hash of the exact parts. The slug uses only characters
 * that all brokers allow and tell apart; the hash keeps `a.b`, `a_b`, `A-b` and over-long names distinct.
 *
 * Users' messages are stored under these names, so this rule can never change.
 */
export function resourceName(parts: NameParts): string {
  return nameWithin(MAX_LENGTH, parts)
}

/** Tells one process's copy of an event from all others. */
export function newInstanceId(): string {
  return randomBytes(HASH_LENGTH / 2).toString('hex')
}

/** The name of one process's copy of an event, and the prefix that all such names of that event share. */
export function broadcastName(
  namespace: string | undefined,
  contract: string,
  instance: string = newInstanceId(),
): { prefix: string; name: string } {
  const prefix = `${nameWithin(MAX_LENGTH - HASH_LENGTH - 1, { namespace, kind: 'broadcast', contract })}_`
  return { prefix, name: prefix + instance }
}

function nameWithin(maxLength: number, { namespace, kind, contract, group }: NameParts): string {
  const hash = createHash('sha256')
    .update(JSON.stringify([namespace ?? null, kind, contract, group ?? null]))
    .digest('hex')
  const readable = [namespace, contract, group].flatMap((part) => (part === undefined ? [] : slug(part))).join('_')
  return `${readable.slice(0, maxLength - HASH_LENGTH - 1)}_${hash.slice(0, HASH_LENGTH)}`
}

function slug(part: string): string {
  const words = part.match(/[A-Za-z0-9]+/g) ?? ['x']
  return words.join('-').toLowerCase()
}
