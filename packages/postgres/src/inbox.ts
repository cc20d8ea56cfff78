import {
  hasCode,
  Semaphore,
  type Claim,
  type ClaimedId,
  type Inbox as InboxStore,
  type StorageContext,
  type Transaction,
} from '@waybill/core/storage'
import { messageOf, WaybillError, within } from '@waybill/core/internal'
import { createHash } from 'node:crypto'
import {
  RolledBack,
  sqlStateOf,
  TimedOut,
  unavailable,
  type Database,
  type Driver,
  type Queryable,
} from './database.js'
import { HandlerTransaction } from './handler-transaction.js'
import { LONGEST_RETENTION_MS, type Settings } from './options.js'

type Verdict = 'done' | 'duplicate' | 'busy'
type Scope = Omit<Claim, keyof ClaimedId>

/** The row of a claim's statement. A batch has a flag for each id: `t` if it is new. */
interface Claimed {
  readonly verdict: Verdict
  readonly flags?: string
}

type Work = (tx: Transaction, claimed: Claimed) => Promise<void>

const LONGEST_LIMIT_MS = 2 ** 31 - 1
const MAX_PLAIN_ID_BYTES = 255
/**
 * Above read committed, a claim fails to serialize when its snapshot is just older than another copy's commit. A batch's
 * claim may also wait too long for another copy's row, or deadlock with it.
 */
const CLAIMED_ELSEWHERE = ['40001', '40P01']

/**
 * An interrupted run's connection is closed, and without this its statement would go on and keep its locks. The setting
 * came with Postgres 14, and some other systems refuse it.
 */
const WATCH_CLIENT = `case when current_setting('client_connection_check_interval', true) = '0' and version() like '%linux%'
  then set_config('client_connection_check_interval', '200', true) end`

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

function hexArrayLiteral(all: readonly Buffer[]): string {
  return `'{${all.map((bytes) => `"${bytes.toString('hex')}"`).join()}}'::text[]`
}

/** Records a message's id in the same transaction as its handler's writes. */
export class Inbox implements InboxStore<Transaction> {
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

  once(claim: Claim, work: (tx: Transaction) => Promise<void>): Promise<Verdict> {
    const { id, source, idScope } = claim
    const call = this.claimCall(claim, [
      bytesLiteral(storedId(id)),
      bytesLiteral(storedId(source)),
      idScope === 'contract',
    ])
    return this.transact(claim, `select "${this.settings.schema}".waybill_claim(${call}) as verdict`, work)
  }

  async onceEach(
    claim: Scope,
    ids: readonly ClaimedId[],
    work: (tx: Transaction, isNew: readonly boolean[]) => Promise<void>,
  ): Promise<'done' | 'busy'> {
    const call = this.claimCall(claim, [
      hexArrayLiteral(ids.map(({ id }) => storedId(id))),
      hexArrayLiteral(ids.map(({ source }) => storedId(source))),
      `'{${ids.map(({ idScope }) => idScope === 'contract').join()}}'::boolean[]`,
    ])
    // The array travels as text, since the application may have its own parser for arrays.
    const opening = `select 'done' as verdict, array_to_string("${this.settings.schema}".waybill_claim_each(${call}), '') as flags`
    const verdict = await this.transact(claim, opening, (tx, { flags = '' }) =>
      work(
        tx,
        Array.from(flags, (flag) => flag === 't'),
      ),
    )
    return verdict === 'done' ? verdict : 'busy'
  }

  /** It is an insert for the reason that a claim is: at serializable, an update would fail unrelated handlers. */
  async keepReply(
    tx: Transaction,
    { subscription, id, callId }: { subscription: string; id: string; callId: string },
    reply: Uint8Array,
  ): Promise<boolean> {
    const insert = `insert into "${this.settings.schema}".waybill_inbox (namespace, subscription, message_id, expires_at, reply)`
    const { rows } = await (tx as Queryable).query(
      `with kept as (
         ${insert} values ($1, $2, $3, now(), $4)
         on conflict (namespace, subscription, message_id) do update set reply = excluded.reply)
       ${insert} values ($1, $2, $5, now(), null) on conflict do nothing returning 1`,
      [this.context.namespace ?? '', subscription, storedId(id), reply, storedId(callId)],
    )
    return rows.length > 0
  }

  async replyTo(subscription: string, id: string): Promise<Uint8Array | undefined> {
    const [row] = await this.driver.query<{ reply: Uint8Array | null }>(
      `select reply from "${this.settings.schema}".waybill_inbox where (namespace, subscription, message_id) = ($1, $2, $3)`,
      [this.context.namespace ?? '', subscription, storedId(id)],
    )
    return row?.reply ?? undefined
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

  private async transact(claim: Scope, opening: string, work: Work): Promise<Verdict> {
    if (!(await this.takeSlot(claim.cancelSignal))) return 'busy'
    const outageBefore = this.outage
    let handlerTx: HandlerTransaction | undefined
    try {
      const result = await this.driver.transaction(
        { signal: claim.interrupted, opening: this.driver.remote ? `${opening}, ${WATCH_CLIENT}` : opening },
        async (tx) => {
          const [claimed] = tx.opened as [Claimed]
          const { verdict } = claimed
          if (verdict !== 'done') return verdict
          handlerTx = new HandlerTransaction(tx.raw, claim.interrupted)
          try {
            await work(handlerTx.tx, claimed)
            const { lastSends } = handlerTx.scope
            if (lastSends !== undefined) await lastSends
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
        if (CLAIMED_ELSEWHERE.includes(sqlStateOf(failure.cause) ?? '')) return 'busy'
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
    } finally {
      this.slots.release()
    }
  }

  /** The arguments of a claim function, around those that name its messages. */
  private claimCall({ subscription, limitMs }: Scope, messages: readonly (string | boolean)[]): string {
    const names = [Buffer.from(this.context.namespace ?? ''), Buffer.from(subscription)]
    const keepMs = Math.max(this.settings.inboxRetentionMs, this.keepMsBySubscription.get(subscription) ?? 0)
    const limit = this.driver.remote ? Math.min(limitMs, LONGEST_LIMIT_MS) : 0
    return [...names.map(bytesLiteral), ...messages, keepMs, limit].join()
  }
}
