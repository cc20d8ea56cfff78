import { parseOptions, WaybillError } from '@waybill/core/transport'
import { z } from 'zod'
import type { Driver, Query } from './database.js'
import { schemaName } from './options.js'

/**
 * The statements of each version, from 1. A released version never changes. A new one must keep the release before it
 * working, since both run side by side in a rolling deploy.
 */
const MIGRATIONS: readonly ((schema: string) => string[])[] = [
  (schema) => [
    `create table ${schema}.waybill_migrations (
  version integer primary key,
  applied_at timestamptz not null default now()
)`,
    // An id may hold NUL, which text cannot.
    `create table ${schema}.waybill_inbox (
  namespace text not null,
  subscription text not null,
  message_id bytea not null,
  expires_at timestamptz not null,
  primary key (namespace, subscription, message_id)
)`,
    `create index waybill_inbox_expiry on ${schema}.waybill_inbox (expires_at)`,
    // A function keeps its plan, as a prepared statement would, and also works behind transaction-mode pooling.
    // The limits end a transaction whose process froze or vanished, unless the database has limits of its own.
    // This call has begun before its statement_timeout is set, so lock_timeout is what bounds its own insert.
    // The lock makes a second copy step back at once. The insert alone would have it wait, holding a connection.
    `create function ${schema}.waybill_claim(
  in_namespace bytea, in_subscription bytea, in_id bytea, retention_ms bigint, limit_ms integer
) returns text language plpgsql as $$
declare
  setting text;
begin
  foreach setting in array array['statement_timeout', 'lock_timeout', 'idle_in_transaction_session_timeout'] loop
    if current_setting(setting) = '0' then
      setting := set_config(setting, limit_ms::text, true);
    end if;
  end loop;
  if not pg_try_advisory_xact_lock(hashtextextended('${schema}' || encode(in_subscription || in_id, 'hex'), 0)) then
    return 'busy';
  end if;
  insert into ${schema}.waybill_inbox (namespace, subscription, message_id, expires_at)
  values (convert_from(in_namespace, 'UTF8'), convert_from(in_subscription, 'UTF8'), in_id,
          now() + retention_ms * interval '1 millisecond')
  on conflict do nothing;
  return case when found then 'done' else 'duplicate' end;
end
$$`,
    // With a cached sequence, a later transaction could get an earlier position. jsonb would refuse an escaped NUL.
    `create table ${schema}.waybill_outbox (
  position bigint generated always as identity (cache 1) primary key,
  namespace text not null,
  channel text not null,
  contract text not null,
  envelope text not null,
  body bytea not null,
  created_at timestamptz not null default now(),
  set_aside_at timestamptz,
  error text
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000)`,
    `create index waybill_outbox_waiting on ${schema}.waybill_outbox (namespace, channel, position) where set_aside_at is null`,
    // A lease only spares duplicate sends, so it need not survive a crash.
    `create unlogged table ${schema}.waybill_relay_leases (
  channel text primary key,
  holder uuid not null,
  expires_at timestamptz not null
)`,
  ],
]

const LATEST = MIGRATIONS.length

/** A process that freezes in a migration holds its lock for ten minutes at the most. */
const LIMIT_MIGRATION = `select set_config(name, '600000', true)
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
export async function migrate(driver: Driver, schema: string, allowed: boolean, signal: AbortSignal): Promise<void> {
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
  const opening = driver.remote ? LIMIT_MIGRATION : 'select'
  await driver.transaction({ signal, opening, readCommitted: true }, async ({ query }) => {
    await query('select pg_advisory_xact_lock(hashtextextended($1, 0))', [`waybill migration ${schema}`])
    const version = await versionOf(query, schema)
    // Even with "if not exists", Postgres asks for the right to create schemas.
    const schemas = await query('select from pg_namespace where nspname = $1', [schema])
    if (schemas.length === 0) await query(createSchema(schema))
    for (const statement of statementsAfter(version, schema)) await query(statement)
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
