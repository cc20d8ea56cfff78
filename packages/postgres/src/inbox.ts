import {
  hasCode,
  Semaphore,
  type Claim,
  type IdempotencyStore,
  type StorageContext,
  type Transaction,
} from '@waybill/core/storage'
import { messageOf, WaybillError, within } from '@waybill/core/internal'
import { createHash } from 'node:crypto'
import { RolledBack, sqlStateOf, TimedOut, unavailable, type Database, type Driver } from './database.js'
import { HandlerTransaction } from './handler-transaction.js'
import { LONGEST_RETENTION_MS, type Settings } from './options.js'

type Verdict = 'done' | 'duplicate' | 'busy'

const LONGEST_LIMIT_MS = 2 ** 31 - 1
const MAX_PLAIN_ID_BYTES = 255
const SERIALIZATION_FAILURE = '40001'

/** All buses on one pool share its connections, and so its limit on open handler transactions. */
const slotsByDatabase = new WeakMap<Database, Semaphore>()

/** A foreign producer's id can be longer than an index entry may be. No UTF-8 holds the byte that marks a hash. */
function storedId(id: string): Buffer {
  const bytes = Buffer.from(id)
  if (bytes.length <= MAX_PLAIN_ID_BYTES) return bytes
  return Buffer.concat([Buffer.of(0xff), createHash('sha256').update(bytes).digest()])
}

/** A statement that shares a round trip can have no parameters. In hex, no value can be taken for SQL. */
function bytesLiteral(bytes: Buffer): string {
  return `decode('${bytes.toString('hex')}', 'hex')`
}

/** Records a message's id in the same transaction as its handler's writes. */
export class Inbox implements IdempotencyStore<Transaction> {
  readonly name = 'Postgres'
  private readonly slots: Semaphore
  private readonly keepMsBySubscription = new Map<string, number>()
  /** The error of the last ping that failed. */
  private outage: unknown

  constructor(
    database: Database,
    private readonly driver: Driver,
    private readonly settings: Settings,
    private readonly context: StorageContext,
    private readonly committed: (tx: Transaction) => void,
  ) {
    this.slots = slotsByDatabase.get(database) ?? new Semaphore(driver.capacity)
    slotsByDatabase.set(database, this.slots)
  }

  async once(claim: Claim, work: (tx: Transaction) => Promise<void>): Promise<Verdict> {
    if (!(await this.takeSlot(claim.cancelSignal))) return 'busy'
    try {
      return await this.transact(claim, work)
    } finally {
      this.slots.release()
    }
  }

  /** The retention is stored in a table, since each bus on the schema deletes the expired ids of all buses. */
  async keepIds(subscription: string, ms: number): Promise<void> {
    const keepMs = Math.ceil(Math.min(ms, LONGEST_RETENTION_MS))
    this.keepMsBySubscription.set(subscription, keepMs)
    await this.driver.query(
      `insert into "${this.settings.schema}".waybill_subscriptions values ($1, $2, $3::text::bigint)
       on conflict (namespace, subscription) do update set keep_ms = excluded.keep_ms`,
      [this.context.namespace ?? '', subscription, String(keepMs)],
    )
  }

  async keepForRedrive(subscription: string, id: string): Promise<void> {
    await this.driver.query(
      `insert into "${this.settings.schema}".waybill_dead_letter_ids values ($1, $2, sha256($3)) on conflict do nothing`,
      [this.context.namespace ?? '', subscription, storedId(id)],
    )
  }

  async ping(): Promise<void> {
    try {
      await this.driver.query('select')
    } catch (error) {
      // Without a spare connection, a ping also fails behind a slow handler.
      if (this.driver.hasSpare) this.outage = error
      throw error
    }
  }

  private async takeSlot(cancelSignal: AbortSignal): Promise<boolean> {
    const dropInactive = (): void => this.slots.dropInactive()
    cancelSignal.addEventListener('abort', dropInactive)
    const granted = await this.slots.acquire({
      get active() {
        return !cancelSignal.aborted
      },
    })
    cancelSignal.removeEventListener('abort', dropInactive)
    return granted
  }

  private async transact(claim: Claim, work: (tx: Transaction) => Promise<void>): Promise<Verdict> {
    const outageBefore = this.outage
    let handlerTx: HandlerTransaction | undefined
    try {
      const result = await this.driver.transaction(
        { signal: claim.interrupted, opening: this.claimStatement(claim) },
        async (tx) => {
          const [{ verdict }] = tx.opened as [{ verdict: Verdict }]
          if (verdict !== 'done') return verdict
          handlerTx = new HandlerTransaction(tx.raw, claim.interrupted)
          try {
            await work(handlerTx.tx)
          } finally {
            const unfinished = handlerTx.close()
            if (unfinished !== undefined) await within(unfinished, claim.limitMs, this.context)
          }
          if (handlerTx.violation !== undefined) throw handlerTx.violation
          return verdict
        },
      )
      if (handlerTx !== undefined) this.committed(handlerTx.tx)
      return result
    } catch (error) {
      if (handlerTx === undefined) {
        const failure = hasCode(error, 'STORE_UNAVAILABLE') ? error : unavailable(error)
        // Above read committed, a claim fails like this when its snapshot is just older than another copy's commit.
        if (sqlStateOf(failure.cause) === SERIALIZATION_FAILURE) return 'busy'
        throw failure
      }
      // A timeout during an outage of the database is not the handler's fault, even if the database is back by now.
      if (error instanceof TimedOut || hasCode(claim.interrupted.reason, 'HANDLER_TIMEOUT')) {
        if (this.outage !== outageBefore) throw this.outage
        await this.ping()
      }
      if (error instanceof TimedOut) {
        const { cause } = error
        throw new WaybillError('TRANSACTION_FAILED', `The handler took too long for Postgres: ${messageOf(cause)}`, {
          cause,
        })
      }
      if (!(error instanceof RolledBack)) throw error
      const cause = handlerTx.failure
      const text = `The handler returned, but a statement had failed its transaction: ${messageOf(cause ?? 'unknown')}`
      throw new WaybillError('TRANSACTION_FAILED', text, { cause })
    }
  }

  private claimStatement({ subscription, id, source, idScope, limitMs }: Claim): string {
    const { schema, inboxRetentionMs } = this.settings
    const names = [Buffer.from(this.context.namespace ?? ''), Buffer.from(subscription), storedId(id), storedId(source)]
    const keepMs = Math.max(inboxRetentionMs, this.keepMsBySubscription.get(subscription) ?? 0)
    const limit = this.driver.remote ? Math.min(limitMs, LONGEST_LIMIT_MS) : 0
    const values = [...names.map(bytesLiteral), idScope === 'contract', keepMs, limit]
    return `select "${schema}".waybill_claim(${values.join()}) as verdict`
  }
}
