import { createHash } from 'node:crypto'
import { isUint8Array } from 'node:util/types'
import type { SendCall } from '../../sending/types.js'

/**
 * The default ids of one run's sends, in the form of version 8 UUIDs. An id follows from what its call was given, so a
 * rerun that skips or reorders calls never gives one message the id of another. Inboxes and brokers recognise a rerun's
 * sends by these ids, so a change of the rule repeats follow-ups during a deploy.
 */
export class DerivedIds {
  private readonly callCounts = new Map<string, number>()

  /** `source` is that of a handled message whose id is unique only within its source. */
  constructor(private readonly handled: { subscription: string; id: string; source: string | undefined }) {}

  next({ contract, payload, options }: SendCall): string {
    const { subscription, id, source = null } = this.handled
    const { headers = {}, delayMs = 0, expiresInMs = null, correlationId = null } = options
    const call = digest([subscription, source, id, contract, payload, headers, delayMs, expiresInMs, correlationId])
    const count = this.callCounts.get(call) ?? 0
    this.callCounts.set(call, count + 1)
    const hex = digest([call, count])
    return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20, 32)}`
  }
}

function digest(parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts, withSortedKeys)).digest('hex')
}

/** Concurrent branches can fill one object in a different order in each run. */
function withSortedKeys(this: Record<string, unknown>, key: string, value: unknown): unknown {
  // A codec's payload can hold values that JSON would refuse or confuse. A Buffer's `toJSON` has run by now.
  const given = this[key]
  if (isUint8Array(given)) return { $bytes: Buffer.from(given).toString('base64') }
  if (typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)))
    return { $number: String(value) }
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
}
