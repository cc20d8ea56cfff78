import type { OutboxAdmin, OutboxBroker, Store, StoreContext, StoreSession, Transaction } from '@waybill/core/storage'
import { rootOf } from '@waybill/core/storage'
import { deferred, ignore, lifetime, WaybillError } from '@waybill/core/internal'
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
import { parkedKeys } from './parked-keys.js'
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
    throw new WaybillError(
      'INVALID_OPTIONS',
      "postgresStore() takes a pg Pool (not a Client) or a PGlite database. For postgres.js, pass asPool(sql) from 'waybill/postgres-js'.",
    )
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

/** The parts of the outbox that exist once for each broker, since a row goes to the broker that it was written for. */
interface BrokerOutbox {
  readonly origins: Origins
  readonly writer: OutboxWriter
  readonly relay: Relay
  readonly admin: OutboxAdmin
}

function openOutboxes(
  driver: Driver,
  settings: Settings,
  context: StoreContext,
): { outboxes: BrokerOutbox[]; monitor: OutboxMonitor } {
  const { schema } = settings
  const namespace = context.namespace ?? ''
  const brokers = context.brokers.map((broker) => new Origins(driver, schema, broker, context))
  const [first] = brokers
  if (first === undefined) throw new Error('A store needs a broker.')
  const rowsFor = (origins: Origins): Outbox => new Outbox(driver, schema, namespace, origins, first)
  const monitor = new OutboxMonitor(driver, rowsFor(first), brokers, settings, context)
  const outboxes = brokers.map((origins) => {
    const outbox = rowsFor(origins)
    const others = brokers.filter((other) => other !== origins)
    return {
      origins,
      writer: new OutboxWriter(schema, namespace, origins),
      relay: new Relay(outbox, origins, others, monitor, settings, context),
      admin: outboxAdmin(driver, outbox, origins, { schema, namespace }),
    }
  })
  return { outboxes, monitor }
}

function open(database: Database, settings: Settings, context: StoreContext): StoreSession<Transaction> {
  const plain = isPool(database) ? poolDriver(database, settings.timeoutMs, context) : embeddedDriver(database)
  const driver = context.track === undefined ? plain : tracked(plain, context.track)
  const { schema } = settings
  const mayMigrate = settings.migrate ?? context.provision
  const { outboxes, monitor } = openOutboxes(driver, settings, context)
  const haveWritten = new WeakSet<Transaction>()
  const inbox = new Inbox(database, driver, settings, context, (tx) => {
    if (haveWritten.has(tx)) for (const { relay } of outboxes) relay.wake()
  })
  const background = lifetime(context.signal)
  /** Resolves once the tables exist and each broker has an origin, both of which a row needs. */
  const writable = deferred()
  writable.promise.catch(ignore)
  let loops: Promise<void>[] = []
  const prepare = (): Promise<void> => migrate(driver, schema, mayMigrate, context)

  function outboxOf(transport: OutboxBroker['transport']): BrokerOutbox {
    const outbox = outboxes.find(({ origins }) => origins.broker.transport === transport)
    if (outbox === undefined) throw new Error(`This store was not opened for ${transport.name}.`)
    return outbox
  }

  return {
    inbox,
    parkedKeys: (subscription) => parkedKeys(driver, schema, context.namespace ?? '', subscription),
    outbox: (transport) => outboxOf(transport).admin,
    async tables() {
      if (await isMigrated(driver, schema)) return 'current'
      return mayMigrate ? 'outdated' : 'blocked'
    },
    async migrate() {
      await prepare()
      for (const { origins } of outboxes) await origins.identify()
    },
    stats: () => readStats(driver, schema, context.namespace ?? ''),
    prepare,
    keepIds: (subscription, ms) => inbox.keepIds(subscription, ms),
    async start() {
      for (const { origins } of outboxes) {
        // A bus with only an outbox starts although its broker is down, and the relay identifies the broker later.
        if (!(await origins.identify().catch(() => false))) await origins.guess()
      }
      writable.resolve()
      await monitor.check()
      const { signal } = background
      if (signal.aborted) return
      loops = [deleteExpiredIds(driver, settings, context, signal), monitor.watch(signal)]
    },
    startRelay() {
      if (settings.relay && !background.signal.aborted) for (const { relay } of outboxes) relay.start()
    },
    beginSend(tx, transport, migrates = false) {
      haveWritten.add(rootOf(tx))
      const send = outboxOf(transport).writer.begin(tx, migrates)
      return {
        async write(...row) {
          await writable.promise
          await send.write(...row)
          for (const { relay } of outboxes) relay.expectCommit()
        },
        end: () => send.end(),
      }
    },
    async stop() {
      background.abort()
      writable.reject(new Error('the bus did not start'))
      await Promise.all([...outboxes.map(({ relay }) => relay.stop()), ...loops])
    },
  }
}
