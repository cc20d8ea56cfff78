import type { OutboxSend, Transaction } from '@waybill/core/storage'
import { ignore, type Channel, type Message } from '@waybill/core/internal'
import { randomUUID } from 'node:crypto'
import { keyHashOf, writeEnvelope } from './envelope.js'
import { placeOf } from './handler-transaction.js'

/**
 * A transaction-local setting, which lasts exactly as long as the transaction or savepoint that a send was called in.
 * The send's insert writes a row only while the setting is there. Nothing else tells a pool or an idle client from a
 * transaction, or one transaction on a client from the next.
 */
interface Token {
  readonly setting: string
  readonly value: string
  /** Tells whether the caller's `query` returns rows in a form that can be read. */
  readonly set: Promise<boolean>
  sends: number
  ended: boolean
}

/** A session keeps the name of each setting that it has seen, so names are used again. */
const freeSettings: string[] = []
let settingCount = 0

/** For each transaction that is running statements of Waybill's: the last of them, and its token. */
const queues = new WeakMap<Transaction, { readonly last: Promise<unknown>; readonly token: Token }>()

/** A commit that does not wait for the disk could be undone by a crash after its message has been relayed. */
const SET_TOKEN = `select set_config($1, $2, true) is not null as ok,
  case current_setting('synchronous_commit') when 'off' then set_config('synchronous_commit', 'on', true) end`

const NO_TRANSACTION =
  'tx is a pool or a client outside a transaction, or its transaction ended before the send did. ' +
  'Call begin on one client, and await each send before you commit'

/** Writes rows in the caller's transaction. */
export class OutboxWriter {
  private readonly insert: string

  constructor(
    private readonly schema: string,
    private readonly namespace: string,
    private readonly origin: { readonly id: string },
  ) {
    this.insert = `insert into "${schema}".waybill_outbox (namespace, origin, channel, contract, key_hash, envelope, body)
      select $1::text, $2::text, $3::text, $4::text, $5::text, $6::text, $7::bytea`
  }

  /** Binds a send to the transaction that is open on `tx` now. */
  begin(tx: Transaction, migrates: boolean): OutboxSend {
    const place = placeOf(tx)
    if (place !== undefined) {
      const { insert, end } = place.handlerTx.beginSend(place.scope)
      const write: OutboxSend['write'] = async (...row) => {
        await insert(this.insert, this.values(...row, migrates))
      }
      return { write, end }
    }
    // A statement that waits for its turn could run in a later transaction, so a busy queue's token is shared.
    const token = queues.get(tx)?.token ?? setToken(tx)
    token.sends++
    return {
      write: (...row) => enqueue(tx, token, () => this.write(tx, token, this.values(...row, migrates))),
      async end() {
        await token.set.catch(ignore)
        if (--token.sends === 0) freeSettings.push(token.setting)
      },
    }
  }

  private async write(tx: Transaction, token: Token, values: unknown[]): Promise<void> {
    // The test that raises an error is only for drivers whose result cannot be read, since an error would fail
    // whichever transaction the client is in by now.
    const readable = await token.set
    const test = readable ? 'current_setting($8, true) = $9' : `"${this.schema}".waybill_require_transaction($8, $9)`
    const statement = `with written as (${this.insert} where ${test} returning 1) select exists (select from written) as ok`
    if (!token.ended)
      token.ended = !isOk(await tx.query(statement, [...values, token.setting, token.value])) && readable
    if (token.ended) throw new Error(NO_TRANSACTION)
  }

  private values(channel: Channel, message: Message, migrates: boolean): unknown[] {
    const envelope = writeEnvelope(channel, message, migrates)
    return [
      this.namespace,
      this.origin.id,
      channel.name,
      channel.contract,
      keyHashOf(message.key),
      envelope,
      message.body,
    ]
  }
}

function setToken(tx: Transaction): Token {
  const setting = freeSettings.pop() ?? `waybill.send_${settingCount++}`
  const value = randomUUID()
  const set = (async () => isOk(await tx.query(SET_TOKEN, [setting, value])))()
  const token = { setting, value, set, sends: 0, ended: false }
  enqueue(tx, token, () => set).catch(ignore)
  return token
}

/** `pg` has deprecated a query on a client that is running another. */
function enqueue<T>(tx: Transaction, token: Token, run: () => Promise<T>): Promise<T> {
  const result = (queues.get(tx)?.last.then(run) ?? run()).finally(() => {
    if (queues.get(tx) === entry) queues.delete(tx)
  })
  const entry = { last: result.catch(ignore), token }
  queues.set(tx, entry)
  return result
}

/** Drivers and ORMs return an object with `rows`, the rows themselves, or a pair of the rows and a count. */
function isOk(result: unknown): boolean {
  const [row] = [(result as { rows?: unknown } | undefined)?.rows ?? result].flat(2)
  return (row as { ok?: unknown } | undefined)?.ok === true
}
