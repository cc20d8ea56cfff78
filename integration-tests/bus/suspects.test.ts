import { describe, expect, it } from 'vitest'
import type { Transport } from 'waybill'
import { memory } from 'waybill/memory'
import { advance, AT_LEAST_ONCE, broken, lettersOf, never, Ordered, Plain, rig } from './rig.js'
import { settle, tampered, tamperedConsumer, until, useRig, type Step } from './rig.js'

useRig()

/** A worker whose handler can `die`: from then on nothing of it reaches the broker, and what it held goes back. */
async function worker(broker: Transport, handle: (step: Step, die: () => Promise<never>) => unknown) {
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
  const letters = record('dead-lettered')
  await bus.start()
  return { bus, letters, logs, gone: () => bus.health().status === 'stopped' }
}

async function seeded(...steps: Step[]) {
  const broker = memory()
  const { bus } = rig({ transport: broker })
  await bus.start()
  for (const step of steps) await bus.send(Ordered, step, { id: `${step.key}${step.n}` })
  return { broker, operator: bus }
}

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms))

describe('a message that kills its worker', () => {
  it('is convicted after five deaths, though a slower neighbour was running at each of the first three', async () => {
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
    expect(deaths).toBe(5)
    expect(await lettersOf(operator, Ordered)).toMatchObject([{ id: 'bad1', reason: 'worker-crashed' }])
  })

  it('is not convicted by one death while it ran alone', async () => {
    const { broker, operator } = await seeded({ key: 'a', n: 1 })
    for (let deaths = 0; deaths < 4; deaths++) await until((await worker(broker, (_, die) => die())).gone)
    const done: Step[] = []
    await worker(broker, (step) => done.push(step))
    await until(() => done.length === 1)
    expect(await lettersOf(operator, Ordered)).toEqual([])
  })

  it('is not convicted by deaths of hours ago', async () => {
    const { broker } = await seeded({ key: 'a', n: 1 })
    for (let deaths = 0; deaths < 5; deaths++) await until((await worker(broker, (_, die) => die())).gone)
    await advance(3_600_001)
    const done: Step[] = []
    const { logs } = await worker(broker, (step) => done.push(step))
    await until(() => done.length === 1)
    expect(logs).toEqual([])
  })
})

describe('a message that has merely been handed out often', () => {
  const oftenDelivered = (base?: Transport) => tamperedConsumer({ delivery: () => ({ redeliveries: 50 }) }, base)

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

  it('runs with a warning if the journal cannot be used', async () => {
    const { bus, logs } = rig({ transport: oftenDelivered(tampered(() => ({ deadLetters: broken }))) })
    const done: Step[] = []
    bus.handle(Plain, AT_LEAST_ONCE, (step) => done.push(step))
    await bus.start()
    await bus.send(Plain, { key: 'a', n: 1 })
    await settle()
    expect(done).toHaveLength(1)
    expect(logs[0]).toMatchObject({ level: 'warn', message: 'The journal of suspect messages cannot be used' })
  })
})
