// Runs a bus of one copy of Waybill with parts from another, and prints what happened.
import { PGlite } from '@electric-sql/pglite'
import * as ours from 'waybill'
import { z } from 'zod'
import * as theirs from './library/index.js'

class Declined extends theirs.PermanentError {
  override readonly name = 'Declined'
}

class Expired extends ours.PermanentError {}

/** For each error of the other copy, the classes of ours of which it is an instance. */
function classesOfErrors(): Record<string, string[]> {
  const { WaybillError, SendError, RequestError, PermanentError, RetryAfterError, CodecUnavailableError } = ours
  const classes = {
    WaybillError,
    SendError,
    RequestError,
    PermanentError,
    RetryAfterError,
    CodecUnavailableError,
    Expired,
  }
  const errors = [
    new theirs.WaybillError('PERMANENT', ''),
    new theirs.SendError('CODEC_UNAVAILABLE', ''),
    new theirs.RequestError('REQUEST_TIMEOUT', ''),
    new theirs.RetryAfterError('', { delayMs: 1 }),
    new theirs.CodecUnavailableError(''),
    new Declined(''),
    Object.assign(new Error(''), { name: 'PermanentError' }),
  ]
  const namesFor = (error: unknown): string[] =>
    Object.entries(classes).flatMap(([name, each]) => (error instanceof each ? name : []))
  return Object.fromEntries(errors.map((error) => [error.name, namesFor(error)]))
}

async function runBus(): Promise<object> {
  const schema = z.object({ id: z.string() })
  const Charge = theirs.command('charge', { schema, id: ({ id }) => id })
  const Orders = theirs.channel('orders', { orderBy: ({ id }) => id, events: { paid: { schema } } })
  const Price = theirs.query('price', { schema: z.string(), reply: z.int() })
  const kit = theirs.createTestKit()
  const database = new PGlite()
  const bus = ours.createBus({ service: 'shop', transport: kit.transport, store: theirs.postgresStore(database) })
  const start = kit.now().getTime()
  const paid: unknown[] = []

  bus.handle(Charge, { delivery: 'effectively-once' }, async (charge, ctx) => {
    if (charge.id === 'declined') throw new Declined('No funds')
    if (ctx.attempt === 1) throw new theirs.RetryAfterError('Busy', { delayMs: 77_000 })
    await ctx.publish(Orders.events.paid, charge)
  })
  bus.subscribe(
    Orders,
    { delivery: 'at-least-once' },
    { paid: ({ id }) => void paid.push([id, kit.now().getTime() - start]) },
  )
  const asTheirs: theirs.Bus = bus
  asTheirs.respond(Price, { delivery: 'at-least-once' }, () => 250)
  await bus.start()
  for (const id of ['good', 'good', 'declined']) await bus.send(Charge, { id })
  const price = await bus.request(Price, 'tea')
  await kit.drain()
  const letters = kit.deadLetters(Charge).map(({ reason, attempts }) => [reason, attempts])
  await bus.stop()
  await database.close()
  return { paid, price, letters }
}

void runBus().then((bus) => console.log(JSON.stringify({ classes: classesOfErrors(), bus })))
