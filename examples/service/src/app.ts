// The bus with its handlers, not yet started. worker.ts runs it, and `waybill --app src/app.ts` looks at it.
import { bus } from './bus.js'
import { MakeTransfer, TransferMade } from './contracts.js'

// The balances, the status and the event commit together with the inbox's note of this command.
bus.handle(MakeTransfer, { delivery: 'effectively-once', concurrency: 4 }, async (transfer, ctx) => {
  const { id, payer, payee, cents } = transfer
  // Locking in one order keeps two opposite transfers from a deadlock.
  await ctx.tx.query('select from accounts where id in ($1, $2) order by id for no key update', [payer, payee])
  const debit = await ctx.tx.query('update accounts set cents = cents - $2 where id = $1 and cents >= $2', [
    payer,
    cents,
  ])
  if (debit.rowCount === 0) {
    await ctx.tx.query("update transfers set status = 'declined' where id = $1", [id])
    return
  }
  await ctx.tx.query('update accounts set cents = cents + $2 where id = $1', [payee, cents])
  await ctx.tx.query("update transfers set status = 'made' where id = $1", [id])
  await ctx.publish(TransferMade, transfer)
})

bus.subscribe(
  TransferMade,
  { group: 'statements', delivery: 'effectively-once', concurrency: 4 },
  async (transfer, ctx) => {
    const { id, payer, payee, cents } = transfer
    await ctx.tx.query('insert into statement_lines values ($1, $2, $3)', [payer, id, -cents])
    await ctx.tx.query('insert into statement_lines values ($1, $2, $3)', [payee, id, cents])
  },
)

export default bus
