import { randomUUID } from 'node:crypto'
import { setTimeout as delay } from 'node:timers/promises'
import { ignore } from '@waybill/core/internal'
import { startCluster, type Cluster } from '@waybill/lab'
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { command, createBus, event, transportFromUrl, type Bus } from 'waybill'
import { z } from 'zod'

const schema = z.object({ key: z.string() })
const Post = command('post', { schema, orderBy: ({ key }) => key, partitions: 3 })
const Paid = event('paid', { schema })
const delivery = 'at-least-once'
const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore }
const eventually = (check: () => unknown): Promise<unknown> => vi.waitFor(check, { timeout: 120_000, interval: 250 })

describe.each(['kafka', 'rabbitmq', 'nats'] as const)('a cluster of %s', (kind) => {
  let cluster: Cluster

  beforeAll(async () => {
    cluster = await startCluster(kind)
    return () => cluster.stop()
  })

  /** Starts a bus, which adds the key of each command to `handled`. */
  async function worker(namespace: string, handled: string[], query = ''): Promise<Bus> {
    const bus = createBus({
      service: 'test',
      namespace,
      logger,
      transport: await transportFromUrl(cluster.url + query),
    })
    onTestFinished(() => bus.stop({ timeoutMs: 0 }))
    bus.handle(Post, { delivery }, ({ key }) => void handled.push(key))
    bus.subscribe(Paid, { delivery }, ignore)
    await bus.start()
    return bus
  }

  /** Starts a bus in a new namespace, and sees one message through it. */
  async function provision(query = ''): Promise<string> {
    const namespace = randomUUID().slice(0, 8)
    const handled: string[] = []
    const bus = await worker(namespace, handled, query)
    await bus.send(Post, { key: 'a' })
    await eventually(() => expect(handled).toContain('a'))
    await bus.stop()
    return namespace
  }

  async function replicasIn(namespace: string): Promise<number[]> {
    return [...new Set((await cluster.resources(namespace)).map(({ replicas }) => replicas))]
  }

  test('holds three copies of everything by default, dead letters and waiting messages included', async () => {
    const namespace = await provision()
    expect(await replicasIn(namespace)).toEqual([3])
    const aside = (await cluster.resources(namespace)).filter(({ live }) => !live).map(({ name }) => name)
    expect(aside).toEqual(expect.arrayContaining([expect.stringMatching(/dead/), expect.stringMatching(/wait/)]))
  })

  test('starts every bus of a fleet that sets up one topology together, and loses no first message', async () => {
    const keys = ['a', 'b', 'c', 'd', 'e', 'f']
    for (let round = 0; round < 16; round++) {
      const namespace = randomUUID().slice(0, 8)
      const handled: string[] = []
      const join = async (key: string, place: number): Promise<Bus> => {
        await delay(place * round * 5)
        const bus = await worker(namespace, handled)
        await bus.send(Post, { key })
        return bus
      }
      const fleet = await Promise.all(keys.map(join))
      await eventually(() => expect(new Set(handled)).toEqual(new Set(keys)))
      await Promise.all(fleet.map((bus) => bus.stop()))
    }
  })

  test.for([1, 2])('obeys replicas=%i, and the lab then kills no leader', async (replicas) => {
    const namespace = await provision(`?replicas=${replicas}`)
    expect(await replicasIn(namespace)).toEqual([replicas])
    await expect(cluster.killLeader(namespace)).rejects.toThrow(`is on ${replicas} of the 3`)
  })

  test('has no leader to kill in an empty namespace, and no node to revive', async () => {
    await expect(cluster.killLeader('absent')).rejects.toThrow('leads a live resource')
    await expect(cluster.revive()).rejects.toThrow('no killed node')
  })

  test('loses the node that led the most, and gives no fewer copies to what is created meanwhile', async () => {
    const namespace = await provision()
    const leaders = async (): Promise<(string | undefined)[]> =>
      (await cluster.resources(namespace)).filter((it) => it.live).map((it) => it.leader)
    const before = await leaders()
    const led = (node: string | undefined): number => before.filter((leader) => leader === node).length

    await cluster.killLeader(namespace)
    await expect(cluster.killLeader(namespace)).rejects.toThrow('revive()')
    await eventually(async () => {
      const after = await leaders()
      expect(after).not.toContain(undefined)
      expect(before.filter((node) => !after.includes(node)).map(led)).toContain(Math.max(...before.map(led)))
    })
    const meanwhile = await provision()
    await cluster.revive()

    expect(await replicasIn(meanwhile)).toEqual([3])
    expect((await cluster.resources(namespace)).filter(({ current }) => current !== 3)).toEqual([])
  })
})
