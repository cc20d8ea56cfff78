// A worker or a relay. It kills itself at planned points, from wrappers of the pool's clients and from listeners, so the bus needs no hooks.
import pg from 'pg'
import { createBus, transportFromUrl, type Context, type Transaction } from 'waybill'
import { postgresStore } from 'waybill/postgres'
import { GROUP, Transfer, Transferred, type TransferData } from './contracts.js'
import type { ProcessSettings, Step } from './plan.js'
import { RunLog } from './run-log.js'

const { role, delivery, broker, postgres, namespace, directory } = JSON.parse(process.argv[2] ?? '') as ProcessSettings
const runLog = new RunLog(directory)
const pool = new pg.Pool({ connectionString: postgres })
const bus = createBus({
  service: role,
  namespace,
  transport: await transportFromUrl(broker),
  store: postgresStore(pool, { schema: namespace, relay: role === 'relay' }),
})

const STATEMENTS: Record<Step, string> = {
  transfers: `select ${namespace}.transfer($1, $2, $3, $4)`,
  statements: `insert into ${namespace}.statements (n, account) values ($1, $2)`,
}
const stepOf = (contract: string): Step => (contract === Transfer.name ? 'transfers' : 'statements')

let highestSent = -1
bus.on('accepted', ({ id }) => (highestSent = Math.max(highestSent, Number(id))))
bus.on('duplicate', ({ contract, id }) => runLog.recordDuplicate(stepOf(contract), Number(id)))
bus.on('processed', ({ contract, id }) => runLog.dieIfDue('before the acknowledgement', stepOf(contract), Number(id)))

pool.on('connect', (client) => {
  const query: (text: string, values?: unknown[]) => Promise<unknown> = client.query.bind(client)
  let written: [Step, number] | undefined
  const watched: typeof query = (text, values) => {
    if (text.startsWith('begin')) written = undefined
    if (text === STATEMENTS.transfers) written = ['transfers', Number(values?.[0])]
    if (text === STATEMENTS.statements) written = ['statements', Number(values?.[0])]
    if (text === 'commit' && written) runLog.dieIfDue('before the commit', ...written)
    if (/^delete from \S+waybill_outbox/.test(text))
      runLog.dieIfDue('before the outbox delete', 'statements', highestSent)
    return query(text, values)
  }
  Object.assign(client, { query: watched })
})

async function transfer(data: TransferData, ctx: Context, tx: Transaction): Promise<void> {
  await tx.query(STATEMENTS.transfers, [data.n, data.account, data.payee, data.cents])
  await ctx.publish(Transferred, data, { tx })
}

async function addToStatement({ n, account }: TransferData, tx: Transaction): Promise<void> {
  await tx.query(STATEMENTS.statements, [n, account])
}

/** The control has the same transaction and the same outbox. It lacks only the inbox. */
async function inTransaction(work: (tx: Transaction) => Promise<void>): Promise<void> {
  const client = await pool.connect()
  let failed = true
  try {
    await client.query('begin')
    await work(client)
    await client.query('commit')
    failed = false
  } finally {
    client.release(failed)
  }
}

const options = { concurrency: 8, retry: { attempts: 1 } }
if (role === 'worker' && delivery === 'effectively-once') {
  bus.handle(Transfer, { ...options, delivery }, (data, ctx) => transfer(data, ctx, ctx.tx))
  bus.subscribe(Transferred, { ...options, delivery, group: GROUP }, (data, ctx) => addToStatement(data, ctx.tx))
} else if (role === 'worker' && delivery === 'at-least-once') {
  bus.handle(Transfer, { ...options, delivery }, (data, ctx) => inTransaction((tx) => transfer(data, ctx, tx)))
  bus.subscribe(Transferred, { ...options, delivery, group: GROUP }, (data) =>
    inTransaction((tx) => addToStatement(data, tx)),
  )
}

await bus.start()
// The test disconnects when it is done, and also when it dies.
if (process.connected) await new Promise((resolve) => process.once('disconnect', resolve))
await bus.stop()
await pool.end()
