import type { Store, StoreContext, StoreSession, Transaction } from '@waybill/core/storage'
import { deferred, ignore, lifetime, WaybillError } from '@waybill/core/transport'
import type { Database, Driver, Embedded, Pool } from './database.js'
import { embeddedDriver } from './embedded-driver.js'
import { Inbox } from './inbox.js'
import { isMigrated, migrate } from './migrations.js'
import { parseSettings, type PostgresStoreOptions, type Settings } from './options.js'
import { Origins } from './origins.js'
import { outboxAdmin } from './outbox-admin.js'
import { OutboxMonitor } from './outbox-monitor.js'
import { OutboxWriter } from './outbox-writer.js'
import { Outbox } from './outbox.js'
import { poolDriver } from './pool-driver.js'
import { Relay } from './relay.js'
import { deleteExpiredIds } from './retention.js'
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
  const origins = new Origins(driver, schema, context)
  const outbox = new Outbox(driver, schema, namespace, origins)
  const writer = new OutboxWriter(schema, namespace, origins)
  const monitor = new OutboxMonitor(driver, outbox, origins, settings, context)
  const relay = new Relay(outbox, origins, monitor, settings.pollMs, context)
  const haveWritten = new WeakSet<Transaction>()
  const inbox = new Inbox(database, driver, settings, context, (tx) => {
    if (haveWritten.has(tx)) relay.wake()
  })
  const background = lifetime(context.signal)
  /** A row needs the tables and an origin. */
  const writable = deferred()
  writable.promise.catch(ignore)
  let routines: Promise<void>[] = []
  const prepare = (): Promise<void> => migrate(driver, schema, mayMigrate, context)

  return {
    inbox,
    outbox: outboxAdmin(driver, outbox, origins, { schema, namespace }),
    async tables() {
      if (await isMigrated(driver, schema)) return 'current'
      return mayMigrate ? 'outdated' : 'blocked'
    },
    async migrate() {
      await prepare()
      await origins.identify()
    },
    stats: () => readStats(driver, schema, namespace),
    prepare,
    keepIds: (subscription, ms) => inbox.keepIds(subscription, ms),
    async start() {
      // A bus with only an outbox starts though the broker fails, and the relay tries again.
      if (!(await origins.identify().catch(() => false))) await origins.guess()
      writable.resolve()
      await monitor.check()
      const { signal } = background
      if (!signal.aborted) routines = [deleteExpiredIds(driver, settings, context, signal), monitor.watch(signal)]
    },
    startRelay() {
      if (settings.relay && !background.signal.aborted) relay.start()
    },
    beginSend(tx) {
      haveWritten.add(tx)
      const send = writer.begin(tx)
      return { write: (...row) => writable.promise.then(() => send.write(...row)), end: () => send.end() }
    },
    async stop() {
      background.abort()
      writable.reject(new Error('the bus did not start'))
      await Promise.all([relay.stop(), ...routines])
    },
  }
}
