import type { Store, StoreContext, StoreSession, Transaction } from '@waybill/core/storage'
import { deferred, ignore, lifetime, WaybillError } from '@waybill/core/transport'
import type { Database, Driver, Embedded, Pool } from './database.js'
import { embeddedDriver } from './embedded-driver.js'
import { Inbox } from './inbox.js'
import { isMigrated, migrate } from './migrations.js'
import { parseSettings, type PostgresStoreOptions, type Settings } from './options.js'
import { Outbox } from './outbox.js'
import { poolDriver } from './pool-driver.js'
import { Relay } from './relay.js'
import { sweepInbox } from './retention.js'
import { readStats } from './stats.js'

/** The inbox and outbox, in the database that handlers write to. `ctx.tx.query` is that database's own `query`. */
export function postgresStore<D extends Database>(
  database: D,
  options: PostgresStoreOptions = {},
): Store<Pick<D, 'query'> & Transaction> {
  const settings = parseSettings(options)
  if (!isPool(database) && !isEmbedded(database)) {
    throw new WaybillError('INVALID_OPTIONS', 'postgresStore() takes a pg Pool (not a Client) or a PGlite database.')
  }
  const store: Store = { kind: 'store', open: (context) => open(database, settings, context) }
  return store as Store<Pick<D, 'query'> & Transaction>
}

function isPool(database: unknown): database is Pool {
  const { connect, options } = (database ?? {}) as Partial<Pool>
  return typeof connect === 'function' && options !== undefined
}

function isEmbedded(database: unknown): database is Embedded {
  const { transaction, query } = (database ?? {}) as Partial<Embedded>
  return typeof transaction === 'function' && typeof query === 'function'
}

function tracked(driver: Driver, track: NonNullable<StoreContext['track']>): Driver {
  return {
    ...driver,
    query<Row>(text: string, values?: unknown[]) {
      const rows = driver.query<Row>(text, values)
      track(rows, 'a statement of the Postgres store')
      return rows
    },
  }
}

function open(database: Database, settings: Settings, context: StoreContext): StoreSession<Transaction> {
  const plain = isPool(database) ? poolDriver(database, settings.timeoutMs, context) : embeddedDriver(database)
  const driver = context.track === undefined ? plain : tracked(plain, context.track)
  const { schema } = settings
  const namespace = context.namespace ?? ''
  const mayMigrate = settings.migrate ?? context.provision
  const prepare = (): Promise<void> => migrate(driver, schema, mayMigrate, context.signal)
  const outbox = new Outbox(driver, schema, namespace)
  const relay = new Relay(outbox, settings.pollMs, context)
  const background = lifetime(context.signal)
  const migrated = deferred()
  migrated.promise.catch(ignore)
  const haveWritten = new WeakSet<Transaction>()
  let sweeping: Promise<void> | undefined

  return {
    inbox: new Inbox(database, driver, settings, context, (tx) => {
      if (haveWritten.has(tx)) relay.wake()
    }),
    async tables() {
      if (await isMigrated(driver, schema)) return 'current'
      return mayMigrate ? 'outdated' : 'blocked'
    },
    migrate: prepare,
    stats: () => readStats(driver, schema, namespace),
    async start() {
      prepare().then(migrated.resolve, migrated.reject)
      await migrated.promise
      if (background.signal.aborted) return
      sweeping = sweepInbox(driver, settings, context, background.signal)
      if (settings.relay) relay.start()
    },
    async write(tx, channel, message) {
      await migrated.promise
      haveWritten.add(tx)
      await outbox.write(tx, channel, message)
    },
    async stop() {
      background.abort()
      await Promise.all([relay.stop(), sweeping])
    },
  }
}
