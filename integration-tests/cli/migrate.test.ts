import { describe, expect, it } from 'vitest'
import {
  command,
  createBus,
  event,
  migrating,
  PermanentError,
  transportFromUrl,
  type Bus,
  type BusOptions,
  type MigratingOptions,
} from 'waybill'
import { memory } from 'waybill/memory'
import type { Subscription, Transport } from 'waybill/transport'
import { z } from 'zod'
import { waybill, type RunOptions } from '../../packages/cli/src/run.fixture.js'
import { Bank, poolOn } from '../stores/bank.js'
import { beforeEachCreation, clearedAfterTest, silentLogger, unreachable } from '../support/connection.js'
import { deadLettersOf, range, stoppedAfterTest, uniqueName } from '../support/fixture.js'
import { need, withLongTimeouts } from '../support/servers.js'
import { eventually, gate, until, untilCount } from '../support/wait.js'

const schema = z.object({ key: z.string(), n: z.int() })
type Entry = z.infer<typeof schema>
const Book = command('book', { schema, orderBy: ({ key }) => key, partitions: 2 })
const Remind = command('remind', { schema })
const Placed = event('placed', { schema })
const delivery = 'at-least-once'

const decline = (): never => {
  throw new PermanentError('declined')
}

/** Two brokers, and the buses of one namespace on them. */
class Move {
  readonly namespace = uniqueName()
  cutAt: Date | undefined

  constructor(
    readonly from: Transport = memory(),
    readonly to: Transport = memory(),
  ) {}

  transport(changes: Partial<MigratingOptions> = {}): Transport {
    return migrating({ from: this.from, to: this.to, cutAt: this.cutAt, maxClockErrorMs: 10, ...changes })
  }

  /** With `migrating`, unless `options` has a transport. */
  bus(options: Partial<BusOptions> = {}, changes: Partial<MigratingOptions> = {}): Bus {
    const transport = this.transport(changes)
    const { namespace } = this
    return stoppedAfterTest(createBus({ service: 'shop', namespace, transport, logger: silentLogger, ...options }))
  }

  /** Sets a cut behind all that has been sent, and waits until it has passed for every process. */
  async cut(): Promise<void> {
    const at = Date.now() + 50
    this.cutAt = new Date(at)
    await until('the cut', () => Date.now() > at + 30)
  }
}

/** `transport`, whose dead letters are stored by `write`, which gets the function that really stores one. */
function storingLettersWith(
  transport: Transport,
  write: (store: () => Promise<void>, subscription: Subscription) => Promise<void>,
): Transport {
  const connect: Transport['connect'] = async (context) => {
    const connection = await transport.connect(context)
    const deadLetters: typeof connection.deadLetters = (subscription) => {
      const queue = connection.deadLetters(subscription)
      return { ...queue, write: (letter) => write(() => queue.write(letter), subscription) }
    }
    return { ...connection, deadLetters }
  }
  return { ...transport, connect }
}

/** `transport`, as if someone had deleted the resources of `Book`. */
function withoutBook(transport: Transport): Transport {
  const connect: Transport['connect'] = async (context) => {
    const connection = await transport.connect(context)
    const inspect: typeof connection.topology.inspect = (resource) =>
      resource.name.includes('book') ? Promise.resolve({ state: 'missing' }) : connection.topology.inspect(resource)
    return { ...connection, topology: { ...connection.topology, inspect } }
  }
  return { ...transport, connect }
}

async function started(bus: Bus): Promise<Bus> {
  await bus.start()
  return bus
}

function handling(bus: Bus, contract: typeof Book, handler: (entry: Entry) => unknown = decline): Bus {
  bus.handle(contract, { delivery }, handler)
  return bus
}

function subscribing(bus: Bus, handler: (entry: Entry) => unknown = () => undefined): Bus {
  bus.subscribe(Placed, { delivery, timeoutMs: 280_000 }, handler)
  return bus
}

function text(bus: Bus, args: string, options: RunOptions = {}) {
  return waybill(['migrate', ...args.split(' ')], { app: { default: bus }, ...options })
}

/** The exit code, with what the command says of the first migration. */
async function json(bus: Bus, args: string, options: RunOptions = {}): Promise<Record<string, unknown>> {
  const { code, stdout, stderr } = await text(bus, `${args} --json`, options)
  expect(stdout, stderr).not.toBe('')
  const { migrations } = JSON.parse(stdout) as { migrations: object[] }
  return { code, ...migrations[0] }
}

/** Sends the entries to a worker that makes each a dead letter. */
async function failAll(bus: Bus, entries: Entry[]): Promise<void> {
  const before = (await deadLettersOf(await started(handling(bus, Book)), Book)).length
  await Promise.all(entries.map((entry) => bus.send(Book, entry)))
  await eventually(async () => expect(await deadLettersOf(bus, Book)).toHaveLength(before + entries.length))
  await bus.stop()
}

const entries = (count: number, first = 0): Entry[] => range(count).map((n) => ({ key: `k${n % 3}`, n: first + n }))
const byKey = (all: Entry[]): Entry[] => all.toSorted((a, b) => a.key.localeCompare(b.key))
const containing = (part: string): unknown => expect.stringContaining(part)

it.each(['status', 'finish', 'plan'])('%s says what to do for a bus that is not migrating', async (name) => {
  const move = new Move()
  const { code, stderr } = await text(move.bus({ transport: move.from }), name)
  expect([code, stderr]).toEqual([2, expect.stringMatching(/has no migrating\(\).*--to/)])
})

describe('plan', () => {
  it('names the groups, the limits and the steps for a bus without migrating, and creates nothing', async () => {
    const move = new Move()
    await started(subscribing(move.bus({ service: 'mail', transport: move.from })))
    const created: unknown[] = []
    const transport = beforeEachCreation(move.from, (resource) => created.push(resource))
    const routes = [{ contracts: [Remind], transport: memory() }]
    const app = handling(handling(move.bus({ transport, routes, sends: [Placed] }), Book), Remind)
    const env = { WAYBILL_MIGRATE_URL: `memory://${move.namespace}?leaseMs=7000` }
    expect(await json(app, 'plan', { env })).toMatchObject({
      code: 0,
      verdict: 'accepted',
      differences: [{ topic: 'lease', target: '7 s', contracts: ['book'] }],
      limits: [
        { topic: 'replay-history' },
        { topic: 'unlisted-subscribers' },
        { topic: 'other-routes', contracts: ['remind'] },
        { topic: 'undeclared-contracts' },
      ],
      unprepared: [{ contract: 'book' }, { contract: 'placed', name: containing('mail') }],
      steps: ['prepare', 'schedule', 'wait', 'finish', 'remove'].map((step) => ({ step })),
    })
    expect((await text(app, 'plan', { env })).stdout).toContain('Ordered sends pause for 3 s.')
    expect(created).toEqual([])
  })

  it('exits with 1 for what the new broker refuses, also while that is down', async () => {
    const move = new Move()
    const to = { ...move.to, capabilities: { ...move.to.capabilities, maxRetentionMs: 1000 } }
    for (const each of [to, unreachable(to)]) {
      expect(await json(move.bus({ sends: [Book] }, { to: each }), 'plan')).toMatchObject({
        code: 1,
        verdict: 'refused',
        refusals: [{ contract: 'book', message: containing('Lower retentionMs') }],
      })
    }
  })

  it('refuses an ordered contract on an existing resource, and names an unordered one', async () => {
    const move = new Move()
    const existing = (name: string) => [{ transport: 'memory', kind: 'queue', name }] as never
    const Ordered = command('ordered', { schema, orderBy: ({ key }) => key, existing: existing('a') })
    const app = move.bus({ sends: [Ordered, command('plain', { schema, existing: existing('b') })] })
    const { code, stdout } = await text(app, 'plan')
    expect([code, stdout]).toEqual([1, containing('Cannot migrate "ordered" in order')])
    expect(stdout).toMatch(/Other programs on an existing resource.*\n +for: ordered, plain/)
  })
})

it('leads through the steps, and moves nothing before the cut', async () => {
  const move = new Move()
  await failAll(move.bus({ transport: move.from }), entries(1))
  const app = () => handling(move.bus(), Book)
  expect(await json(app(), 'status --reached schedule')).toMatchObject({ code: 1, next: { step: 'prepare' } })

  const prepared = await started(app())
  expect(await json(app(), 'status --reached schedule')).toMatchObject({ code: 0, next: { step: 'schedule' } })
  await prepared.stop()

  move.cutAt = new Date(Date.now() + 3_600_000)
  await started(app())
  expect(await json(app(), 'status')).toMatchObject({ code: 1, services: [{ service: 'shop', processes: 1 }] })
  expect(await json(app(), 'finish')).toMatchObject({
    code: 1,
    ending: 'refused',
    moved: { deadLetters: 0 },
    subscriptions: [{ deadLetters: 1, empty: 'no' }],
    next: { step: 'wait' },
  })
})

it('does not finish while a group is only on the old broker', async () => {
  const move = new Move()
  const mail = await started(subscribing(move.bus({ service: 'mail', transport: move.from })))
  await mail.stop()
  await move.cut()
  const app = move.bus({ sends: [Placed] })
  const { code, stdout } = await text(app, 'finish --groups-checked')
  expect([code, stdout]).toEqual([1, expect.stringMatching(/only on the old broker: \S*mail[^]*must stay/)])

  await started(subscribing(move.bus({ service: 'mail' })))
  expect(await json(app, 'finish')).toMatchObject({ code: 0, ending: 'done' })
})

it('does not finish while a service has another cutAt, and escapes its name', async () => {
  const move = new Move()
  await move.cut()
  const cutAt = new Date(Date.now() + 3_600_000)
  await started(handling(move.bus({ service: 'till\u202e' }, { cutAt }), Book))
  const { code, stdout } = await text(move.bus({ sends: [Book] }), 'finish')
  expect([code, stdout]).toEqual([1, containing(`"till\\u202e" has the cutAt ${cutAt.toISOString()}`)])
})

it.each([
  ['from', 'The old broker does not answer'],
  ['to', 'The new broker does not answer'],
] as const)('says that %s is down, and still reads the other migrations', async (side, message) => {
  const move = new Move()
  await move.cut()
  const routes = [{ contracts: [Book], transport: migrating({ from: memory(), to: memory() }) }]
  const app = move.bus({ routes }, { [side]: unreachable(move[side]) })
  for (const name of ['status', 'finish']) {
    const { code, stdout, stderr } = await text(app, name)
    expect([code, stderr]).toEqual([2, containing(message)])
    expect(stdout).toMatch(/is not known[^]*Next \(prepare\)/)
  }
})

it("loses and repeats no dead letter through a failure and Ctrl-C, and a key's letters redrive in order", async () => {
  const move = new Move()
  const [early, late] = [entries(250), entries(6, 250)]
  await failAll(move.bus({ transport: move.from }), early)
  await move.cut()
  await failAll(move.bus(), late)

  /** The new broker, which calls `after` when it has stored a dead letter. */
  const app = (after: () => void): Bus =>
    move.bus({ sends: [Book] }, { to: storingLettersWith(move.to, (store) => store().then(after)) })
  const answerIsLost = (): never => {
    throw new Error('no answer')
  }
  expect(await json(app(answerIsLost), 'finish')).toMatchObject({ code: 2, ending: 'failed' })

  const ctrlC = new AbortController()
  const interrupted = await text(
    app(() => ctrlC.abort()),
    'finish',
    { signal: ctrlC.signal },
  )
  expect([interrupted.code, interrupted.stdout]).toEqual([
    130,
    expect.stringMatching(/Moved 100 dead[^]*Run this again/),
  ])

  let now = 0
  const last = await text(move.bus({ sends: [Book] }), 'finish', { now: () => (now += 100) })
  expect([last.code, last.stdout]).toEqual([0, expect.stringMatching(/Moved 150 dead.*No queue or topic was deleted/)])
  expect(last.stderr).toContain('so far')

  const handled: Entry[] = []
  const worker = await started(handling(move.bus({ transport: move.to }), Book, (entry) => handled.push(entry)))
  expect(await worker.deadLetters(Book).redrive()).toBe(256)
  await untilCount('entries', handled, 256)
  expect(byKey(handled)).toEqual(byKey([...early, ...late]))
})

it.each([
  ['', (from: Transport) => from],
  [', and still sorts them if the old queues are gone', withoutBook],
])('does not call a move finished while the dead letters that it moved are out of order%s', async (_, oldBroker) => {
  const move = new Move()
  const [early, late] = [entries(3), entries(6, 3)]
  await failAll(move.bus({ transport: move.from }), early)
  await move.cut()
  await failAll(move.bus(), late)

  let writes = 0
  const to = storingLettersWith(move.to, (store, { channel }) =>
    channel.ordered && ++writes > early.length ? Promise.reject(new Error('killed')) : store(),
  )
  const app = () => move.bus({ sends: [Book] }, { from: oldBroker(move.from) })
  const killedBeforeItsSort = move.bus({ sends: [Book] }, { to })
  expect(await json(killedBeforeItsSort, 'finish')).toMatchObject({ code: 2, ending: 'failed' })
  expect(await json(app(), 'status')).toMatchObject({ code: 1, next: { step: 'finish' } })

  expect(await json(app(), 'finish')).toMatchObject({ code: 0 })
  expect(await json(app(), 'status')).toMatchObject({ code: 0, next: { step: 'remove' } })
  const handled: Entry[] = []
  const worker = await started(handling(move.bus({ transport: move.to }), Book, (entry) => handled.push(entry)))
  await worker.deadLetters(Book).redrive()
  await untilCount('entries', handled, 9)
  expect(byKey(handled)).toEqual(byKey([...early, ...late]))
})

it('moves delayed messages with no worker and under provision: false, and none runs early', async () => {
  const move = new Move()
  const app = (handler?: (entry: Entry) => unknown) => handling(move.bus({ provision: false }), Remind, handler)
  expect(await json(app(), 'plan')).toMatchObject({ code: 0, steps: { 0: { step: 'topology' } } })
  expect((await waybill(['topology', 'apply'], { app: { default: app() } })).code).toBe(0)
  await (await started(app())).stop()

  const sender = await started(move.bus({ provision: false, sends: [Remind] }))
  const dueAt = Date.now() + 4000
  await sender.send(Remind, { key: 'soon', n: 0 }, { delayMs: 4000 })
  await sender.send(Remind, { key: 'later', n: 1 }, { delayMs: 3_600_000 })
  await sender.stop()
  await move.cut()
  expect(await json(app(), 'finish')).toMatchObject({ code: 0, moved: { messages: 2 } })

  const runs: { key: string; at: number }[] = []
  const record = ({ key }: Entry) => runs.push({ key, at: Date.now() })
  const worker = await started(handling(move.bus({ transport: move.to, provision: false }), Remind, record))
  await untilCount('reminders', runs, 1)
  expect(runs.map(({ key, at }) => [key, at >= dueAt])).toEqual([['soon', true]])
  expect((await worker.stats()).subscriptions).toMatchObject([{ delayed: 1 }])
})

it('leaves an ordered backlog to the workers, and gives up after --timeout', async () => {
  const move = new Move()
  const sender = await started(move.bus({ transport: move.from }))
  await sender.send(Book, { key: 'a', n: 0 })
  await (await started(handling(move.bus({}, { from: unreachable(move.from) }), Book))).stop()
  await move.cut()
  // Only the new broker's journal names the contract.
  expect(await json(move.bus(), 'finish --timeout 1ms')).toMatchObject({
    code: 1,
    ending: 'timed-out',
    subscriptions: [{ unfinished: 1 }],
    notes: [containing('finish leaves book')],
  })
  expect(await json(handling(move.bus(), Book), 'finish --timeout 1ms')).toMatchObject({
    ending: 'timed-out',
    notes: [containing('book has no worker')],
  })
})

it.each(['status', 'finish'])('%s refuses one broker under two addresses', async (name) => {
  const broker = memory()
  const move = new Move(broker, { ...broker, address: 'memory://alias' })
  await move.cut()
  await started(handling(move.bus(), Book))
  expect(await json(move.bus(), name)).toMatchObject({ code: 2, problem: { message: containing('one broker') } })
})

describe('finish leaves a contract that was deployed with migrating once, and is not moving now', () => {
  async function setUp() {
    const move = new Move()
    await failAll(move.bus({ service: 'ledger' }), entries(1))
    await move.cut()
    const letters = async () => deadLettersOf(await started(move.bus({ transport: move.from })), Book)
    return { move, letters }
  }

  it('and does not count it for the migration of a route', async () => {
    const { move, letters } = await setUp()
    const routed = (contract: typeof Book, changes = {}) =>
      handling(
        move.bus({ transport: move.from, routes: [{ contracts: [contract], transport: move.transport(changes) }] }),
        contract,
      )
    await started(routed(Book, { cutAt: undefined }))
    await started(routed(Remind))
    const both = routed(Remind)
    handling(both, Book)
    expect((await json(both, 'plan')).limits).toContainEqual(
      expect.objectContaining({ topic: 'other-routes', contracts: ['book'] }),
    )
    expect(await json(routed(Remind), 'finish')).toMatchObject({
      code: 0,
      subscriptions: [{ contract: 'remind' }],
      next: { text: containing('Other contracts may still need the old broker') },
    })
    expect(await letters()).toHaveLength(1)
  })

  it('and does not let the old broker go if the whole bus moves', async () => {
    const { move, letters } = await setUp()
    expect(await json(move.bus(), 'finish --timeout 1ms')).toMatchObject({
      code: 1,
      notes: [containing('finish leaves book')],
    })
    expect(await letters()).toHaveLength(1)
  })
})

const urls = await need('rabbitmq', 'nats', 'postgres')

it.runIf(urls)("hands over the outbox rows of the application's own service, and names the other stores", async () => {
  const bank = await Bank.on(poolOn(urls?.postgres ?? ''))
  const move = new Move()
  const app = (service: string, relay: boolean, transport = move.transport()) =>
    bank.busWithStore({ relay, pollMs: 20 }, { service, namespace: move.namespace, transport })
  await started(handling(move.bus({ service: 'ledger' }), Book)).then((bus) => bus.stop())
  // These rows are from before the deploy with migrating().
  for (const service of ['shop', 'till']) {
    const writer = await started(app(service, false, move.from))
    await bank.transaction((tx) => Promise.all(range(3).map((n) => writer.send(Book, { key: service, n }, { tx }))))
    await writer.stop()
  }
  await move.cut()
  await (await started(app('till', false))).stop()

  expect(await json(app('shop', true), 'status')).toMatchObject({ code: 1, outboxRows: 3 })
  expect(await json(app('shop', true), 'finish --timeout 1ms')).toMatchObject({
    code: 1,
    moved: { outboxRows: 3 },
    notes: [containing('"till" has a store')],
    next: { text: containing('The outbox has rows of "till"') },
  })
  expect(await json(app('till', true), 'finish')).toMatchObject({ code: 0, moved: { outboxRows: 3 } })

  const handled: Entry[] = []
  await started(handling(app('shop', true, move.to), Book, (entry) => handled.push(entry)))
  await untilCount('entries', handled, 6)
  expect(byKey(handled)).toEqual(['shop', 'till'].flatMap((key) => range(3).map((n) => ({ key, n }))))
})

it.runIf(urls)('from RabbitMQ to NATS, waits for held messages and for --groups-checked', async () => {
  const open = async (url = '') => clearedAfterTest(await transportFromUrl(withLongTimeouts(url)))
  const move = new Move(await open(urls?.rabbitmq), await open(urls?.nats))
  const release = gate()
  const held: Entry[] = []
  const app = () => subscribing(handling(move.bus(), Book), (entry) => held.push(entry) && release.opened)

  const before = await started(app())
  await before.send(Book, { key: 'a', n: 0 })
  await eventually(async () => expect(await deadLettersOf(before, Book)).toHaveLength(1))
  await before.stop()
  const sender = await started(move.bus())
  await sender.publish(Placed, { key: 'a', n: 1 })
  await sender.stop()
  await move.cut()
  const worker = await started(app())
  await untilCount('events', held, 1)

  expect(await json(app(), 'finish')).toMatchObject({
    code: 1,
    ending: 'refused',
    moved: { deadLetters: 0 },
    uncheckedEvents: [{ contract: 'placed' }],
  })
  expect(await json(app(), 'finish --groups-checked --timeout 1ms')).toMatchObject({
    code: 1,
    ending: 'timed-out',
    moved: { deadLetters: 1 },
    subscriptions: [{ contract: 'book' }, { contract: 'placed', workers: 1, backlog: 0, empty: 'unknown' }],
  })

  release.open()
  expect(await json(app(), 'finish --timeout 4m')).toMatchObject({ code: 0, ending: 'done' })
  await worker.stop()
  expect(await deadLettersOf(await started(move.bus({ transport: move.to })), Book)).toHaveLength(1)
  expect(held).toHaveLength(1)
})
