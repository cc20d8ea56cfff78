/** Faults that need `rabbitmqctl`, a restart or a blocked event loop, on a private server. */
import { setTimeout as delay, setImmediate } from 'node:timers/promises'
import { applicationOf } from '@waybill/core/operating'
import { deferred, ignore, subscriptionOf } from '@waybill/core/internal'
import { startServer } from '@waybill/lab'
import type { ConfirmChannel } from 'amqplib'
import { afterAll, describe, test, vi } from 'vitest'
import { command, createBus, transportFromUrl, type Bus } from 'waybill'
import { connectionTo } from '../../support/connection.js'
import { eventually } from '../../support/wait.js'
import { delivery, failing, listed, logger, Paid, Pay, Post, range, schema, setUp } from './rig.js'

const server = await startServer('rabbitmq')
afterAll(() => server.stop())
const { url } = server

const Single = command('single', { schema, orderBy: ({ key }) => key, partitions: 1 })

const stall = (ms: number) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms)

/** Blocks the event loop just after the messages have left, so that their deliveries wait in the worker's socket. */
async function sendAndStall(bare: ConfirmChannel, queue: string, ms: number, count = 1): Promise<void> {
  await setImmediate()
  for (const n of range(count)) bare.sendToQueue(queue, Buffer.from(JSON.stringify({ n })))
  // amqplib schedules its write on the next tick, with setImmediate.
  await new Promise((resolve) => process.nextTick(resolve))
  await setImmediate()
  stall(ms)
}

describe('trouble with one queue or virtual host', () => {
  // A queue that a rival creates between two of the broker's lookups gets the same kind of answer, but only by chance.
  test('a queue that the broker calls unavailable is asked for again, and never taken for missing', async (context) => {
    const { expect } = context
    const { namespace, proxy, started, nameOf } = await setUp(context, server)
    await (await started(failing)).stop()
    const queue = `rabbit_misc:r(<<"/">>, queue, <<"${nameOf(Pay)}.wait-4000">>)`
    const mark = (state: string) =>
      server.admin('eval', `rabbit_amqqueue:update(${queue}, fun(Q) -> amqqueue:set_state(Q, ${state}) end), ok.`)
    await mark('stopped')
    const transport = await transportFromUrl(url)
    const checker = createBus({ service: 'test', namespace, logger, transport, sends: [Pay], provision: false })
    await expect(checker.start()).rejects.toMatchObject({
      code: 'BROKER_ERROR',
      message: expect.stringContaining('stopped by supervisor') as string,
    })

    let refusals = 0
    const proxied = await proxy((data) => data.includes('stopped by supervisor') && ++refusals === 2 && mark('live'))
    await started(failing, `${proxied.url}?requestTimeoutMs=60000`)
    expect(refusals).toBe(2)
  })

  test('a virtual host with no room for the temporary queue that saves the others gives a warning, and works', async (context) => {
    const { expect, onTestFinished } = context
    const { namespace, nameOf } = await setUp(context, server)
    await server.admin('add_vhost', namespace)
    await server.admin('set_permissions', '-p', namespace, new URL(url).username, '.*', '.*', '.*')
    await server.admin('set_vhost_limits', '-p', namespace, '{"max-queues": 8}')
    const warn = vi.fn()
    const transport = await transportFromUrl(new URL(`/${namespace}`, url).href)
    const bus = createBus({ service: 'test', namespace, logger: { ...logger, warn }, transport, sends: [Post] })
    onTestFinished(() => bus.stop())
    await bus.start()
    expect(await bus.send(Post, { n: 1 })).toMatchObject({ stored: true })
    expect(warn).toHaveBeenCalledExactlyOnceWith(
      { service: 'test', queue: `${nameOf(Post)}.p7`, err: expect.stringContaining('queue limit') as string },
      expect.stringContaining('may not have saved a new queue'),
    )
  })

  test('a queue that is too slow to count is not taken for empty, and its letters keep their order', async (context) => {
    const { expect } = context
    const { started, nameOf } = await setUp(context, server)
    const bus = await started(failing, `${url}?requestTimeoutMs=60000`)
    const ids = ['a', 'b', 'c']
    for (const id of ids) await bus.send(Pay, { n: 1 }, { id })
    const list = async () => (await listed(bus.deadLetters(Pay))).map(({ id }) => id)
    const stats = async () => (await bus.stats()).subscriptions[0]
    await eventually(async () => expect(await list()).toEqual(ids))
    await eventually(async () => expect(await stats()).toMatchObject({ deadLetters: 3 }))

    const queue = `'%2F_${nameOf(Pay)}.dead'`
    await server.admin('eval', `sys:suspend(${queue}).`)
    const meanwhile = await stats()
    const [listing] = await Promise.all([list(), server.admin('eval', `timer:sleep(1500), sys:resume(${queue}).`)])
    expect(meanwhile).toMatchObject({ backlog: 0 })
    expect(meanwhile).not.toHaveProperty('deadLetters')
    expect(listing).toEqual(ids)
  })

  test('a worker does not take a queue without a leader for an empty one', async (context) => {
    const { expect } = context
    const { started, nameOf } = await setUp(context, server)
    const bus = await started((bus) => {
      bus.handle(Pay, { delivery }, ignore)
      bus.handle(Post, { delivery }, ignore)
    })
    const backlogs = async () => (await bus.stats()).subscriptions.map(({ backlog }) => backlog)
    const members = [nameOf(Pay), `${nameOf(Post)}.p3`].map((queue) => `{'%2F_${queue}', node()}`).join()
    const onEach = (action: string) =>
      server.admin('eval', `[ok = ra:${action}(quorum_queues, M) || M <- [${members}]].`)
    await eventually(async () => expect(await backlogs()).toEqual([0, 0]))

    await onEach('stop_server')
    const meanwhile = await bus.stats()
    await onEach('restart_server')
    expect(meanwhile).toMatchObject({ problems: [], subscriptions: [{ contract: 'pay' }, { contract: 'post' }] })
    for (const figures of meanwhile.subscriptions) {
      expect(figures).not.toHaveProperty('backlog')
      expect(figures).not.toHaveProperty('partitions')
    }
    await eventually(async () => expect(await backlogs()).toEqual([0, 0]))
  })

  test('a migration does not take a queue without a leader for an empty one', async (context) => {
    const { expect } = context
    const { namespace, started, nameOf, readyIn } = await setUp(context, server)
    await (await started()).send(Single, { n: 1 })
    const connection = await connectionTo(await transportFromUrl(url), context)
    const unfinished = async () => connection.unfinished?.(subscriptionOf(Single, namespace, 'test'))
    const queue = `${nameOf(Single)}.p0`
    const onQueue = (action: string) =>
      server.admin('eval', `ok = ra:${action}(quorum_queues, {'%2F_${queue}', node()}).`)

    await onQueue('stop_server')
    const meanwhile = { ready: await readyIn(queue), unfinished: await unfinished() }
    await onQueue('restart_server')
    expect(meanwhile).toEqual({ ready: 0, unfinished: undefined })
    await eventually(async () => expect(await unfinished()).toBe(1))
  })
})

describe('trouble with the whole broker', () => {
  test('a worker starts while a rival is still creating one of its queues', async (context) => {
    const { expect, onTestFinished } = context
    const { bare, bareChannel, proxy, started, nameOf } = await setUp(context, server)
    await (await started(failing)).stop()
    await bare.deleteQueue(nameOf(Pay))
    // The broker lists a quorum queue before this supervisor has started it.
    await server.admin('eval', 'sys:suspend(ra_server_sup_sup).')
    let resumed: Promise<unknown> | undefined
    const resume = () => (resumed ??= server.admin('eval', 'sys:resume(ra_server_sup_sup).'))
    onTestFinished(() => resume().then(ignore))
    const proxied = await proxy((data) => data.includes('noproc') && resume())
    const [rival, seen] = [await started(ignore, `${url}?requestTimeoutMs=60000`), new Set<number>()]
    const sent = rival.send(Pay, { n: 1 })
    await eventually(async () => (await bareChannel()).checkQueue(nameOf(Pay)))

    await started(
      (bus) => bus.handle(Pay, { delivery }, ({ n }) => void seen.add(n)),
      `${proxied.url}?requestTimeoutMs=60000`,
    )
    expect(resumed).toBeDefined()
    await sent
    await eventually(() => expect(seen).toEqual(new Set([1])))
  })

  test('in a resource alarm sends reject, consumers go on, health() tells and stop() returns', async (context) => {
    const { expect } = context
    const { started } = await setUp(context, server)
    const tuned = `${url}?sendTimeoutMs=1500&requestTimeoutMs=3000`
    const sender = await started()
    await Promise.all(range(100).map((n) => sender.send(Pay, { n })))
    const gate = deferred()
    let acknowledged = 0
    const bus = await started((bus) => {
      bus.handle(Pay, { delivery }, () => gate.promise)
      bus.on('acknowledged', () => {
        acknowledged++
      })
    }, tuned)
    const survivor = await started(ignore, tuned)

    await server.admin('set_vm_memory_high_watermark', '0')
    try {
      const blocked = { outcome: 'rejected', message: expect.stringMatching(/resource alarm/) as string }
      for (const each of [bus, survivor]) {
        await eventually(() => expect(each.publish(Paid, { n: 1 })).rejects.toMatchObject(blocked))
      }
      await expect(bus.publish(Paid, { n: 2 })).rejects.toThrow(/resource alarm.*not stored/)
      await eventually(() => expect(JSON.stringify(bus.health())).toMatch(/resource alarm/))
      gate.resolve()
      await eventually(() => expect(acknowledged).toBe(100))
      await bus.stop()
    } finally {
      await server.admin('set_vm_memory_high_watermark', '0.6')
    }
    await eventually(() => survivor.publish(Paid, { n: 3 }))
  })

  test('the queues that an operator has just applied outlive a kill of the broker, and no other is left', async (context) => {
    const { expect, onTestFinished } = context
    const { namespace, started, nameOf } = await setUp(context, server)
    const transport = await transportFromUrl(url)
    const operator = await applicationOf(
      createBus({ service: 'test', namespace, logger, transport, sends: [Post] }),
    )?.connect()
    onTestFinished(() => operator?.close())
    await operator?.apply(ignore)
    await Promise.all(range(100).map(async (n) => operator?.send(Post, { n, key: `k${n}` })))
    await server.restart()

    const seen = new Set<number>()
    await started((bus) => bus.handle(Post, { delivery }, ({ n }) => void seen.add(n)))
    await eventually(() => expect(seen.size).toBe(100))
    const queues = await server.admin('list_queues', 'name')
    expect(queues).toContain(nameOf(Post))
    expect(queues).not.toMatch(new RegExp(`^${namespace}.*flush`, 'm'))
  })

  test(
    'killed and restarted under load, it loses nothing and keeps the order of each key',
    { timeout: 180_000 },
    async (context) => {
      const { expect } = context
      const { started } = await setUp(context, server)
      const tuned = `${url}?sendTimeoutMs=110000`
      const firstRuns = new Set<number>()
      const retried = new Set<number>()
      const work = (bus: Bus) => {
        bus.handle(Post, { delivery }, async ({ n }) => {
          await delay(2)
          firstRuns.add(n)
        })
        bus.handle(Pay, { delivery, retry: { delayMs: 1000 } }, ({ n }, { attempt }) => {
          if (attempt === 1) throw new Error('once more')
          retried.add(n)
        })
      }
      const [sender] = [await started(work, tuned), await started(work, tuned)]
      const sends = Promise.all([
        ...range(200).map((n) => sender.send(Pay, { n })),
        ...range(3000).map((n) => sender.send(Post, { n, key: `k${n % 20}` })),
      ])
      await eventually(() => expect(firstRuns.size).toBeGreaterThan(100))
      expect(firstRuns.size).toBeLessThan(3000)
      await server.restart()
      await sends
      await eventually(() => expect(firstRuns.size).toBe(3000))
      await eventually(() => expect(retried.size).toBe(200))
      const byKey = (a: number, b: number) => (a % 20) - (b % 20)
      expect([...firstRuns].sort(byKey)).toEqual(range(3000).sort(byKey))
    },
  )
})

describe('a stalled event loop', () => {
  test('a worker that stalls for longer than its lease learns of it as it wakes, and gets the message again', async (context) => {
    const { expect } = context
    const { started } = await setUp(context, server)
    const abortedOnWaking: boolean[] = []
    const transport = await transportFromUrl(`${url}?leaseMs=4000`)
    const register = (bus: Bus) =>
      bus.handle(Pay, { delivery }, async (_, { signal }) => {
        if (abortedOnWaking.length === 0) stall(4000)
        await new Promise((resolve) => setTimeout(resolve))
        abortedOnWaking.push(signal.aborted)
      })
    await started(register, transport)
    await (await started()).send(Pay, { n: 1 })
    await eventually(() => expect(abortedOnWaking).toEqual([true, false]))
  })

  test('a worker runs nothing from its socket after a stall in which a shorter heartbeat closed the connection', async (context) => {
    const { expect, onTestFinished } = context
    const { bare, startWorker, nameOf } = await setUp(context, server)
    await server.admin('eval', 'application:set_env(rabbit, heartbeat, 1).')
    onTestFinished(() => server.admin('eval', 'application:set_env(rabbit, heartbeat, 60).').then(ignore))
    /** For each run, whether the first connection had been lost by then. */
    const runs: boolean[] = []
    const { losses } = await startWorker((bus) =>
      bus.handle(Pay, { delivery }, () => void runs.push(losses.length > 0)),
    )
    await sendAndStall(bare, nameOf(Pay), 5000)
    await eventually(() => expect(runs).toContain(true))
    expect(runs).not.toContain(false)
  })

  // In the test above, a failed heartbeat often reveals the close before the delivery is read. Here nothing does.
  test('after a stall a delivery does not run until the broker has answered', async (context) => {
    const { expect } = context
    const { bare, proxy, startWorker, nameOf } = await setUp(context, server)
    let cutting: Promise<void> | undefined
    const cutBehindDelivery = async () => {
      proxied.state.silent = true
      await delay(500)
      for (const client of proxied.clients) client.destroy()
      proxied.state.silent = false
    }
    const proxied = await proxy((data) => void (data.includes('{"n":0}') && (cutting ??= cutBehindDelivery())))
    /** For each run, whether the first connection had been lost by then. */
    const runs: boolean[] = []
    const { losses } = await startWorker(
      (bus) => bus.handle(Pay, { delivery }, () => void runs.push(losses.length > 0)),
      { on: proxied.url },
    )
    await sendAndStall(bare, nameOf(Pay), 1200)
    await eventually(() => expect(runs).toContain(true))
    expect(runs).toEqual([true])
  })

  test('a worker keeps its connection and the order of a key through a stall that is shorter than its lease', async (context) => {
    const { expect } = context
    const { bare, startWorker, nameOf } = await setUp(context, server)
    const seen: number[] = []
    const { bus, losses } = await startWorker((bus) => bus.handle(Single, { delivery }, ({ n }) => void seen.push(n)))
    await sendAndStall(bare, `${nameOf(Single)}.p0`, 1200, 20)
    await bus.send(Single, { n: 20 })
    await eventually(() => expect(seen).toEqual(range(21)))
    expect(losses).toEqual([])
  })
})
