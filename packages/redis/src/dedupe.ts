import { duration, type Dedupe } from '@waybill/core/storage'
import { parseOptions } from '@waybill/core/internal'
import { z } from 'zod'
import { commandRunner, type RedisClient } from './client.js'
import { RedisIdempotencyStore } from './idempotency.js'

/** Options of `redisDedupe`. */
export interface RedisDedupeOptions {
  /** For how long after its handler succeeded an id is skipped. */
  ttlMs: number
  /** How long the claim of a worker that died holds up its message. A living worker renews it. Default: 10,000. */
  leaseMs?: number
  /** What every key begins with. Default: `waybill:`. */
  prefix?: string
  /** How long Redis may take to answer before it counts as down. Default: 2,000. */
  timeoutMs?: number
}

const schema = z.strictObject({
  ttlMs: z.int().min(1),
  leaseMs: duration.min(100).default(10_000),
  prefix: z.string().default('waybill:'),
  timeoutMs: duration.default(2000),
})

const clientSchema = z.custom(
  (client) =>
    typeof client === 'object' && client !== null && 'on' in client && ('call' in client || 'sendCommand' in client),
  'expected an ioredis, iovalkey or redis client',
)

/** Skips ids that were handled lately, on Redis or Valkey. A crash after a handler's effect, before its id is marked as done, still repeats the effect. */
export function redisDedupe(client: RedisClient, options: RedisDedupeOptions): Dedupe {
  parseOptions(clientSchema, client, 'client for redisDedupe()')
  const settings = parseOptions(schema, options, 'options for redisDedupe()')
  return {
    kind: 'dedupe',
    open: (context) => new RedisIdempotencyStore(commandRunner(client, settings.timeoutMs, context), settings, context),
  }
}
