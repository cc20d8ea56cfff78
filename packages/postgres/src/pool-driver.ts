import { hasCode, TimeLimit, type StorageContext } from '@waybill/core/storage'
import { ignore, unlessAborted } from '@waybill/core/internal'
import {
  RolledBack,
  sqlStateOf,
  TimedOut,
  unavailable,
  type Driver,
  type Pool,
  type PoolClient,
  type Query,
} from './database.js'

/** One for the relay, and one for whatever else the application, or a handler itself, asks of the pool. */
const SPARE_CONNECTIONS = 2
const PG_DEFAULT_MAX = 10

/**
 * The pools that have an `error` listener. `pg` emits a broken connection as an event, and an unheard one ends the
 * process.
 */
const listenedTo = new WeakSet<Pool>()

/** Whether a connection's default isolation is above read committed. */
const isStrict = new WeakMap<PoolClient, boolean>()
const ASK_IS_STRICT = `select current_setting('default_transaction_isolation') not like 'read %' as strict`
const BEGIN_READ_COMMITTED = 'begin isolation level read committed'

/** What Postgres ends a session with after `idle_in_transaction_session_timeout` and `transaction_timeout`. */
const TRANSACTION_TIMEOUTS = ['25P03', '25P04']

export function poolDriver(pool: Pool, timeoutMs: number, context: StorageContext): Driver {
  if (!listenedTo.has(pool)) pool.on('error', ignore)
  listenedTo.add(pool)

  const limit = new TimeLimit(timeoutMs, context)
  const bounded = <T>(work: Promise<T>): Promise<T> =>
    limit.bound(work).catch((cause: unknown) => {
      throw unavailable(cause)
    })

  const queryOn =
    (client: PoolClient): Query =>
    async <Row>(text: string, values?: unknown[]) =>
      (await bounded(client.query(text, values))).rows as Row[]

  /** The connection goes back to the pool only if `work` calls `keep`. Otherwise its state is unknown. */
  async function borrow<T>(work: (client: PoolClient, keep: () => void) => Promise<T>): Promise<T> {
    if (context.signal.aborted) throw unavailable('the bus has stopped')
    const connecting = pool.connect()
    const client = await bounded(connecting).catch((error: unknown) => {
      connecting.then((late) => late.release(false), ignore)
      throw error
    })
    let destroy = true
    let ending: unknown
    const recordError = (error: unknown): void => void (ending ??= error)
    client.on('error', recordError)
    try {
      return await work(client, () => (destroy = false))
    } catch (error) {
      throw TRANSACTION_TIMEOUTS.includes(sqlStateOf(ending) ?? '') ? new TimedOut(ending) : error
    } finally {
      client.release(destroy)
      client.off('error', recordError)
    }
  }

  /** A commit without an answer may have happened. Only the next try can tell, by whether it finds the message's id. */
  async function commit(client: PoolClient): Promise<void> {
    const { command } = await limit.bound(client.query('commit')).catch((error: unknown) => {
      throw sqlStateOf(error) === undefined ? unavailable(error) : error
    })
    if (command !== 'COMMIT') throw new RolledBack()
  }

  const size = pool.options.max ?? PG_DEFAULT_MAX
  return {
    capacity: Math.max(1, size - SPARE_CONNECTIONS),
    hasSpare: size > 1,
    remote: true,
    query: <Row>(text: string, values?: unknown[]) =>
      borrow(async (client, keep) => {
        const query = queryOn(client)
        const strict = isStrict.get(client) ?? (await query<{ strict: boolean }>(ASK_IS_STRICT))[0]?.strict === true
        isStrict.set(client, strict)
        // At a higher isolation, the store's statements would fail each other and the application's transactions.
        if (strict) await query(BEGIN_READ_COMMITTED)
        const rows = await query<Row>(text, values)
        if (strict) await query('commit')
        keep()
        return rows
      }),
    transaction: ({ signal, opening, readCommitted = false }, work) =>
      borrow(async (client, keep) => {
        const query = queryOn(client)
        const begin = readCommitted ? BEGIN_READ_COMMITTED : 'begin'
        // For several statements, pg gives a list of results.
        const results = [await bounded(client.query(`${begin}; ${opening}`))].flat()
        const opened = results[1]?.rows ?? []
        try {
          const result = await unlessAborted(work({ query, raw: client.forHandler ?? client, opened }), signal)
          await commit(client)
          keep()
          return result
        } catch (error) {
          // Close the connection without a rollback, since a rollback would queue behind a statement that is still
          // running.
          if (signal.aborted || hasCode(error, 'STORE_UNAVAILABLE')) throw error
          // If the rollback fails too, the fault is the connection's and not the handler's.
          await query('rollback')
          keep()
          throw error
        }
      }),
  }
}
