import { channelOf, ignore } from '@waybill/core/transport'
import kafkajs from 'kafkajs'
import { expect, onTestFinished, test } from 'vitest'
import { command, PermanentError, type Contract } from 'waybill'
import { kafka } from 'waybill/kafka'
import { z } from 'zod'
import { produceProxy } from './produce-proxy.js'
import { setQuotas } from './quota-rig.js'
import { configOf, endsOf, eventually, namespace, started, suite, url, withAdmin } from './rig.js'

const schema = z.object({ n: z.int(), key: z.string().default('k'), text: z.string().optional() })
const delivery = 'at-least-once'
const ordered = (name: string) => command(name, { schema, orderBy: ({ key }) => key, partitions: 1 })
const range = (length: number) => Array.from({ length }, (_, n) => n)
const topicOf = (contract: Contract) => channelOf(contract, namespace).name
const total = async (topic: string) => (await endsOf(topic)).reduce((sum, end) => sum + end)

/** All that the contract's topic holds, in the order in which a handler gets it. */
async function handled(contract: ReturnType<typeof ordered>): Promise<number[]> {
  const seen: number[] = []
  const count = await total(topicOf(contract))
  await started((bus) => bus.handle(contract, { delivery }, ({ n }) => void seen.push(n)))
  await eventually(() => expect(seen).toHaveLength(count))
  return seen
}

async function alter(name: string, setting: string, value: string): Promise<void> {
  const resources = [{ type: kafkajs.ConfigResourceTypes.TOPIC, name, configEntries: [{ name: setting, value }] }]
  await withAdmin((admin) => admin.alterConfigs({ validateOnly: false, resources }))
  await eventually(async () => expect((await configOf(name))[setting]).toBe(value))
}

suite('a send that has no answer', () => {
  test('does not come again behind newer ones when its request arrives late', async () => {
    const Price = ordered('late')
    const proxy = await produceProxy((_, count) => (count === 4 ? 'hold' : undefined), { requestTimeoutMs: 2000 })
    const bus = await started(ignore, proxy.transport)
    for (const n of range(10)) await bus.send(Price, { n })
    await proxy.release()
    expect(proxy.requests()).toBeGreaterThan(10)
    expect(await handled(Price)).toEqual(range(10))
  })

  test('does not come behind newer ones after it has timed out', async () => {
    const Price = ordered('given-up')
    let holding = false
    const proxy = await produceProxy(() => (holding ? 'hold' : undefined), {
      requestTimeoutMs: 2000,
      sendTimeoutMs: 3000,
    })
    await (await started()).send(Price, { n: 0 })
    const bus = await started(ignore, proxy.transport)
    await bus.send(Price, { n: 1 })
    holding = true
    await expect(bus.send(Price, { n: 2 })).rejects.toMatchObject({ code: 'SEND_TIMEOUT', outcome: 'unknown' })
    holding = false
    await bus.send(Price, { n: 3 })
    await proxy.release()
    await bus.send(Price, { n: 4 })
    expect(await handled(Price)).toEqual([0, 1, 3, 4])
  })

  test('is stored once, whichever partition its resend would have gone to', async () => {
    const Pay = command('unordered', { schema })
    const proxy = await produceProxy((_, count) => (count % 2 === 1 && count < 8 ? 'lose the answer' : undefined))
    const bus = await started(ignore, proxy.transport)
    for (const round of range(4)) await Promise.all(range(7).map((n) => bus.send(Pay, { n: 7 * round + n })))
    expect(proxy.requests()).toBeGreaterThan(4)
    expect((await handled(Pay)).sort((a, b) => a - b)).toEqual(range(28))
  })

  test('is stored once as a retry and as a dead letter', async () => {
    const Pay = command('copies', { schema, partitions: 1 })
    const lost = new Set<string>()
    const proxy = await produceProxy((request) => {
      const topic = ['-wait', '-dead'].find((suffix) => request.includes(suffix) && !lost.has(suffix))
      if (topic === undefined) return undefined
      lost.add(topic)
      return 'lose the answer'
    })
    const bus = await started((bus) => {
      bus.handle(Pay, { delivery, retry: { delayMs: 1, maxDelayMs: 1 } }, (_, { attempt }) => {
        throw attempt === 1 ? new Error('again') : new PermanentError('never')
      })
    }, proxy.transport)
    const letter = new Promise((resolve) => bus.on('dead-lettered', resolve))
    await bus.send(Pay, { n: 0 })
    await letter
    expect(lost.size).toBe(2)
    expect([await total(`${topicOf(Pay)}-wait`), await total(`${topicOf(Pay)}-dead`)]).toEqual([1, 1])
  })
})

suite('the sends of one key that are not awaited', () => {
  test('share a few requests, and keep their order when answers are lost', async () => {
    const Price = ordered('hot')
    const proxy = await produceProxy((_, count) => (count === 1 || count === 3 ? 'lose the answer' : undefined))
    const bus = await started(ignore, proxy.transport)
    await Promise.all(range(3000).map((n) => bus.send(Price, { n })))
    expect(proxy.requests()).toBeLessThan(12)
    expect(await handled(Price)).toEqual(range(3000))
  })

  test('stop at one that the broker refuses, while those ahead, other keys and later sends are stored', async () => {
    const Price = ordered('refused')
    const bus = await started()
    await bus.send(Price, { n: 0 })
    await alter(topicOf(Price), 'max.message.bytes', '20000')
    const payloads = [
      { n: 1 },
      { n: 2, key: 'other' },
      { n: 3, text: 'x'.repeat(30_000) },
      { n: 4 },
      { n: 5, key: 'other' },
    ]
    const results = await Promise.all(
      payloads.map((payload) => bus.send(Price, payload).catch((error: unknown) => error)),
    )
    expect(results).toMatchObject([
      { stored: true },
      { stored: true },
      { code: 'SEND_REFUSED', outcome: 'rejected' },
      { code: 'PREDECESSOR_FAILED', outcome: 'rejected' },
      { stored: true },
    ])
    await alter(topicOf(Price), 'max.message.bytes', '2000000')
    await bus.send(Price, { n: 6 })
    const seen = await handled(Price)
    expect([seen.filter((n) => n !== 2 && n !== 5), seen.filter((n) => n === 2 || n === 5)]).toEqual([
      [0, 1, 6],
      [2, 5],
    ])
  })
})

suite('a refusal', () => {
  test.each([
    [43, 'the format'],
    [44, 'a policy'],
  ])('with code %i, for %s, is final and says that nothing was stored', async (code) => {
    const Price = ordered(`code-${code}`)
    const proxy = await produceProxy((_, count) => (count === 2 ? code : undefined))
    const bus = await started(ignore, proxy.transport)
    await bus.send(Price, { n: 0 })
    await expect(bus.send(Price, { n: 1 })).rejects.toMatchObject({ code: 'SEND_REFUSED', outcome: 'rejected' })
    await bus.send(Price, { n: 2 })
    expect(await handled(Price)).toEqual([0, 2])
  })

  test.each([
    [2, 'a damaged request'],
    [45, 'a batch that the broker has lost'],
    [47, 'an id that another producer has'],
    [59, 'an id that the broker has forgotten'],
  ])('with code %i, for %s, is overcome with no repeat and no loss', async (code) => {
    const Price = ordered(`code-${code}`)
    const proxy = await produceProxy((_, count) => (count === 2 ? code : undefined))
    const bus = await started(ignore, proxy.transport)
    for (const n of range(3)) await bus.send(Price, { n })
    expect(proxy.requests()).toBe(4)
    expect(await handled(Price)).toEqual(range(3))
  })

  test('of one invalid record spares its neighbours in the batch', async () => {
    const Pay = command('invalid', { schema, partitions: 1 })
    const proxy = await produceProxy((request) => (request.includes('invalid text') ? 87 : undefined))
    const bus = await started(ignore, proxy.transport)
    const sends = range(100).map((n) => bus.send(Pay, { n, text: n === 41 ? 'invalid text' : '' }))
    const failed = (await Promise.allSettled(sends)).flatMap(({ status }, n) => (status === 'rejected' ? n : []))
    expect(failed).toEqual([41])
    expect(proxy.requests()).toBeLessThan(30)
    expect(await total(topicOf(Pay))).toBe(99)
  })
})

suite('a quota', () => {
  test('that holds sends back for longer than a request may take stores each once, and shows in health()', async () => {
    const Pay = command('quota', { schema, partitions: 1 })
    const { host, port } = new URL(url)
    const clientId = `${namespace}-quota`
    await setQuotas(Number(port), clientId, { producer_byte_rate: 100_000 })
    onTestFinished(() => setQuotas(Number(port), clientId, { producer_byte_rate: null }))
    await (await started()).send(Pay, { n: 0 })
    const bus = await started(ignore, kafka({ hosts: [host], requestTimeoutMs: 2000, clientOptions: { clientId } }))
    const problems = new Set<string>()
    bus.on('health', (health) => health.problems.forEach(({ component }) => problems.add(component)))
    // Kafka allows ten seconds' worth at once, so the first round earns a throttle of about four seconds.
    const text = 'x'.repeat(10_000)
    for (const count of [140, 10]) await Promise.all(range(count).map((n) => bus.send(Pay, { n, text })))
    await eventually(() => expect([...problems]).toEqual([expect.stringContaining('quota on sends')]))
    expect(await total(topicOf(Pay))).toBe(151)
  })
})

suite('a topic that is made again', () => {
  test('takes the next sends of a producer that had numbered its records', async () => {
    const Price = ordered('again')
    const bus = await started()
    for (const n of range(3)) await bus.send(Price, { n })
    await withAdmin((admin) => admin.deleteTopics({ topics: [topicOf(Price)] }))
    await eventually(async () => expect(await withAdmin((admin) => admin.listTopics())).not.toContain(topicOf(Price)))
    await (await started()).send(Price, { n: 3 })
    for (const n of [4, 5]) await bus.send(Price, { n })
    expect(await handled(Price)).toEqual([3, 4, 5])
  })
})
