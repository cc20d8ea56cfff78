import { duration } from '@waybill/core/storage'
import { parseOptions } from '@waybill/core/internal'
import { z } from 'zod'

/** Options of `postgresStore`. */
export interface PostgresStoreOptions {
  /** The schema that holds Waybill's tables: lower-case letters, digits and `_`. Default: `waybill`. */
  schema?: string
  /** Whether `start()` creates and upgrades the tables. If not, it only checks them. Default: the bus's `provision`. */
  migrate?: boolean
  /** Whether this bus sends the outbox's rows to the broker. At least one bus of the namespace on each broker must. Default: true. */
  relay?: boolean
  /** How often the relay looks for new rows, while they keep coming or a transaction with this bus's sends is open. Default: 25. */
  pollMs?: number
  /** How often it looks otherwise, and so how long another process's first row may wait. Default: 500, or `pollMs` if that is given. */
  idlePollMs?: number
  /** The least time for which the inbox recognises an id. It is longer where the channel needs that. Default: 30 days. */
  inboxRetentionMs?: number
  /** How long a pool may take to give a connection or to answer one of Waybill's own statements. Default: 10,000. */
  timeoutMs?: number
}

/** A hundred years mean "for ever", and still give a valid date. */
export const LONGEST_RETENTION_MS = 100 * 365 * 86_400_000

/** Narrow enough that a name between double quotes can stand in SQL. */
export const schemaName = z
  .string()
  .regex(/^[a-z_][a-z0-9_]{0,62}$/, 'expected up to 63 lower-case letters, digits and "_"')
  .default('waybill')

const schema = z.strictObject({
  schema: schemaName,
  migrate: z.boolean().optional(),
  relay: z.boolean().default(true),
  pollMs: duration.optional(),
  idlePollMs: duration.optional(),
  inboxRetentionMs: z
    .int()
    .min(1)
    .max(LONGEST_RETENTION_MS)
    .default(30 * 86_400_000),
  timeoutMs: duration.default(10_000),
})

export type Settings = z.output<typeof schema> & { readonly pollMs: number; readonly idlePollMs: number }

export function parseSettings(options: PostgresStoreOptions): Settings {
  const given = parseOptions(schema, options, 'options for postgresStore()')
  return { ...given, pollMs: given.pollMs ?? 25, idlePollMs: given.idlePollMs ?? given.pollMs ?? 500 }
}
