import { z } from 'zod'
import { transportSchema } from '../routing/brokers.js'
import { WaybillError } from '../support/errors.js'
import { parseOptions } from '../support/options.js'
import type { Cap, Capabilities, Transport } from '../transport/spi/transport.js'

/** Options of `migrating`. */
export interface MigratingOptions {
  /** The broker in use now. */
  from: Transport
  /** The broker to move to. */
  to: Transport
  /** When senders switch to `to`. Every service must have the same time before it comes. Default: they do not switch. */
  cutAt?: Date | undefined
  /**
   * The most by which any process's clock can be wrong, from 10 to 10,000. Ordered sends pause for three times as long.
   * Default: 1,000.
   */
  maxClockErrorMs?: number | undefined
}

const broker = transportSchema.refine(
  ({ migration }) => migration === undefined,
  'expected one broker: finish one migration before the next',
)

const migratingOptions = z
  .strictObject({
    from: broker,
    to: broker,
    cutAt: z.date('expected a valid Date').min(new Date(0)).max(new Date('9999')).optional(),
    maxClockErrorMs: z.int().min(10).max(10_000).default(1000),
  })
  .refine(({ from, to }) => from.address !== to.address, 'from and to are the same broker')

/**
 * Moves contracts from one broker to another while they are in use, with each key in order. The result stands wherever
 * `createBus` takes a transport. Handlers get messages from both brokers, and sends switch at `cutAt`.
 */
export function migrating(options: MigratingOptions): Transport {
  const { from, to, cutAt, maxClockErrorMs } = parseOptions(migratingOptions, options, 'options for migrating()')
  const longer = (name: keyof Transport['timing']): number => Math.max(from.timing[name], to.timing[name])
  return {
    name: `${from.name} to ${to.name}`,
    address: `${from.address} to ${to.address}`,
    capabilities: commonCapabilities(from.capabilities, to.capabilities),
    timing: {
      connectTimeoutMs: longer('connectTimeoutMs'),
      requestTimeoutMs: longer('requestTimeoutMs'),
      sendTimeoutMs: longer('sendTimeoutMs'),
      leaseMs: longer('leaseMs'),
    },
    batch: to.batch,
    migration: { from, to, cutAt: cutAt?.getTime(), maxClockErrorMs },
    ...(from.harness && { harness: from.harness }),
    connect: () =>
      Promise.reject(new WaybillError('UNSUPPORTED', 'migrating() is two brokers. Use its from or its to here.')),
  }
}

/** There is no `dedup`, since neither broker knows the ids that the other has seen. */
function commonCapabilities(a: Capabilities, b: Capabilities): Capabilities {
  const caps = (kind: 'command' | 'event'): Cap[] => a.caps?.[kind].filter((cap) => b.caps?.[kind].includes(cap)) ?? []
  return {
    maxBodyBytes: {
      command: Math.min(a.maxBodyBytes.command, b.maxBodyBytes.command),
      event: Math.min(a.maxBodyBytes.event, b.maxBodyBytes.event),
    },
    bodyCharset: a.bodyCharset === 'bmp' ? 'bmp' : b.bodyCharset,
    maxLeaseMs: Math.min(a.maxLeaseMs, b.maxLeaseMs),
    maxRetentionMs: Math.min(a.maxRetentionMs, b.maxRetentionMs),
    partitioned: a.partitioned && b.partitioned,
    stuckKeyBlocks: a.stuckKeyBlocks === 'partition' ? 'partition' : b.stuckKeyBlocks,
    shortestDeferMs: Math.max(a.shortestDeferMs, b.shortestDeferMs),
    replay: a.replay === true && b.replay === true,
    broadcast: a.broadcast === true && b.broadcast === true,
    caps: { command: caps('command'), event: caps('event') },
  }
}
