import { unlessAborted } from '@waybill/core/internal'
import { RolledBack, unavailable, type Driver, type Embedded, type Query, type Queryable } from './database.js'

/** PGlite has one connection, in this process. A wait for it is a queue and never an outage, so it has no time limit. */
export function embeddedDriver(database: Embedded): Driver {
  return {
    capacity: 1,
    hasSpare: false,
    remote: false,
    query: queryOn(database),
    transaction: ({ signal, opening }, work) =>
      database.transaction(async (tx) => {
        const query = queryOn(tx)
        const opened = await query(opening)
        const result = await unlessAborted(work({ query, raw: tx, opened }), signal)
        // Some PGlite versions do not report that a commit rolled back. Any statement fails in a failed transaction, so
        // run one.
        await tx.query('select').catch(() => Promise.reject(new RolledBack()))
        return result
      }),
  }
}

function queryOn(database: Queryable): Query {
  return async <Row>(text: string, values?: unknown[]) => {
    try {
      return (await database.query(text, values)).rows as Row[]
    } catch (cause) {
      throw unavailable(cause)
    }
  }
}
