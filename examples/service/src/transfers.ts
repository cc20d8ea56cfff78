import pg from 'pg'
import { z } from 'zod'
import { bus } from './bus.js'
import { MakeTransfer, transferSchema, type Transfer } from './contracts.js'
import { pool, transaction } from './database.js'
import { HttpError, readJson, type Reply, type Routes } from './http.js'

const FOREIGN_KEY_VIOLATION = '23503'

type Row = Transfer & { status: 'pending' | 'made' | 'declined' }

export const transferRoutes: Routes = async (request) => {
  const route = `${request.method ?? ''} ${request.url ?? ''}`
  if (route === 'POST /transfers') return accept(await readJson(request))
  const [, id] = /^GET \/transfers\/([\w-]+)$/.exec(route) ?? []
  return id === undefined ? undefined : { status: 200, body: await find(id) }
}

/** The client chooses the id, so that it can repeat a request whose answer it never got. */
async function accept(body: unknown): Promise<Reply> {
  const { data: transfer, error } = transferSchema.safeParse(body)
  if (error) throw new HttpError(400, z.prettifyError(error))
  if (await insert(transfer)) return { status: 202, body: { ...transfer, status: 'pending' } }

  const known = await find(transfer.id)
  if (known.payer !== transfer.payer || known.payee !== transfer.payee || known.cents !== transfer.cents) {
    throw new HttpError(409, 'Another transfer has this id')
  }
  return { status: 200, body: known }
}

/** The row and the command commit together, or neither does. Returns false if the id is taken. */
function insert(transfer: Transfer): Promise<boolean> {
  const { id, payer, payee, cents } = transfer
  return transaction(async (tx) => {
    const sql = 'insert into transfers values ($1, $2, $3, $4) on conflict (id) do nothing'
    const { rowCount } = await tx.query(sql, [id, payer, payee, cents])
    if (rowCount === 0) return false
    await bus.send(MakeTransfer, transfer, { tx })
    return true
  }).catch((error: unknown) => {
    const unknownAccount = error instanceof pg.DatabaseError && error.code === FOREIGN_KEY_VIOLATION
    throw unknownAccount ? new HttpError(422, 'There is no such account') : error
  })
}

async function find(id: string): Promise<Row> {
  const { rows } = await pool.query<Row>('select * from transfers where id = $1', [id])
  if (rows[0] === undefined) throw new HttpError(404, 'There is no such transfer')
  return rows[0]
}
