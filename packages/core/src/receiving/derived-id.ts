import { createHash } from 'node:crypto'

/**
 * The default id of a send from a handler, in the form of a version 8 UUID. Inboxes and brokers recognise a rerun's
 * sends by it, also across an upgrade, so this rule can never change.
 */
export function derivedId(parts: {
  readonly subscription: string
  readonly causationId: string
  readonly contract: string
  readonly key: string | undefined
  /** How many messages of this contract and key the run has sent before. */
  readonly position: number
}): string {
  const { subscription, causationId, contract, key = null, position } = parts
  const hex = createHash('sha256')
    .update(JSON.stringify([subscription, causationId, contract, key, position]))
    .digest('hex')
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20, 32)}`
}
