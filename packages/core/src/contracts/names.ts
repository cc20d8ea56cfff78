import { createHash, randomBytes } from 'node:crypto'

/** Leaves an adapter 16 characters of suffix within the shortest limit, SQS's 80. */
const MAX_LENGTH = 64
const HASH_LENGTH = 12
const MAX_SLUG_LENGTH = MAX_LENGTH - HASH_LENGTH - 1
const HASHED = new RegExp(`^(.+)_[0-9a-f]{${HASH_LENGTH}}$`)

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

/** Whether a name has the form of a channel's or a subscription's, with no suffix of an adapter's. */
export function isResourceName(name: string): boolean {
  return HASHED.test(name)
}

/** What the names of an event's groups start with. Another event's can start with the same. */
export function groupNamePrefix(channelName: string): string {
  return `${withoutHash(channelName) ?? channelName}_`.slice(0, MAX_SLUG_LENGTH)
}

/** True for the name of each group of this event. Another contract's names can look the same. */
export function mayBeGroupName(name: string, channelName: string): boolean {
  const [readable, prefix] = [withoutHash(name), groupNamePrefix(channelName)]
  // A group's own slug has no `_`.
  return readable !== undefined && readable.startsWith(prefix) && !readable.includes('_', prefix.length)
}

/**
 * True for the name of each broadcast, or with `channelName` of each one of that event. A group that is named by 12 hex
 * digits looks the same, so only the broker can tell for certain.
 */
export function mayBeBroadcastName(name: string, channelName?: string): boolean {
  // The instance's id has the form of a hash.
  const readable = withoutHash(withoutHash(name) ?? '')
  return readable !== undefined && (channelName?.startsWith(readable) ?? true)
}

function withoutHash(name: string): string | undefined {
  return HASHED.exec(name)?.[1]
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
