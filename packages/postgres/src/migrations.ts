import type { StorageContext } from '@waybill/core/storage'
import { parseOptions, retry, WaybillError, within } from '@waybill/core/internal'
import { z } from 'zod'
import { sqlStateOf, unavailable, type Driver, type Query } from './database.js'
import { schemaName } from './options.js'
import { MIGRATIONS } from './tables.js'

const LATEST = MIGRATIONS.length

const LONGEST_WAIT_MS = 600_000
const FIRST_LOCK_WAIT_MS = 1000
/** A lock was not to be had in time, or its wait was part of a deadlock. */
const LOCK_FAILURES = ['55P03', '40P01']

/** A process that freezes in a migration holds its lock for ten minutes at the most. */
const LIMIT_MIGRATION = `select set_config(name, '${LONGEST_WAIT_MS}', true)
  from unnest(array['statement_timeout', 'idle_in_transaction_session_timeout']) name where current_setting(name) = '0'`

/** Options of `migrationSql`. */
export interface MigrationSqlOptions {
  /** As for `postgresStore`. Default: `waybill`. */
  schema?: string
  /** The version that the database has now. Default: 0, which is none. */
  from?: number
}

const sqlOptions = z.strictObject({ schema: schemaName, from: z.int().min(0).max(LATEST).default(0) })

/** The SQL that brings Waybill's tables up to date, for your own migration tool to run in one transaction. */
export function migrationSql(options: MigrationSqlOptions = {}): string {
  const { schema, from } = parseOptions(sqlOptions, options, 'options for migrationSql()')
  const statements = [...(from === 0 ? [createSchema(schema)] : []), ...statementsAfter(from, schema)]
  return statements.map((statement) => `${statement};\n`).join('\n')
}

/** Safe when many processes start at once. With current tables it only reads, so it needs no right to create. */
export async function migrate(
  driver: Driver,
  schema: string,
  allowed: boolean,
  context: StorageContext,
): Promise<void> {
  const found = await versionOf(driver.query, schema)
  if (found >= LATEST) return
  if (!allowed) {
    throw new WaybillError(
      'STORE_NOT_MIGRATED',
      `The schema "${schema}" has version ${found} of Waybill's tables, and this release needs ${LATEST}. ` +
        `Apply migrationSql({ schema: '${schema}', from: ${found} }), or set migrate: true. ` +
        `Unless migrate is false, "waybill topology apply" does it too.`,
    )
  }
  // Every user of a table queues behind a migration that waits for its lock. So the lock timeout is short at first, and
  // grows only if the transactions of running processes outlast it.
  let lockWaitMs = FIRST_LOCK_WAIT_MS / 2
  await retry(() => applyMissing(driver, schema, (lockWaitMs *= 2), context), {
    ...context,
    when: (error) =>
      LOCK_FAILURES.includes(sqlStateOf((error as Error).cause) ?? '') && 2 * lockWaitMs <= LONGEST_WAIT_MS,
    backoff() {
      context.logger.warn({ schema }, "The migration of Waybill's tables waits for transactions that use them")
      return lockWaitMs
    },
  })
}

async function applyMissing(
  driver: Driver,
  schema: string,
  lockWaitMs: number,
  context: StorageContext,
): Promise<void> {
  const opening = driver.remote ? LIMIT_MIGRATION : 'select'
  await driver.transaction({ signal: context.signal, opening, readCommitted: true }, async ({ query, raw }) => {
    const slowQuery = (text: string, values?: unknown[]): Promise<unknown> =>
      within(raw.query(text, values), LONGEST_WAIT_MS, context).catch((cause: unknown) => {
        throw unavailable(cause)
      })
    await slowQuery('select pg_advisory_xact_lock(hashtextextended($1, 0))', [`waybill migration ${schema}`])
    await query(`set local lock_timeout = ${lockWaitMs}`)
    const version = await versionOf(query, schema)
    // Even with "if not exists", Postgres asks for the right to create schemas.
    const schemas = await query('select from pg_namespace where nspname = $1', [schema])
    if (schemas.length === 0) await query(createSchema(schema))
    for (const statement of statementsAfter(version, schema)) await slowQuery(statement)
  })
}

export async function isMigrated(driver: Driver, schema: string): Promise<boolean> {
  return (await versionOf(driver.query, schema)) >= LATEST
}

function createSchema(schema: string): string {
  return `create schema if not exists "${schema}"`
}

function statementsAfter(version: number, schema: string): string[] {
  return MIGRATIONS.flatMap((statements, index) =>
    index < version
      ? []
      : [...statements(`"${schema}"`), `insert into "${schema}".waybill_migrations (version) values (${index + 1})`],
  )
}

async function versionOf(query: Query, schema: string): Promise<number> {
  const tables = await query(`select from pg_tables where schemaname = $1 and tablename = 'waybill_migrations'`, [
    schema,
  ])
  if (tables.length === 0) return 0
  const [row] = await query<{ version: number | null }>(
    `select max(version) as version from "${schema}".waybill_migrations`,
  )
  return row?.version ?? 0
}
