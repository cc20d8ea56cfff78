import type { Server } from '@waybill/lab'
import { Redis } from 'ioredis'
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { createClient } from 'redis'
import { describe, expect, it, onTestFinished } from 'vitest'
import type { Handler } from 'waybill'
import { redisDedupe, type RedisClient, type RedisDedupeOptions } from 'waybill/redis'
import { channelOf, ignore } from '@waybill/core/internal'
import { builtProgram } from '../support/builds.js'
import { deadLettersOf, problemsOf, range, reports, Fixture } from '../support/fixture.js'
import { needPrivate } from '../support/servers.js'
import { SkippableClock } from '../support/skippable-clock.js'
import { proxyTo } from '../support/tcp-proxy.js'
import { gate, quiet, until, untilCount } from '../support/wait.js'
import { Charge, Charged } from './bank.js'

const [valkey, redis] = await Promise.all([needPrivate('redis'), needPrivate('redis-server')])

function ioredis(url: string, options: { autoResendUnfulfilledCommands?: boolean; keyPrefix?: string } = {}) {
  const client = new Redis(url, options)
  onTestFinished(() => client.disconnect())
  return client
}

async function nodeRedis(url: string) {
  const client = createClient({ url })
  onTestFinished(() => client.destroy())
  await client.connect()
  return client
}

const LONG_LIMITS = { ttlMs: 60_000, timeoutMs: 20_000 }

type Connect = (url: string) => RedisClient | Promise<RedisClient>

/** A running bus whose handler has one attempt. Redis counts as down only if the test skips time. */
async function worker(
  fixture: Fixture,
  client: RedisClient,
  handler: Handler<{ n: number }>,
  options: Partial<RedisDedupeOptions> = {},
) {
  const time = new SkippableClock()
  const bus = fixture.bus({ transport: time.on(fixture.transport) })
  const dedupe = redisDedupe(client, { ...LONG_LIMITS, ...options })
  bus.handle(Charge, { delivery: 'at-least-once', dedupe, retry: { attempts: 1 } }, handler)
  const seen = {
    received: reports('received', bus),
    acknowledged: reports('acknowledged', bus),
    duplicates: reports('duplicate', bus),
  }
  await bus.start()
  return { bus, time, ...seen }
}

const keyOf = (fixture: Fixture, n: number) => `waybill:${channelOf(Charge, fixture.namespace).name}:charge-${n}`

function defineDedupe(server: Server, connect: Connect) {
  const inspector = () => ioredis(server.url).on('error', ignore)

  it('keeps copies out of a batch, and marks no id done in a call that threw', async () => {
    const bus = new Fixture().bus()
    const [acknowledged, done] = [reports('acknowledged', bus), [] as number[]]
    const dedupe = redisDedupe(await connect(server.url), LONG_LIMITS)
    bus.handleBatch(Charge, { delivery: 'at-least-once', dedupe, retry: { attempts: 1 } }, (items) => {
      if (items.some(({ payload }) => payload.n === 3)) throw new Error('three')
      done.push(...items.map(({ payload }) => payload.n))
    })
    await bus.start()
    await Promise.all([1, 2, 1, 3, 4].map((n) => bus.send(Charge, { n })))
    await untilCount('acknowledgements', acknowledged, 5)
    expect([done.sort(), (await deadLettersOf(bus, Charge)).length]).toEqual([[1, 2, 4], 1])
  })

  it('marks an id done after its handler, and then skips it', async () => {
    const [fixture, keys] = [new Fixture(), inspector()]
    const during: unknown[] = []
    const { bus, acknowledged, duplicates } = await worker(fixture, await connect(server.url), async () => {
      during.push(await keys.get(keyOf(fixture, 1)))
    })
    for (const count of [1, 2]) {
      await bus.send(Charge, { n: 1 })
      await untilCount('acknowledgements', acknowledged, count)
    }
    expect(during).toEqual([expect.stringMatching(/^[\da-f-]{36}$/)])
    expect([duplicates.length, await keys.get(keyOf(fixture, 1))]).toEqual([1, 'done'])
  })

  it('tells groups apart, and ids with NUL and emoji', async () => {
    const bus = new Fixture().bus()
    const dedupe = redisDedupe(await connect(server.url), LONG_LIMITS)
    const [processed, acknowledged] = [reports('processed', bus), reports('acknowledged', bus)]
    for (const group of ['a', 'b']) bus.subscribe(Charged, { delivery: 'at-least-once', dedupe, group }, ignore)
    await bus.start()
    const ids = ['a', 'a\0', '💸', '💳']
    for (const id of [...ids, ...ids]) await bus.publish(Charged, { n: 1 }, { id })
    await untilCount('acknowledgements', acknowledged, 16)
    expect(processed).toHaveLength(8)
  })

  it('renews a claim past its lease, and a copy waits unacknowledged until the first run has failed', async () => {
    const [fixture, keys] = [new Fixture(), inspector()]
    const fail = gate()
    let runs = 0
    const handler = async () => {
      if (++runs > 1) return
      await fail.opened
      throw new Error('declined')
    }
    const { bus, received, acknowledged, duplicates } = await worker(fixture, await connect(server.url), handler, {
      leaseMs: 4500,
    })
    for (const n of [1, 1]) await bus.send(Charge, { n })
    await untilCount('copies', received, 2)
    await until('the first run', () => runs > 0)
    await keys.set(`${fixture.namespace}:clock`, '', 'PX', 5000)
    await until('more than a lease to pass', async () => {
      expect(await keys.exists(keyOf(fixture, 1)), 'the claim').toBe(1)
      return (await keys.exists(`${fixture.namespace}:clock`)) === 0
    })
    expect([runs, acknowledged, bus.health().status]).toEqual([1, [], 'healthy'])

    fail.open()
    await untilCount('acknowledgements', acknowledged, 2)
    expect([runs, duplicates, await keys.get(keyOf(fixture, 1))]).toEqual([2, [], 'done'])
  })

  it('frees the claim at a failure, so that the redrive runs', async () => {
    const [fixture, keys] = [new Fixture(), inspector()]
    let runs = 0
    const handler = () => (++runs === 1 ? Promise.reject(new Error('declined')) : undefined)
    const { bus, acknowledged } = await worker(fixture, await connect(server.url), handler, { leaseMs: 600_000 })
    await bus.send(Charge, { n: 1 })
    await untilCount('acknowledgements', acknowledged, 1)
    expect(await keys.get(keyOf(fixture, 1))).toBeNull()
    await bus.deadLetters(Charge).redrive()
    await untilCount('acknowledgements', acknowledged, 2)
    expect(runs).toBe(2)
  })

  it('runs an id again after its TTL', async () => {
    const [fixture, keys] = [new Fixture(), inspector()]
    let runs = 0
    const { bus, acknowledged } = await worker(fixture, await connect(server.url), () => runs++, { ttlMs: 50 })
    for (const count of [1, 2]) {
      await bus.send(Charge, { n: 1 })
      await untilCount('acknowledgements', acknowledged, count)
      await until('the mark to expire', async () => (await keys.exists(keyOf(fixture, 1))) === 0)
    }
    expect(runs).toBe(2)
  })

  it('while the server is down, messages wait, health() says why, and no handler runs twice', async () => {
    const fixture = new Fixture()
    const killed = gate()
    const runs: number[] = []
    const handler = ({ n }: { n: number }) => (runs.push(n), killed.opened)
    const { bus, time, acknowledged } = await worker(fixture, await connect(server.url), handler, { leaseMs: 1000 })
    await bus.send(Charge, { n: 0 })
    await untilCount('runs', runs, 1)
    await server.kill()
    killed.open()
    for (const n of range(9)) await bus.send(Charge, { n: n + 1 })
    await time.skipUntil('the problem', () => /^Redis: Cannot use Redis/m.test(problemsOf(bus)))
    expect([runs, acknowledged, bus.health().status]).toEqual([[0], [], 'unhealthy'])

    await server.restart()
    await untilCount('acknowledgements', acknowledged, 10)
    await until('health', () => bus.health().status === 'healthy')
    expect([runs.sort(), await deadLettersOf(bus, Charge)]).toEqual([range(10), []])
  })
}

for (const [name, server] of [
  ['Valkey', valkey],
  ['Redis', redis],
] as const) {
  if (server === undefined) continue
  describe(`dedupe on ${name} with ioredis`, () => defineDedupe(server, ioredis))
  describe(`dedupe on ${name} with node-redis`, () => defineDedupe(server, nodeRedis))

  it(`on ${name}, a message whose worker died with the claim is handled, not dropped`, async () => {
    const fixture = new Fixture()
    let runs = 0
    const { bus, acknowledged, duplicates } = await worker(fixture, await nodeRedis(server.url), () => runs++)
    const keys = ioredis(server.url)
    const program = await builtProgram(new URL('dedupe-process.ts', import.meta.url))
    const child = fork(program, [server.url, fixture.namespace])
    onTestFinished(() => void child.kill())
    expect(await once(child, 'exit')).toEqual([null, 'SIGKILL'])
    await bus.send(Charge, { n: 1 })
    await quiet()
    expect([runs, acknowledged]).toEqual([0, []])

    // Brings the end of the lease forward. `XX` acts only on a key that has an expiry.
    expect(await keys.pexpire(keyOf(fixture, 1), 1, 'XX')).toBe(1)
    await untilCount('acknowledgements', acknowledged, 1)
    expect([runs, duplicates]).toEqual([1, []])
  })
}

if (valkey) {
  it('recovers from a silent server, also when the client never settles what it sent meanwhile', async () => {
    const proxy = await proxyTo(valkey.url)
    const client = ioredis(proxy.url, { autoResendUnfulfilledCommands: false })
    // With this option ioredis 6 rejects what was under way when it reconnects. Version 5 leaves it pending for ever.
    const asVersion5: RedisClient = {
      on: (event, listener) => client.on(event, listener),
      call: (command: string, ...args: string[]) => client.call(command, ...args).catch(() => gate().opened),
    }
    const { bus, time, acknowledged } = await worker(new Fixture(), asVersion5, ignore)
    proxy.silence()
    await bus.send(Charge, { n: 1 })
    await time.skipUntil('the problem', () => problemsOf(bus).includes('Cannot use Redis: no answer within 20000 ms'))
    proxy.restore()
    proxy.cut()
    await time.skipUntil('the acknowledgement', () => acknowledged.length > 0)
    expect(await deadLettersOf(bus, Charge)).toEqual([])
  })

  it("uses one key for the claim and the mark under ioredis's keyPrefix", async () => {
    const { bus, duplicates } = await worker(new Fixture(), ioredis(valkey.url, { keyPrefix: 'app:' }), ignore, {
      leaseMs: 600_000,
    })
    for (const n of [1, 1]) await bus.send(Charge, { n })
    await untilCount('duplicates', duplicates, 1)
  })

  it('runs no handler while the server is out of memory', async () => {
    const client = ioredis(valkey.url)
    let runs = 0
    const { bus, acknowledged } = await worker(new Fixture(), client, () => runs++)
    await client.config('SET', 'maxmemory', '1')
    await bus.send(Charge, { n: 1 })
    await until('the problem', () => problemsOf(bus).includes('OOM'))
    await quiet()
    expect([runs, acknowledged]).toEqual([0, []])
    await client.config('SET', 'maxmemory', '0')
    await untilCount('acknowledgements', acknowledged, 1)
    expect(runs).toBe(1)
  })

  it('start() rejects a client that was never connected', async () => {
    await expect(worker(new Fixture(), createClient({ url: valkey.url }), ignore)).rejects.toMatchObject({
      code: 'STORE_UNAVAILABLE',
    })
  })
}
