import type { Contract } from '@waybill/core'
import type { HandlerInfo } from '@waybill/core/operating'
import {
  existingOn,
  isChannel,
  keepsCopies,
  keepsDeadLetters,
  type Channel,
  type Transport,
} from '@waybill/core/internal'
import { dedupWindowOf } from '../dedup-window.js'

/** A channel's `x-waybill` on one broker of its transport. */
export function channelGuarantees(
  contract: Contract,
  channel: Channel,
  transport: Transport,
  broker: Transport,
): object {
  const { migration } = transport
  const { kind, durability, retentionMs, expiresInMs, maxMessages, maxBytes } = contract
  const existing = existingOn(channel, broker.name)
  return {
    kind,
    durability,
    ordered: channel.ordered,
    partitions: broker.facts?.partitions(channel),
    retentionMs: channel.transient ? undefined : retentionMs,
    expiresInMs,
    maxMessages,
    maxBytes,
    maxBodyBytes: transport.capabilities.maxBodyBytes[kind],
    // On someone else's resource, the window is its owner's choice.
    dedupWindowMs: existing ? undefined : dedupWindowOf(channel, broker),
    typeHeader: isChannel(contract) ? contract.typeHeader : undefined,
    query: channel.query,
    existing: existing && { kind: existing.kind, name: existing.name },
    migration: migration && {
      side: broker === migration.to ? 'to' : 'from',
      cutAt: migration.cutAt === undefined ? undefined : new Date(migration.cutAt),
    },
  }
}

/** A receiving operation's `x-waybill`. */
export function handlerGuarantees(handler: HandlerInfo): object {
  const { contract, subscription, delivery, dedupe, timeoutMs, retry, batch, onDeadLetter, maxParked, onUnknownType } =
    handler
  const holdsUnknown = onUnknownType === 'hold' && keepsCopies(subscription)
  return {
    delivery,
    group: subscription.group,
    broadcast: subscription.broadcast !== undefined,
    dedupe: dedupe !== undefined,
    timeoutMs,
    attempts: retry.attempts,
    deadLetters: keepsDeadLetters(subscription),
    batch: batch && { size: batch.size, maxWaitMs: batch.maxWaitMs },
    ...(onDeadLetter === 'park-key' && { onDeadLetter, maxParked }),
    ...(isChannel(contract) && {
      onUnknownType,
      unknownTypeHoldMs: holdsUnknown ? handler.unknownTypeHoldMs : undefined,
    }),
  }
}
