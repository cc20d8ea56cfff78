/**
 * For each library, commands go through the outbox to a handler that books them. Arguments: the database's URL, the schema,
 * the numbers to book as JSON, and `kill` to die when every handler has written and none has committed.
 */
import { setTimeout } from 'node:timers/promises'
import { command, createBus, event } from 'waybill'
import { memory } from 'waybill/memory'
import { postgresStore } from 'waybill/postgres'
import { z } from 'zod'
import { LIBRARIES } from './libraries.js'

const [url = '', schema = '', numbers = '', kill] = process.argv.slice(2)
const NAMES = ['Drizzle on pg', 'Kysely', 'postgres.js 3', 'Prisma'] as const

const numbered = z.object({ n: z.int() })
const Book = command('book', { schema: numbered, id: ({ n }) => String(n) })
const Booked = event('booked', { schema: numbered, orderBy: () => 'ledger' })
/** An event that follows all the others. */
const LAST = 0
const fail = (): Promise<never> => Promise.reject(new Error('on purpose'))
let written = 0

async function book(name: (typeof NAMES)[number], index: number): Promise<void> {
  const library = LIBRARIES[name]({ url, schema })
  const namespace = `library${index}`
  const store = postgresStore(library.database, { schema })
  const bus = createBus({ service: 'ledger', namespace, transport: memory({ name: namespace }), store })
  const own = (JSON.parse(numbers) as number[]).map((n) => 10 * index + n)
  bus.handle(Book, { delivery: 'effectively-once', retry: { attempts: 1 } }, async ({ n }, ctx) => {
    const db = await library.on(ctx.tx)
    await db.transaction((trx) => ctx.publish(Booked, { n }).then(() => trx.book(n)))
    await db.transaction((trx) => ctx.publish(Booked, { n: -n }).then(() => trx.book(-n).then(fail))).catch(String)
    if (kill === undefined) return
    if (++written === NAMES.length) process.kill(process.pid, 'SIGKILL')
    await new Promise(() => undefined)
  })
  const heardAll = new Promise<void>((resolve) => {
    bus.subscribe(Booked, { delivery: 'at-least-once' }, ({ n }) => (n === LAST ? resolve() : console.log(n)))
  })
  // A killed run may have left its command in the outbox, so each id is waited for and not a count.
  const waiting = new Set(own.map(String))
  const handled = new Promise<void>((resolve) => {
    const note = ({ contract, id }: { contract: string; id: string }): void => {
      if (contract === Book.name && waiting.delete(id) && waiting.size === 0) resolve()
    }
    bus.on('acknowledged', note)
  })
  await bus.start()
  const send = (n: number, then: () => Promise<void>): Promise<void> =>
    library.db.transaction((trx) => bus.send(Book, { n }, { tx: trx.tx() }).then(then))
  await send(10 * index + 9, fail).catch(String)
  for (const n of own) await send(n, () => Promise.resolve())
  await handled
  while ((await bus.stats()).store?.outboxBacklog !== 0) await setTimeout(10)
  await bus.publish(Booked, { n: LAST })
  await heardAll
  await bus.stop()
  await library.end()
}

void Promise.all(NAMES.map(book))
