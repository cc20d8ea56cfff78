import { describe, expect, it, onTestFinished } from 'vitest'
import { command, createBus, event, transportFromUrl, type Bus, type BusOptions } from 'waybill'
import { postgresStore } from 'waybill/postgres'
import type { Transport } from 'waybill/transport'
import { z } from 'zod'
import { clearedAfterTest, silentLogger } from '../support/connection.js'
import { problemsOf, reports, stoppedAfterTest, uniqueName } from '../support/fixture.js'
import { emptyPGlite } from '../support/pglite.js'
import { need, withLongTimeouts, withOption } from '../support/servers.js'
import { proxyTo, type TcpProxy } from '../support/tcp-proxy.js'
import { eventually } from '../support/wait.js'

const Charge = command('charge', { schema: z.int() })
const Charged = event('charged', { schema: z.int() })
const AT_LEAST_ONCE = { delivery: 'at-least-once' } as const

const urls = await need('sqs', 'kafka')

/** Only a timeout ends a connection to a silent Kafka. If a busy machine reaches it later on, the bus tries again. */
const TIMEOUTS = {
  kafka: (url: string) => withOption(url, 'connectTimeoutMs=3000'),
  sqs: withLongTimeouts,
}

async function direct(name: 'sqs' | 'kafka'): Promise<Transport> {
  return clearedAfterTest(await transportFromUrl(withLongTimeouts(urls?.[name] ?? '')))
}

async function behindProxy(name: 'sqs' | 'kafka'): Promise<{ transport: Transport; proxy: TcpProxy }> {
  const url = urls?.[name] ?? ''
  const server = new URL(url).searchParams.get('endpoint') ?? url
  const proxy = await proxyTo(server)
  const proxied = url.replace(new URL(server).host, new URL(proxy.url).host)
  return { proxy, transport: clearedAfterTest(await transportFromUrl(TIMEOUTS[name](proxied))) }
}

function shop(commands: Transport, events: Transport, options: Partial<BusOptions> = {}): Bus {
  const routes = [{ contracts: [Charged], transport: events }]
  const identity = { service: 'shop', namespace: uniqueName(), logger: silentLogger }
  return stoppedAfterTest(createBus({ ...identity, transport: commands, routes, ...options }))
}

function handleAll(bus: Bus): Set<string> {
  const seen = new Set<string>()
  bus.handle(Charge, AT_LEAST_ONCE, (n) => seen.add(`charge ${n}`))
  bus.subscribe(Charged, AT_LEAST_ONCE, (n) => seen.add(`charged ${n}`))
  return seen
}

function restore(proxy: TcpProxy): void {
  proxy.restore()
  proxy.cut()
}

describe.runIf(urls)('with commands on SQS and events on Kafka', () => {
  it('keeps events going while SQS is silent and its send buffer is full, names SQS, and recovers', async () => {
    const [{ transport: commands, proxy }, events] = [await behindProxy('sqs'), await direct('kafka')]
    const bus = shop(commands, events, { sendBuffer: { messages: 2 } })
    const seen = handleAll(bus)
    await bus.start()

    proxy.silence()
    proxy.cut()
    const waiting = Promise.all([bus.send(Charge, 1), bus.send(Charge, 2)])
    await expect(bus.send(Charge, 3)).rejects.toMatchObject({ code: 'SEND_BUFFER_FULL' })
    await eventually(() => expect(problemsOf(bus)).toContain(`SQS at ${commands.address}`))
    await bus.publish(Charged, 4)
    await eventually(() => expect(seen).toEqual(new Set(['charged 4'])))
    await eventually(() => expect(problemsOf(bus)).not.toContain('Kafka'))

    restore(proxy)
    await waiting
    await eventually(() => expect(seen).toEqual(new Set(['charged 4', 'charge 1', 'charge 2'])))
    await eventually(() => expect(bus.health().status).toBe('healthy'))
  })

  // Kafka tells its clients its own port, so the proxy can keep a bus from it only before the first connection.
  it('starts while Kafka is silent, and an effectively-once handler on SQS publishes there once it is back', async () => {
    const database = await emptyPGlite()
    onTestFinished(() => database.close())
    const [commands, { transport: events, proxy }] = [await direct('sqs'), await behindProxy('kafka')]
    const namespace = uniqueName()
    const ids = new Set<string>()
    const listener = shop(commands, await direct('kafka'), { service: 'mail', namespace })
    listener.subscribe(Charged, AT_LEAST_ONCE, (_, ctx) => ids.add(ctx.id))
    await listener.start()

    const routes = [{ contracts: [Charged], transport: events }]
    const store = postgresStore(database)
    const bus = createBus({ service: 'shop', namespace, transport: commands, routes, store, logger: silentLogger })
    let runs = 0
    bus.handle(Charge, { delivery: 'effectively-once' }, async (n, ctx) => {
      runs++
      await ctx.publish(Charged, n)
    })
    const duplicates = reports('duplicate', bus)
    proxy.silence()
    await stoppedAfterTest(bus).start()
    expect(problemsOf(bus)).toContain(`Kafka at ${events.address}`)

    await bus.send(Charge, 1, { id: 'once' })
    await eventually(async () => expect((await bus.stats()).store).toMatchObject({ inbox: 1, outboxBacklog: 1 }))
    await bus.send(Charge, 1, { id: 'once' })
    await eventually(() => expect(duplicates).not.toEqual([]))

    restore(proxy)
    await eventually(async () => expect((await bus.stats()).store).toMatchObject({ outboxBacklog: 0 }))
    await eventually(() => expect([runs, ids.size, bus.health().status]).toEqual([1, 1, 'healthy']))
  })
})
