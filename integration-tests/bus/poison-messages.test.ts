import { randomUUID } from 'node:crypto'
import { describe, expect, it } from 'vitest'
import type { Bus, Transport } from 'waybill'
import { memory } from 'waybill/memory'
import type { Connection } from 'waybill/transport'
import { crashLogOf, planOf, subscriptionOf } from '@waybill/core/internal'
import { withDeadLetters } from '../support/transports.js'
import { advance, AT_LEAST_ONCE, broken, lettersOf, never, ONE, Ordered, Plain, rig } from './rig.js'
import { settle, tampered, tamperedConsumer, until, useRig, type Step } from './rig.js'

useRig()

/** A worker whose handler can `die`: from then on nothing of it reaches the broker, and what it held goes back. */
async function worker(
  broker: Transport,
  handle: (step: Step, die: () => Promise<never>) => unknown,
  handleMore?: (bus: Bus) => void,
) {
  const life = { dead: false }
  const transport = tampered(
    (real) => ({
      deadLetters(subscription) {
        const queue = real.deadLetters(subscription)
        return { ...queue, write: (letter) => (life.dead ? broken() : queue.write(letter)) }
      },
    }),
    broker,
  )
  const { bus, record, logs } = rig({ transport })
  const die = () => {
    life.dead = true
    void bus.stop({ timeoutMs: 0 })
    return never()
  }
  bus.handle(Ordered, AT_LEAST_ONCE, (step) => handle(step, die))
  handleMore?.(bus)
  const letters = record('dead-lettered')
  await bus.start()
  return { bus, letters, logs, die, gone: () => bus.health().status === 'stopped' }
}

async function seeded(...steps: Step[]) {
  const broker = memory()
  const { bus } = rig({ transport: broker })
  await bus.start()
  for (const step of steps) await bus.send(Ordered, step, { id: `${step.key}${step.n}` })
  return { broker, operator: bus }
}

const oftenDelivered = (base?: Transport) => tamperedConsumer({ delivery: () => ({ redeliveries: 50 }) }, base)

async function withConnection(broker: Transport, work: (connection: Connection) => Promise<void>): Promise<void> {
  let connection: Connection | undefined
  await rig({ transport: tampered((real) => (connection = real), broker) }).bus.start()
  await work(connection ?? broken())
}

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms))

describe('a message that kills its worker', () => {
  it('is singled out of its batch, whose other messages are handled in order', async () => {
    const { broker, operator } = await seeded(...[1, 2, 3].map((n) => ({ key: 'a', n })), { key: 'b', n: 1 })
    const done = new Set<string>()
    for (let deaths = 0; done.size < 3 && deaths < 10; deaths++) {
      const life = { dead: false }
      const transport = withDeadLetters(broker, (real) => ({
        write: (letter) => (life.dead ? broken() : real.write(letter)),
      }))
      const { bus } = rig({ transport })
      bus.handleBatch(Ordered, AT_LEAST_ONCE, async (items) => {
        if (items.some(({ ctx }) => ctx.id === 'a2')) {
          life.dead = true
          void bus.stop({ timeoutMs: 0 })
          await never()
        }
        for (const { ctx } of items) done.add(ctx.id)
      })
      await bus.start()
      await until(() => bus.health().status === 'stopped' || done.size === 3, 50)
    }
    expect([...done].filter((id) => id !== 'b1')).toEqual(['a1', 'a3'])
    expect(await lettersOf(operator, Ordered)).toMatchObject([{ id: 'a2', reason: 'worker-crashed' }])
  })

  it('is convicted after seven deaths, though a slower neighbour was running at each of the first four', async () => {
    const { broker, operator } = await seeded({ key: 'slow', n: 1 }, { key: 'bad', n: 1 }, { key: 'bad', n: 2 })
    const done = new Set<string>()
    let deaths = 0
    for (let convicted = false; !convicted && deaths < 10;) {
      const { bus, letters, gone } = await worker(broker, async ({ key, n }, die) => {
        await pause(key === 'slow' ? 1000 : 100)
        if (key === 'bad' && n === 1) await die()
        if (bus.health().status === 'healthy') done.add(`${key}${n}`)
      })
      await until(() => gone() || letters.length > 0, 50)
      convicted = letters.length > 0
      if (!convicted) deaths++
    }
    await until(() => done.size === 2, 50)
    expect(deaths).toBe(7)
    expect(await lettersOf(operator, Ordered)).toMatchObject([{ id: 'bad1', reason: 'worker-crashed' }])
  })

  it('is not convicted by one death while it ran alone', async () => {
    const { broker, operator } = await seeded({ key: 'a', n: 1 })
    for (let deaths = 0; deaths < 6; deaths++) await until((await worker(broker, (_, die) => die())).gone)
    const done: Step[] = []
    await worker(broker, (step) => done.push(step))
    await until(() => done.length === 1)
    expect(await lettersOf(operator, Ordered)).toEqual([])
  })

  it('is convicted though another subscription always has a handler that outlasts the wait for it', async () => {
    const { broker, operator } = await seeded({ key: 'bad', n: 1 })
    let deaths = 0
    for (let convicted = false; !convicted && deaths < 12;) {
      // Each worker begins a new one before the candidate arrives, and it is never delivered again.
      await operator.send(Plain, ONE)
      const delayed = tampered(
        (real) => ({
          async consume(subscription, intake) {
            if (subscription.channel.ordered) await settle()
            return real.consume(subscription, intake)
          },
        }),
        broker,
      )
      const { letters, gone } = await worker(
        delayed,
        (_, die) => die(),
        (bus) => bus.handle(Plain, { delivery: 'at-most-once' }, () => pause(100_000)),
      )
      await until(() => gone() || letters.length > 0, 5000)
      convicted = letters.length > 0
      if (!convicted) deaths++
    }
    expect(deaths).toBe(8)
    await advance(100_000)
  })

  it('holds up other subscriptions only once it is singled out, and health() names it meanwhile', async () => {
    const { broker, operator } = await seeded({ key: 'a', n: 1 })
    for (let deaths = 0; deaths < 5; deaths++) await until((await worker(broker, (_, die) => die())).gone)
    const [started, unrelated]: [Step[], Step[]] = [[], []]
    const { bus } = await worker(
      broker,
      (step) => started.push(step) && pause(5000),
      (bus) => bus.handle(Plain, AT_LEAST_ONCE, (step) => unrelated.push(step)),
    )
    await until(() => started.length === 1, 0)
    await operator.send(Plain, ONE)
    await settle()
    expect(unrelated).toEqual([])
    expect(bus.health()).toMatchObject({
      status: 'unhealthy',
      problems: [
        {
          component: 'Isolating message a1 of "ordered"',
          message: expect.stringContaining('all other handlers wait') as string,
        },
      ],
    })
    await advance(5000)
    await until(() => unrelated.length === 1, 0)
    expect(bus.health().status).toBe('healthy')
  })

  it('is convicted by the notes of the first release, and runs again after a redrive', async () => {
    const { broker, operator } = await seeded({ key: 'a', n: 1 })
    const home = crashLogOf(subscriptionOf(Ordered, undefined, 'tests'))
    await withConnection(broker, async (connection) => {
      for (const resource of planOf(connection.topology, home)) await connection.topology.apply(resource)
      for (const error of ['began', 'began alone', 'began alone']) {
        const failure = {
          ref: randomUUID(),
          reason: 'worker-crashed',
          error,
          attempts: 0,
          failedAt: Date.now(),
        } as const
        const note = { id: 'a1', type: 'ordered', source: 'waybill', sentAt: Date.now(), causationId: randomUUID() }
        await connection.deadLetters(home).write({ ...note, failure, headers: {}, body: Buffer.from('{}') })
      }
    })
    const done: Step[] = []
    const { letters, logs } = await worker(oftenDelivered(broker), (step) => done.push(step))
    await until(() => letters.length === 1)
    expect([letters[0]?.reason, done]).toEqual(['worker-crashed', []])
    await advance(1)
    await operator.deadLetters(Ordered).redrive()
    await until(() => done.length === 1)
    expect(logs.filter(({ level }) => level === 'warn')).toEqual([])
  })

  it('is not convicted by deaths of hours ago', async () => {
    const { broker } = await seeded({ key: 'a', n: 1 })
    for (let deaths = 0; deaths < 7; deaths++) await until((await worker(broker, (_, die) => die())).gone)
    await advance(3_600_001)
    const done: Step[] = []
    const { logs } = await worker(broker, (step) => done.push(step))
    await until(() => done.length === 1)
    expect(logs).toEqual([])
  })
})

describe('ten healthy jobs whose workers are killed from outside', () => {
  it.each([
    { kills: 2, together: 10, thereafter: 10 },
    { kills: 3, together: 5, thereafter: 10 },
    { kills: 4, together: 6, thereafter: 7 },
  ])(
    'hold up no other subscription after $kills kills, and $together run at once',
    async ({ kills, together, thereafter }) => {
      const { broker, operator } = await seeded(...Array.from({ length: 10 }, (_, n) => ({ key: `k${n}`, n })))
      for (let kill = 0; kill < kills; kill++) {
        const { die, gone } = await worker(broker, never)
        await settle()
        void die()
        await until(gone)
      }
      const [started, unrelated]: [Step[], Step[]] = [[], []]
      const { bus, letters } = await worker(
        broker,
        (step) => started.push(step) && pause(5000),
        (bus) => bus.handle(Plain, AT_LEAST_ONCE, (step) => unrelated.push(step)),
      )
      await settle()
      await operator.send(Plain, ONE)
      await settle()
      expect([started.length, unrelated.length, bus.health().status]).toEqual([together, 1, 'healthy'])
      await advance(5000)
      await settle()
      expect(started).toHaveLength(thereafter)
      await until(() => started.length === 10, 1000)
      await advance(5000)
      expect(letters).toEqual([])
    },
  )
})

describe('healthy jobs of two subscriptions whose workers are killed from outside', () => {
  it.each([
    { kills: 3, together: 2, problems: 0 },
    { kills: 4, together: 1, problems: 1 },
  ])('wait for each other only as health() says, after $kills kills', async ({ kills, together, problems }) => {
    const { broker, operator } = await seeded(ONE)
    await operator.send(Plain, ONE)
    for (let kill = 0; kill < kills; kill++) {
      const { die, gone } = await worker(broker, never, (bus) => bus.handle(Plain, AT_LEAST_ONCE, never))
      await settle()
      void die()
      await until(gone)
    }
    const started: Step[] = []
    const job = (step: Step) => started.push(step) && pause(5000)
    const { bus } = await worker(broker, job, (bus) => bus.handle(Plain, AT_LEAST_ONCE, job))
    await settle()
    expect([started.length, bus.health().problems.length]).toEqual([together, problems])
    await advance(5000)
    await settle()
    expect([started.length, bus.health().status]).toEqual([2, 'healthy'])
    await advance(5000)
  })
})

describe('a message that has merely been handed out often', () => {
  it('runs beside others, also after many clean stops in the middle of a failing handler', async () => {
    const { broker, operator } = await seeded({ key: 'a', n: 1 }, { key: 'b', n: 1 })
    for (let stops = 0; stops < 8; stops++) {
      const running: Step[] = []
      const { bus } = await worker(oftenDelivered(broker), (step) => running.push(step) && pause(100).then(broken))
      await until(() => running.length === 2, 0)
      const stopped = bus.stop()
      await advance(100)
      await stopped
    }
    expect(await lettersOf(operator, Ordered)).toEqual([])
  })

  it('runs with a warning if the crash log cannot be used', async () => {
    const { bus, logs } = rig({ transport: oftenDelivered(tampered(() => ({ deadLetters: broken }))) })
    const done: Step[] = []
    bus.handle(Plain, AT_LEAST_ONCE, (step) => done.push(step))
    await bus.start()
    await bus.send(Plain, { key: 'a', n: 1 })
    await settle()
    expect(done).toHaveLength(1)
    expect(logs[0]).toMatchObject({
      level: 'warn',
      message: 'The crash log cannot be used, so poison messages are not detected',
    })
  })
})
