import { setTimeout as delay } from 'node:timers/promises'
import { deferred } from '@waybill/core/internal'
import { freePort, startServer } from '@waybill/lab'
import { connect } from 'nats'
import { expect, test, vi } from 'vitest'
import { command, event } from 'waybill'
import { z } from 'zod'
import { busesOf, enterLameDuckMode, range } from '../brokers/nats/rig.js'

const schema = z.object({ key: z.string(), n: z.int(), pad: z.string().default('') })
const Post = command('post', { schema, orderBy: ({ key }) => key, partitions: 16 })
const Hold = command('hold', { schema })
const Seen = event('seen', { schema, durability: 'transient' })
const delivery = 'at-least-once'
const eventually = (check: () => unknown): Promise<unknown> => vi.waitFor(check, { timeout: 60_000, interval: 50 })

test('a rolling restart through lame duck mode costs no lease, and leaves no partition waiting', async (context) => {
  const peers = await Promise.all(range(3).map(() => freePort()))
  const routes = peers.map((port) => `"nats://127.0.0.1:${port}"`).join()
  const nodes = await Promise.all(
    peers.map((port) =>
      startServer('nats', {
        configuration: `server_name: n${port}\nmax_pending: 4MB\ncluster { name: c, listen: "127.0.0.1:${port}", routes: [${routes}] }`,
      }),
    ),
  )
  context.onTestFinished(async () => {
    await Promise.all(nodes.map((node) => node.stop()))
  })
  const hosts = nodes.map(({ port }) => `127.0.0.1:${port}`)
  const bare = await connect({ servers: hosts, maxReconnectAttempts: -1, reconnectTimeWait: 100 })
  context.onTestFinished(() => bare.close())
  await eventually(async () =>
    (await bare.jetstreamManager({ timeout: 1000 })).streams.add({ name: 'ready', num_replicas: 3 }),
  )

  const gate = deferred()
  const held: AbortSignal[] = []
  const keys = range(32).map(String)
  const runs = new Map(keys.map((key) => [key, new Array<number>()]))
  let seen = 0
  // The lease outlasts the test, so no partition goes on by a redelivery.
  const url = `nats://${hosts.join()}?leaseMs=600000&maxPendingBytes=4194304`
  const bus = await busesOf(context).start(url, (bus) => {
    bus.handle(Post, { delivery }, ({ key, n }) => void runs.get(key)?.push(n))
    bus.subscribe(Seen, { delivery: 'at-most-once' }, () => {
      seen++
    })
    bus.handle(Hold, { delivery, timeoutMs: 300_000 }, (_, { signal }) => {
      held.push(signal)
      return gate.promise
    })
  })
  await bus.send(Hold, { key: '', n: 0 })
  await eventually(() => expect(held).toHaveLength(1))
  let rounds = 0
  async function underLoad(work: () => Promise<void>): Promise<void> {
    const load = new AbortController()
    const working = work().finally(() => load.abort())
    for (; !load.signal.aborted && rounds < 5000; rounds++) {
      const pad = rounds % 20 === 0 ? 'x'.repeat(200_000) : ''
      await Promise.all(keys.map((key) => bus.send(Post, { key, n: rounds, pad })))
      await bus.publish(Seen, { key: '', n: rounds })
      await delay(50)
    }
    await working
    await eventually(() => expect([...runs.values()].map((run) => new Set(run).size)).toEqual(keys.map(() => rounds)))
  }
  for (const node of nodes) {
    await enterLameDuckMode(node)
    // A leader that steps down drops the deliveries that it is replicating, so the load begins once it has.
    await eventually(async () => expect(await node.logs()).toContain('Initiating JetStream Shutdown'))
    await underLoad(async () => {
      await eventually(async () => expect(await node.logs()).toContain('Server Exiting'))
      await node.restart()
      await eventually(async () => {
        const { cluster } = await (await bare.jetstreamManager({ timeout: 1000 })).streams.info('ready')
        expect(cluster?.replicas?.map(({ current }) => current)).toEqual([true, true])
      })
      const before = rounds
      await eventually(() => expect(rounds).toBeGreaterThan(before + 40))
    })
  }
  for (const run of runs.values()) expect(run).toEqual(run.toSorted((a, b) => a - b))
  expect([held.map(({ aborted }) => aborted), seen]).toEqual([[false], rounds])
  for (const node of nodes) expect(await node.logs()).not.toContain('Slow Consumer')
  gate.resolve()
})
