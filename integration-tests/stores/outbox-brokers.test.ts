import { channelOf, ignore, systemClock, type Transport } from '@waybill/core/internal'
import { beforeAll, describe, expect, it } from 'vitest'
import { command, event, transportFromUrl, type Bus, type TransactionalBus } from 'waybill'
import type { PostgresStoreOptions } from 'waybill/postgres'
import { z } from 'zod'
import { liveName } from '../../packages/sqs/src/topology/names.js'
import { refusal } from '../brokers/sqs/stand-in/stand-in.js'
import { alterQueue, alterTopic, limitSize, withNats } from '../support/broker-admin.js'
import { beforeEachCreation, clearedAfterTest } from '../support/connection.js'
import { problemsOf, range, reports } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { quiet, until } from '../support/wait.js'
import { Bank, poolOn, type Sql } from './bank.js'
import { RABBITMQ_MAX_BYTES, standInFor, startWithAccounts, type BrokerWithAccounts } from './brokers-with-accounts.js'

const urls = await need('postgres', 'kafka', 'rabbitmq', 'nats', 'sqs')

const BROKERS = ['kafka', 'rabbitmq', 'nats', 'sqs'] as const
const HOUR_MS = 3_600_000
const DAY_MS = 24 * HOUR_MS
const TIMEOUT_MS = 60_000
const ACCOUNTS = ['a', 'b', 'c']

const schema = z.object({ account: z.string(), n: z.int(), pad: z.string().optional() })
type Payload = z.infer<typeof schema>
const shape = { schema, orderBy: ({ account }: Payload) => account, partitions: 1, retentionMs: DAY_MS }
const Entry = command('entry', shape)
const Entered = event('entered', shape)
type Either = typeof Entry | typeof Entered

const open = () => Bank.on(poolOn(urls?.postgres ?? ''))

/** Collects each account's numbers that a bus handles, in the order of their first arrival. */
function gather(bus: Bus, contract: Either): Record<string, number[]> {
  const seen: Record<string, number[]> = {}
  const record = ({ account, n }: Payload) => void (seen[account] = [...new Set([...(seen[account] ?? []), n])])
  if (contract.kind === 'command') bus.handle(contract, { delivery: 'at-least-once' }, record)
  else bus.subscribe(contract, { delivery: 'at-least-once' }, record)
  return seen
}

async function reader(bank: Bank, transport: Transport, contract: Either = Entry) {
  const bus = bank.bus({ service: 'reader', transport })
  const seen = gather(bus, contract)
  await bus.start()
  return seen
}

async function busWithStore(bank: Bank, transport: Transport, options: PostgresStoreOptions = {}) {
  const bus = bank.busWithStore({ pollMs: 20, ...options }, { transport })
  await bus.start()
  return bus
}

function commit(bank: Bank, bus: TransactionalBus<Sql>, payloads: Payload[], contract: Either = Entry) {
  return bank.transaction(async (tx) => {
    for (const payload of payloads) {
      await (contract.kind === 'command' ? bus.send(contract, payload, { tx }) : bus.publish(contract, payload, { tx }))
    }
  })
}

const entries = (numbers: number[], accounts = ACCOUNTS) =>
  numbers.flatMap((n) => accounts.map((account) => ({ account, n })))
const inOrder = (count: number, accounts = ACCOUNTS) =>
  Object.fromEntries(accounts.map((account) => [account, range(count)]))

function arrives(seen: object, expected: object) {
  return expect.poll(() => seen).toEqual(expected)
}

function shows(bus: Bus, problem: RegExp) {
  return expect.poll(() => problemsOf(bus)).toMatch(problem)
}

async function recovers(bank: Bank, bus: Bus) {
  await until('an empty outbox', async () => (await bank.count('outbox')) === 0, TIMEOUT_MS)
  await shows(bus, /^$/)
}

/** Rows are committed before, while and after `problem` shows. None is set aside, and all arrive in order after `heal`. */
async function expectToWait(
  bank: Bank,
  bus: TransactionalBus<Sql>,
  { seen, problem, heal, contract }: { seen: object; problem: RegExp; heal: () => unknown; contract?: Either },
) {
  const setAside = reports('set-aside', bus)
  await commit(bank, bus, entries([0, 1]), contract)
  await shows(bus, problem)
  await commit(bank, bus, entries([2]), contract)
  const waiting = await bank.rows(`select from ${bank.schema}.waybill_outbox where set_aside_at is null`)
  expect([waiting.length, seen]).toEqual([9, {}])
  await heal()
  await commit(bank, bus, entries([3]), contract)
  await arrives(seen, inOrder(4))
  await recovers(bank, bus)
  expect(setAside).toEqual([])
}

describe.runIf(urls).each(BROKERS)('the outbox on %s', (name) => {
  let broker: BrokerWithAccounts
  beforeAll(async () => {
    broker = await startWithAccounts[name]()
    return () => broker.stop()
  })

  it("waits out denied access, shows it in health(), and keeps each key's order", async () => {
    const bank = await open()
    const access = await broker.access(bank.namespace)
    const seen = await reader(bank, await transportFromUrl(access.url))
    const bus = await busWithStore(bank, await transportFromUrl(access.limitedUrl))
    await access.allowSends(false)
    const problem = /Relaying.*(Not authorized|ACCESS.REFUSED|may not publish|AccessDenied)/
    await expectToWait(bank, bus, { seen, problem, heal: () => access.allowSends(true) })
  })

  if (name === 'kafka')
    it('waits while the clock of its relay is two hours ahead', async () => {
      const bank = await open()
      // Only a topic that goes by its writers' clocks refuses a record for its time.
      const url = new URL(broker.url)
      url.searchParams.set('topicConfig.message.timestamp.type', '')
      const transport = await transportFromUrl(url.href)
      const seen = await reader(bank, transport)
      let aheadMs = 2 * HOUR_MS
      const clock = { ...systemClock, now: () => Date.now() + aheadMs }
      const bus = await busWithStore(bank, {
        ...transport,
        harness: { clock, register: ignore, track: ignore, entered: ignore },
      })
      await expectToWait(bank, bus, { seen, problem: /Relaying.*timestamp/, heal: () => (aheadMs = 0) })
    })

  if (name === 'sqs')
    it.each([
      ['SignatureDoesNotMatch', 403],
      ['RequestInTheFuture', 400],
    ])('waits while AWS answers the clock of its relay with %s', async (code, status) => {
      const bank = await open()
      const { aws, url } = await standInFor(broker.url)
      const transport = await transportFromUrl(url)
      const seen = await reader(bank, transport)
      const bus = await busWithStore(bank, transport)
      aws.intercept.SendMessageBatch = () => refusal(code, 'the signature has another time', status)
      await expectToWait(bank, bus, {
        seen,
        problem: new RegExp(code),
        heal: () => delete aws.intercept.SendMessageBatch,
      })
    })

  if (name !== 'rabbitmq')
    it('waits until the broker has the longer retention of a new release', async () => {
      const bank = await open()
      const transport = await transportFromUrl(broker.url)
      // NATS keeps a command until it is handled, and on SQS an event's sender checks no queue.
      const longer = { ...shape, retentionMs: 2 * DAY_MS }
      const [before, contract] =
        name === 'nats' ? [Entered, event('entered', longer)] : [Entry, command('entry', longer)]
      const seen = await reader(bank, transport, before)
      const resource = channelOf(contract, bank.namespace).name
      const keptMs = 3 * DAY_MS
      function heal() {
        if (name === 'kafka') return alterTopic(broker.url, resource, { 'retention.ms': String(keptMs) })
        if (name === 'nats')
          return withNats(broker.url, ({ streams }) => streams.update(resource, { max_age: keptMs * 1e6 }))
        return alterQueue(broker.url, liveName(resource, true), { MessageRetentionPeriod: String(keptMs / 1000) })
      }
      const problem = /Relaying.*(has a retention of|keeps messages for)/s
      await expectToWait(bank, await busWithStore(bank, transport), { seen, problem, heal, contract })
    })

  if (name === 'rabbitmq')
    it('relays the rows of a release with a longer retention at once', async () => {
      const bank = await open()
      const transport = await transportFromUrl(broker.url)
      const seen = await reader(bank, transport)
      const bus = await busWithStore(bank, transport)
      await commit(bank, bus, entries([0, 1]), command('entry', { ...shape, retentionMs: 2 * DAY_MS }))
      await arrives(seen, inOrder(2))
    })

  it('sets aside a message that is too large, and holds back the later rows of its key alone', async () => {
    const bank = await open()
    const transport = await transportFromUrl(broker.url)
    const seen = await reader(bank, transport)
    const bus = await busWithStore(bank, transport)
    const setAside = reports('set-aside', bus)
    await commit(bank, bus, entries([0]))
    await arrives(seen, inOrder(1))
    if (name !== 'rabbitmq') await limitSize(name, broker, channelOf(Entry, bank.namespace), RABBITMQ_MAX_BYTES)

    // The messages of a and c are too large only as one batch.
    const padded = (account: string, bytes: number) => ({ account, n: 1, pad: 'x'.repeat(bytes) })
    await commit(bank, bus, [padded('a', 150_000), padded('b', 250_000), padded('c', 150_000), ...entries([2])])
    await shows(bus, /set aside/)
    await commit(bank, bus, entries([3]))
    await arrives(seen, { ...inOrder(4), b: [0] })
    await until('only the rows of b', async () => (await bank.count('outbox')) === 3, TIMEOUT_MS)
    expect(setAside).toHaveLength(1)
    expect(await bank.rows(`select from ${bank.schema}.waybill_outbox where error is not null`)).toHaveLength(1)
    expect(seen.b).toEqual([0])
  })

  it('gives its rows to no other broker, of its own kind or another', async () => {
    const bank = await open()
    const otherKind = name === 'nats' ? 'sqs' : 'nats'
    const own = await transportFromUrl(broker.url)
    const others = [broker.neighbourUrl ?? urls?.[name], urls?.[otherKind]].map(async (url = '', index) => {
      const transport = clearedAfterTest(await transportFromUrl(url))
      return {
        account: `other-${index}`,
        seen: await reader(bank, transport),
        bus: await busWithStore(bank, transport),
      }
    })
    const neighbours = await Promise.all(others)
    const seen = await reader(bank, own)

    await commit(bank, await busWithStore(bank, own, { relay: false }), entries(range(5), ['own']))
    for (const { account, bus } of neighbours) await commit(bank, bus, entries(range(5), [account]))
    for (const { account, seen } of neighbours) await arrives(seen, inOrder(5, [account]))
    await until('only its rows', async () => (await bank.count('outbox')) === 5, TIMEOUT_MS)

    const all = [...neighbours, { account: 'own', seen, bus: await busWithStore(bank, own) }]
    for (let n = 5; n < 15; n++) await Promise.all(all.map(({ account, bus }) => commit(bank, bus, [{ account, n }])))
    for (const { account, seen } of all) await arrives(seen, inOrder(15, [account]))
    for (const { bus } of all) await recovers(bank, bus)
  })

  it('relays rows that were written under another host name and password', async () => {
    const bank = await open()
    const [alias, transport] = [await transportFromUrl(broker.aliasUrl), await transportFromUrl(broker.url)]
    expect(alias.address).not.toBe(transport.address)
    const seen = await reader(bank, transport)
    const writer = await busWithStore(bank, alias, { relay: false })
    await commit(bank, writer, entries([0, 1]))
    await writer.stop()
    const bus = await busWithStore(bank, transport)
    await commit(bank, bus, entries([2]))
    await arrives(seen, inOrder(3))
    await recovers(bank, bus)
  })

  it('gives the events that wait at start() to a group that this start creates', async () => {
    const bank = await open()
    const transport = await transportFromUrl(broker.url)
    const writer = await busWithStore(bank, transport, { relay: false })
    await commit(bank, writer, entries(range(5)), Entered)
    await writer.stop()
    // A relay that began too early has time to empty the outbox.
    let headStart: Promise<void> | undefined
    const bus = bank.busWithStore(
      { pollMs: 20 },
      { transport: beforeEachCreation(transport, () => (headStart ??= quiet())) },
    )
    const seen = gather(bus, Entered)
    await bus.start()
    await arrives(seen, inOrder(5))
  })
})
