/** The idempotent producer, behind a proxy that holds requests back, loses responses and refuses batches. */
import { deferred, ignore } from '@waybill/core/internal'
import kafkajs from 'kafkajs'
import { expect, test, type TestContext } from 'vitest'
import { command, PermanentError } from 'waybill'
import { kafka } from 'waybill/kafka'
import { SkippableClock } from '../../support/skippable-clock.js'
import { eventually } from '../../support/wait.js'
import { Api, kafkaProxy } from './proxy.js'
import { setQuotas } from './quota-rig.js'
import {
  configOf,
  endsOf,
  namespace,
  range,
  schema,
  started,
  suite,
  topicOf,
  unorderedCommand,
  url,
  withAdmin,
} from './rig.js'

const [REQUEST_TIMEOUT_MS, SEND_TIMEOUT_MS] = [20_000, 90_000]
const delivery = 'at-least-once'
const ordered = (name: string) => command(name, { schema, orderBy: ({ key }) => key, partitions: 1 })
const total = async (topic: string) => (await endsOf(topic)).reduce((sum, end) => sum + end)

/** All that the contract's topic holds, in the order in which a handler gets it. */
async function handled(t: TestContext, contract: ReturnType<typeof ordered>): Promise<number[]> {
  const seen: number[] = []
  const count = await total(topicOf(contract))
  await started(t, (bus) => bus.handle(contract, { delivery }, ({ n }) => void seen.push(n)))
  await eventually(() => expect(seen).toHaveLength(count))
  return seen
}

async function alter(name: string, setting: string, value: string): Promise<void> {
  const resources = [{ type: kafkajs.ConfigResourceTypes.TOPIC, name, configEntries: [{ name: setting, value }] }]
  await withAdmin((admin) => admin.alterConfigs({ validateOnly: false, resources }))
  await eventually(async () => expect((await configOf(name))[setting]).toBe(value))
}

/** `hold`: the request reaches the broker only at `release`. A number: partition 0 gets that error code, and no records. */
type Fate = 'hold' | 'lose the answer' | number | undefined

/** `fateOf` gets each Produce request's bytes and its number, from 1. */
async function produceProxy(t: TestContext, fateOf: (request: Buffer, count: number) => Fate) {
  const proxy = await kafkaProxy(t, url)
  const released = deferred<undefined>()
  const held: Promise<void>[] = []
  const unanswered = new Set<Buffer>()
  let count = 0
  proxy.onRequest = ({ api, request, responded }) => {
    const fate = api === Api.Produce ? fateOf(request, ++count) : undefined
    if (typeof fate === 'number') return { respond: produceResponse(fate) }
    if (fate === 'lose the answer') unanswered.add(request)
    if (fate !== 'hold') return undefined
    held.push(responded)
    return released.promise
  }
  proxy.onResponse = ({ request, disconnect }) => {
    if (unanswered.has(request)) disconnect()
  }
  return {
    transport: kafka({
      hosts: [new URL(url).host],
      sendTimeoutMs: SEND_TIMEOUT_MS,
      requestTimeoutMs: REQUEST_TIMEOUT_MS,
      ...proxy.options,
    }),
    requests: () => count,
    /** Lets the held requests through, and resolves when the broker has answered them. */
    release() {
      released.resolve(undefined)
      return Promise.all(held)
    },
  }
}

/** Holds back the Produce request with this number, and moves the bus's clock past `timeoutMs` meanwhile. */
async function holdingProxy(t: TestContext, heldRequest: number, timeoutMs: number) {
  const clock = new SkippableClock()
  const proxy = await produceProxy(t, (_, count) => {
    if (count !== heldRequest) return undefined
    clock.skip(timeoutMs + 1)
    return 'hold'
  })
  return { ...proxy, transport: clock.on(proxy.transport) }
}

/** Version 7 of the response, for partition 0 of a topic with no name. */
function produceResponse(errorCode: number): Buffer {
  const response = Buffer.alloc(44)
  response.writeInt32BE(1, 0)
  response.writeInt32BE(1, 6)
  response.writeInt16BE(errorCode, 14)
  return response
}

suite('a send that has no answer', { concurrent: true }, () => {
  test('does not come again behind newer ones when its request arrives late', async (t) => {
    const Price = ordered('late')
    const proxy = await holdingProxy(t, 4, REQUEST_TIMEOUT_MS)
    const bus = await started(t, ignore, proxy.transport)
    for (const n of range(10)) await bus.send(Price, { n })
    await proxy.release()
    expect(proxy.requests()).toBeGreaterThan(10)
    expect(await handled(t, Price)).toEqual(range(10))
  })

  test('does not come behind newer ones after it has timed out', async (t) => {
    const Price = ordered('given-up')
    const proxy = await holdingProxy(t, 2, SEND_TIMEOUT_MS)
    await (await started(t)).send(Price, { n: 0 })
    const bus = await started(t, ignore, proxy.transport)
    await bus.send(Price, { n: 1 })
    await expect(bus.send(Price, { n: 2 })).rejects.toMatchObject({ code: 'SEND_TIMEOUT', outcome: 'unknown' })
    await bus.send(Price, { n: 3 })
    await proxy.release()
    await bus.send(Price, { n: 4 })
    expect(await handled(t, Price)).toEqual([0, 1, 3, 4])
  })

  test('is stored once, whichever partition its resend would have gone to', async (t) => {
    const Pay = command('unordered', { schema })
    const proxy = await produceProxy(t, (_, count) => (count % 2 === 1 && count < 8 ? 'lose the answer' : undefined))
    const bus = await started(t, ignore, proxy.transport)
    for (const round of range(4)) await Promise.all(range(7).map((n) => bus.send(Pay, { n: 7 * round + n })))
    expect(proxy.requests()).toBeGreaterThan(4)
    expect((await handled(t, Pay)).sort((a, b) => a - b)).toEqual(range(28))
  })

  test('is stored once as a retry and as a dead letter', async (t) => {
    const Pay = command('copies', { schema, partitions: 1 })
    const lost = new Set<string>()
    const proxy = await produceProxy(t, (request) => {
      const topic = ['-wait', '-dead'].find((suffix) => request.includes(suffix) && !lost.has(suffix))
      if (topic === undefined) return undefined
      lost.add(topic)
      return 'lose the answer'
    })
    const bus = await started(
      t,
      (bus) => {
        bus.handle(Pay, { delivery, retry: { delayMs: 1, maxDelayMs: 1 } }, (_, { attempt }) => {
          throw attempt === 1 ? new Error('again') : new PermanentError('never')
        })
      },
      proxy.transport,
    )
    const letter = new Promise((resolve) => bus.on('dead-lettered', resolve))
    await bus.send(Pay, { n: 0 })
    await letter
    expect(lost.size).toBe(2)
    expect([await total(`${topicOf(Pay)}-wait`), await total(`${topicOf(Pay)}-dead`)]).toEqual([1, 1])
  })
})

suite('the sends of one key that are not awaited', { concurrent: true }, () => {
  test('share a few requests, and keep their order when answers are lost', async (t) => {
    const Price = ordered('hot')
    const proxy = await produceProxy(t, (_, count) => (count === 1 || count === 3 ? 'lose the answer' : undefined))
    const bus = await started(t, ignore, proxy.transport)
    await Promise.all(range(3000).map((n) => bus.send(Price, { n })))
    expect(proxy.requests()).toBeLessThan(12)
    expect(await handled(t, Price)).toEqual(range(3000))
  })

  test('stop at one that the broker refuses, while those ahead, other keys and later sends are stored', async (t) => {
    const Price = ordered('refused')
    const bus = await started(t)
    await bus.send(Price, { n: 0 })
    await alter(topicOf(Price), 'max.message.bytes', '20000')
    const payloads = [
      { n: 1 },
      { n: 2, key: 'other' },
      { n: 3, pad: 'x'.repeat(30_000) },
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
    const seen = await handled(t, Price)
    expect([seen.filter((n) => n !== 2 && n !== 5), seen.filter((n) => n === 2 || n === 5)]).toEqual([
      [0, 1, 6],
      [2, 5],
    ])
  })
})

suite('a refusal', { concurrent: true }, () => {
  test.for([
    [43, 'the format'],
    [44, 'a policy'],
  ] as const)('with code %i, for %s, is final and says that nothing was stored', async ([code], t) => {
    const Price = ordered(`code-${code}`)
    const proxy = await produceProxy(t, (_, count) => (count === 2 ? code : undefined))
    const bus = await started(t, ignore, proxy.transport)
    await bus.send(Price, { n: 0 })
    await expect(bus.send(Price, { n: 1 })).rejects.toMatchObject({ code: 'SEND_REFUSED', outcome: 'rejected' })
    await bus.send(Price, { n: 2 })
    expect(await handled(t, Price)).toEqual([0, 2])
  })

  test.for([
    [2, 'a damaged request'],
    [45, 'a batch that the broker has lost'],
    [47, 'an id that another producer has'],
    [59, 'an id that the broker has forgotten'],
  ] as const)('with code %i, for %s, is overcome with no repeat and no loss', async ([code], t) => {
    const Price = ordered(`code-${code}`)
    const proxy = await produceProxy(t, (_, count) => (count === 2 ? code : undefined))
    const bus = await started(t, ignore, proxy.transport)
    for (const n of range(3)) await bus.send(Price, { n })
    expect(proxy.requests()).toBe(4)
    expect(await handled(t, Price)).toEqual(range(3))
  })

  test('of a message that its topic finds too large fails that message alone', async (t) => {
    const Pay = unorderedCommand()
    const bus = await started(t)
    await bus.send(Pay, { n: 0 })
    const configEntries = [{ name: 'max.message.bytes', value: '2000' }]
    const resources = [{ type: kafkajs.ConfigResourceTypes.TOPIC, name: topicOf(Pay), configEntries }]
    await withAdmin((admin) => admin.alterConfigs({ validateOnly: false, resources }))
    await eventually(async () => {
      const results = await Promise.allSettled(['', 'x'.repeat(3000), ''].map((pad, n) => bus.send(Pay, { n, pad })))
      expect(results).toMatchObject([
        { status: 'fulfilled' },
        { reason: { code: 'SEND_REFUSED' } },
        { status: 'fulfilled' },
      ])
    })
  })

  test('of one invalid record spares its neighbours in the batch', async (t) => {
    const Pay = command('invalid', { schema, partitions: 1 })
    const proxy = await produceProxy(t, (request) => (request.includes('invalid text') ? 87 : undefined))
    const bus = await started(t, ignore, proxy.transport)
    const sends = range(100).map((n) => bus.send(Pay, { n, pad: n === 41 ? 'invalid text' : '' }))
    const failed = (await Promise.allSettled(sends)).flatMap(({ status }, n) => (status === 'rejected' ? n : []))
    expect(failed).toEqual([41])
    expect(proxy.requests()).toBeLessThan(30)
    expect(await total(topicOf(Pay))).toBe(99)
  })
})

suite('a quota', { concurrent: true }, () => {
  test('that holds sends back for longer than a request may take stores each once, and shows in health()', async (t) => {
    const Pay = command('quota', { schema, partitions: 1 })
    const { host, port } = new URL(url)
    const clientId = `${namespace}-quota`
    await setQuotas(Number(port), clientId, { producer_byte_rate: 100_000 })
    t.onTestFinished(() => setQuotas(Number(port), clientId, { producer_byte_rate: null }))
    await (await started(t)).send(Pay, { n: 0 })
    const bus = await started(t, ignore, kafka({ hosts: [host], requestTimeoutMs: 2000, clientOptions: { clientId } }))
    const problems = new Set<string>()
    bus.on('health', (health) => health.problems.forEach(({ component }) => problems.add(component)))
    // Kafka allows ten seconds' worth at once, so the first round earns a throttle of about four seconds.
    const pad = 'x'.repeat(10_000)
    for (const count of [140, 10]) await Promise.all(range(count).map((n) => bus.send(Pay, { n, pad })))
    await eventually(() => expect([...problems]).toEqual([expect.stringContaining('quota on sends')]))
    expect(await total(topicOf(Pay))).toBe(151)
  })
})

suite('a topic that is made again', { concurrent: true }, () => {
  test('takes the next sends of a producer that had numbered its records', async (t) => {
    const Price = ordered('again')
    const bus = await started(t)
    for (const n of range(3)) await bus.send(Price, { n })
    await withAdmin((admin) => admin.deleteTopics({ topics: [topicOf(Price)] }))
    await eventually(async () => expect(await withAdmin((admin) => admin.listTopics())).not.toContain(topicOf(Price)))
    await (await started(t)).send(Price, { n: 3 })
    for (const n of [4, 5]) await bus.send(Price, { n })
    expect(await handled(t, Price)).toEqual([3, 4, 5])
  })
})
