import { hasCode, Slots, type Claim, type Guard, type GuardContext, type Transaction } from '@waybill/core/storage'
import { messageOf, WaybillError, within } from '@waybill/core/transport'
import { createHash } from 'node:crypto'
import { RolledBack, unavailable, type Database, type Driver, type OpenTransaction } from './database.js'
import { Fence } from './fence.js'
import type { Settings } from './options.js'

const MAX_PLAIN_ID_BYTES = 255

/** All buses on one pool share its connections, and so its limit on open handler transactions. */
const slotsByDatabase = new WeakMap<Database, Slots>()

/** A foreign producer's id can be longer than an index entry may be. No UTF-8 holds the byte that marks a hash. */
function storedId(id: string): Buffer {
  const bytes = Buffer.from(id)
  if (bytes.length <= MAX_PLAIN_ID_BYTES) return bytes
  return Buffer.concat([Buffer.of(0xff), createHash('sha256').update(bytes).digest()])
}

/** Records a message's id in the same transaction as its handler's writes. */
export class Inbox implements Guard<Transaction> {
  readonly name = 'Postgres'
  private readonly slots: Slots
  /** Why the last ping that failed did so. */
  private outage: unknown

  constructor(
    database: Database,
    private readonly driver: Driver,
    private readonly settings: Settings,
    private readonly context: GuardContext,
    private readonly committed: (tx: Transaction) => void,
  ) {
    this.slots = slotsByDatabase.get(database) ?? new Slots(driver.capacity)
    slotsByDatabase.set(database, this.slots)
  }

  async once(claim: Claim, work: (tx: Transaction) => Promise<void>): Promise<'done' | 'duplicate' | 'busy'> {
    if (!(await this.takeSlot(claim.unwanted))) return 'busy'
    try {
      return await this.transact(claim, work)
    } finally {
      this.slots.release()
    }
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

  private async takeSlot(unwanted: AbortSignal): Promise<boolean> {
    const dismiss = (): void => this.slots.sweep()
    unwanted.addEventListener('abort', dismiss)
    const granted = await this.slots.acquire({
      get wanted() {
        return !unwanted.aborted
      },
    })
    unwanted.removeEventListener('abort', dismiss)
    return granted
  }

  private async transact(
    claim: Claim,
    work: (tx: Transaction) => Promise<void>,
  ): Promise<'done' | 'duplicate' | 'busy'> {
    const outageBefore = this.outage
    let fence: Fence | undefined
    try {
      const result = await this.driver.transaction(
        { signal: claim.interrupted, limitMs: claim.limitMs },
        async (tx) => {
          const claimed = await this.record(tx, claim)
          if (claimed !== 'done') return claimed
          fence = new Fence(tx.raw, claim.interrupted)
          try {
            await work(fence.tx)
          } finally {
            await within(fence.close(), claim.limitMs, this.context)
          }
          if (fence.violation !== undefined) throw fence.violation
          return claimed
        },
      )
      if (fence !== undefined) this.committed(fence.tx)
      return result
    } catch (error) {
      if (fence === undefined) throw hasCode(error, 'STORE_UNAVAILABLE') ? error : unavailable(error)
      // A handler that waits for a silent database times out through no fault of its own, even if it is back by now.
      if (hasCode(claim.interrupted.reason, 'HANDLER_TIMEOUT')) {
        if (this.outage !== outageBefore) throw this.outage
        await this.ping()
      }
      if (!(error instanceof RolledBack)) throw error
      const cause = fence.failure
      const text = `The handler returned, but a statement had failed its transaction: ${messageOf(cause ?? 'unknown')}`
      throw new WaybillError('TRANSACTION_FAILED', text, { cause })
    }
  }

  /** The lock makes a second copy step back at once. The insert alone would have it wait, holding a connection. */
  private async record(
    { query }: OpenTransaction,
    { subscription, id }: Claim,
  ): Promise<'done' | 'duplicate' | 'busy'> {
    const { schema, inboxRetentionMs } = this.settings
    const [row] = await query<{ locked: boolean; inserted: boolean }>(
      `with lock as materialized (select pg_try_advisory_xact_lock(hashtextextended($1, 0)) as locked),
       inserted as (
         insert into "${schema}".waybill_inbox (namespace, subscription, message_id, expires_at)
         select $2, $3, $4, now() + $5::float8 * interval '1 millisecond' from lock where locked
         on conflict do nothing returning 1)
       select locked, exists (select from inserted) as inserted from lock`,
      [
        JSON.stringify([schema, subscription, id]),
        this.context.namespace ?? '',
        subscription,
        storedId(id),
        inboxRetentionMs,
      ],
    )
    if (row?.locked !== true) return 'busy'
    return row.inserted ? 'done' : 'duplicate'
  }
}
