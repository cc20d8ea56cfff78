import { deferred, type Transport } from '@waybill/core/internal'
import { describe, test } from 'vitest'
import { channel, query, type Bus } from 'waybill'
import { z } from 'zod'
import { atLeastOnce, available, emulator, eventually, rigFor, schema, upTo } from './rig.js'
import { refusal } from './stand-in/stand-in.js'

const Double = query('double', { schema, reply: z.int() })
const delivery = 'at-least-once'
const patiently = { timeoutMs: 100_000 }
const double = (bus: Bus) => bus.respond(Double, { delivery }, ({ n }) => 2 * n)
const isForReplies = (url = '') => url.includes('waybill-replies')

describe.runIf(available).concurrent('requests', () => {
  test("each reply goes straight to its asker's queue, which goes at the stop", async (t) => {
    const { aws, start, urls, arns } = await rigFor(t)
    const [, ...askers] = await Promise.all([start(double), start(), start()])
    const asking = askers.flatMap((bus) => upTo(12).map((n) => bus.request(Double, { n }, patiently)))
    t.expect(await Promise.all(asking)).toEqual([...upTo(12), ...upTo(12)].map((n) => 2 * n))
    const sentTo = (url: string) =>
      aws
        .calls('SendMessageBatch')
        .flatMap(({ QueueUrl, Entries = [] }) => (QueueUrl?.endsWith(url.slice(-12)) ? Entries : []))
    t.expect((await urls()).filter(isForReplies).map((url) => sentTo(url).length)).toEqual([12, 12])
    t.expect(await arns()).toEqual([])
    await Promise.all(askers.map((bus) => bus.stop()))
    t.expect((await urls()).filter(isForReplies)).toEqual([])
  })

  test('a reply can be larger than an event, since it passes no topic', async (t) => {
    const Large = query('large', { schema, reply: z.string() })
    const { start } = await rigFor(t)
    const bus = await start((each) => each.respond(Large, { delivery }, ({ n }) => 'x'.repeat(n)))
    t.expect(await bus.request(Large, { n: 900_000 }, patiently)).toHaveLength(900_000)
  })

  test.for([0, 1])(
    'a reply to an asker that has gone after %i replies is tried once, and creates nothing',
    async (earlier, t) => {
      const { aws, log, start, urls } = await rigFor(t)
      const [asked, answer] = [deferred(), deferred()]
      let acknowledged = 0
      await start((bus) => {
        bus.on('acknowledged', () => acknowledged++)
        bus.respond(Double, { delivery }, async ({ n }) => {
          if (n === 0) return 0
          asked.resolve()
          return answer.promise.then(() => 2 * n)
        })
      })
      const asker = await start(undefined, { endpoint: emulator })
      if (earlier > 0) await asker.request(Double, { n: 0 }, patiently)
      const gone = new AbortController()
      const rejected = t
        .expect(asker.request(Double, { n: 1 }, { ...patiently, signal: gone.signal }))
        .rejects.toThrow()
      await asked.promise
      gone.abort()
      await Promise.all([rejected, asker.stop()])
      const requests = aws.record()
      log.length = 0
      answer.resolve()
      await eventually(() => t.expect(acknowledged).toBe(earlier + 1))
      const actions = requests.filter(({ body }) => isForReplies(body)).map(({ action }) => action)
      // The health check also asks for the queue that was found last.
      t.expect(earlier > 0 ? actions.filter((it) => it !== 'GetQueueUrl') : actions).toEqual([
        earlier > 0 ? 'SendMessageBatch' : 'GetQueueUrl',
      ])
      t.expect([(await urls()).filter(isForReplies), log]).toEqual([[], []])
    },
  )

  test('a reply waits for an asker whose receives fail for a while', async (t) => {
    const { aws, start } = await rigFor(t)
    let acknowledged = false
    aws.intercept.ReceiveMessage = (_, pass) => (acknowledged ? pass() : refusal('InternalError', 'injected', 500))
    await start((bus) => [double(bus), bus.on('acknowledged', () => (acknowledged = true))], { endpoint: emulator })
    t.expect(await (await start()).request(Double, { n: 21 }, patiently)).toBe(42)
  })

  test('the queue of an asker that was cut off for good is deleted by the next one', async (t) => {
    const { aws, start, urls } = await rigFor(t)
    const direct = { endpoint: emulator }
    // Only the core sees this lease, so a queue's tag runs out sooner and visibility timeouts stay as they are.
    const hasty = (real: Transport) => ({ ...real, timing: { ...real.timing, leaseMs: 200 } })
    const [, crashing, next] = await Promise.all([
      start(double, direct),
      start(undefined, {}, hasty),
      start(undefined, direct, hasty),
    ])
    await crashing.request(Double, { n: 1 }, patiently)
    aws.close()
    await crashing.stop({ timeoutMs: 0 })
    const left = (await urls()).filter(isForReplies)
    t.expect(left).toHaveLength(1)
    await next.request(Double, { n: 1 }, patiently)
    await eventually(async () => t.expect(await urls()).not.toContain(left[0]))
    t.expect((await urls()).filter(isForReplies)).toHaveLength(1)
  })
})

describe.runIf(available).concurrent('FIFO keeps a message whose id it has just seen', () => {
  test('if it is an ordered request that is asked again', async (t) => {
    const { start } = await rigFor(t)
    const Next = query('next', { schema, reply: z.int(), orderBy: () => 'one key' })
    let runs = 0
    const bus = await start((it) => it.respond(Next, { delivery }, () => ++runs), { endpoint: emulator })
    for (const n of [1, 2]) t.expect(await bus.request(Next, { n }, { ...patiently, id: 'same' })).toBe(n)
  })

  test('if it is of another type of the channel', async (t) => {
    const { start } = await rigFor(t)
    const Orders = channel('orders', { orderBy: () => 'one key', events: { placed: { schema }, paid: { schema } } })
    const seen: string[] = []
    const handlers = { placed: () => void seen.push('placed'), paid: () => void seen.push('paid') }
    const bus = await start((it) => it.subscribe(Orders, atLeastOnce, handlers), { endpoint: emulator })
    const { placed, paid } = Orders.events
    for (const type of [placed, placed, paid]) await bus.publish(type, { n: 1 }, { id: 'same' })
    await eventually(() => t.expect(seen).toEqual(['placed', 'paid']))
  })
})
