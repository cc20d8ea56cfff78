import { PGlite, type Transaction } from '@electric-sql/pglite'
import { deferred, ignore, unlessAborted } from '@waybill/core/internal'
import { migrationSql } from 'waybill/postgres'
import type { Scheduler } from './scheduler.js'
import type { Services } from './services.js'
import type { SimulatedProcess } from './simulated-process.js'

export interface Queryable {
  query(text: string, values?: unknown[]): Promise<{ rows: unknown[] }>
}

/** A process's client of the database, through which every statement takes simulated time. */
export interface Client extends Queryable {
  transaction<T>(work: (tx: Queryable) => Promise<T>): Promise<T>
  /** Names the transaction, and writes a row in it. When it ends, that row shows whether it committed. */
  track(tx: Queryable): Promise<{ outbox: string; transaction: string }>
}

/** Starting PGlite takes seconds, so all programs share these. */
const instances: PGlite[] = []

/** An instance with Waybill's tables, all empty. */
export async function emptyDatabase(index: number): Promise<PGlite> {
  const pglite = (instances[index] ??= await create())
  const { rows } = await pglite.query<{ name: string }>(
    `select oid::regclass::text as name from pg_class
     where relkind = 'r' and relnamespace = 'waybill'::regnamespace and relname <> 'waybill_migrations'
       and pg_relation_size(oid) > 0`,
  )
  await pglite.exec(`truncate ${['writes', ...rows.map(({ name }) => name)].join()}`)
  return pglite
}

export async function closeDatabases(): Promise<void> {
  await Promise.all(instances.splice(0).map((pglite) => pglite.close()))
}

async function create(): Promise<PGlite> {
  const pglite = await PGlite.create()
  await pglite.exec(`${migrationSql()} create table writes (id text)`)
  return pglite
}

/** One database of one run. It has a single connection, for which processes take turns. */
export class Database {
  private last: Promise<unknown> = Promise.resolve()
  private readonly undecided = new Set<string>()
  private readonly name: string
  private readonly scheduler: Scheduler

  constructor(
    private readonly pglite: PGlite,
    private readonly simulation: Services,
  ) {
    this.name = simulation.nextName('db')
    this.scheduler = simulation.scheduler
  }

  /** When the process dies, its transaction rolls back and none of its statements runs or returns. */
  clientFor(process: SimulatedProcess): Client {
    const roundTrip = async <T>(work: () => Promise<T>): Promise<T> => {
      await process.transit(0)
      try {
        return await work()
      } finally {
        await process.transit(0)
      }
    }
    const inTurn = <T>(work: () => Promise<T>): Promise<T> =>
      roundTrip(() => this.inTurn(() => (process.alive ? work() : Promise.reject(new Error('The process has died')))))
    const inside = (tx: Transaction): Queryable => ({
      query: (text, values) => roundTrip(() => this.scheduler.during(tx.query(text, values))),
    })
    return {
      query: (text, values) => inTurn(() => this.scheduler.during(this.pglite.query(text, values))),
      transaction: (work) => inTurn(() => this.transaction((tx) => unlessAborted(work(inside(tx)), process.ended))),
      track: (tx) => this.track(tx),
    }
  }

  async outboxIsEmpty(): Promise<boolean> {
    const { rows } = await this.inTurn(() => this.read('select from waybill.waybill_outbox limit 1'))
    return rows.length === 0
  }

  /** Resolves when the connection is free. */
  async idle(): Promise<void> {
    await this.last
  }

  private async track(tx: Queryable): ReturnType<Client['track']> {
    const transaction = this.simulation.nextName('tx')
    this.undecided.add(transaction)
    await tx.query('insert into writes values ($1)', [transaction])
    return { outbox: this.name, transaction }
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.last.then(work)
    this.last = result.catch(ignore)
    return result
  }

  private async transaction<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    const begun = deferred()
    const result = this.pglite.transaction((tx) => {
      begun.resolve()
      return work(tx).finally(() => void this.scheduler.during(result.catch(ignore)))
    })
    void this.scheduler.during(begun.promise)
    try {
      return await result
    } finally {
      await this.decide()
    }
  }

  private async decide(): Promise<void> {
    if (this.undecided.size === 0) return
    const { rows } = await this.read('delete from writes returning id')
    const record = this.simulation.history.recorderOf(this.name)
    for (const transaction of this.undecided) {
      record({ type: rows.some(({ id }) => id === transaction) ? 'committed' : 'rolled-back', transaction })
    }
    this.undecided.clear()
  }

  private read(text: string): Promise<{ rows: { id?: string }[] }> {
    return this.scheduler.during(this.pglite.query(text))
  }
}
