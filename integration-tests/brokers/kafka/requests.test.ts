import { deferred, ignore, replySubscriptionOf, type Intake } from '@waybill/core/internal'
import { expect, test, type TestContext } from 'vitest'
import { query, transportFromUrl } from 'waybill'
import { kafka } from 'waybill/kafka'
import { z } from 'zod'
import { connectionTo } from '../../support/connection.js'
import { eventually } from '../../support/wait.js'
import { Api, kafkaProxy } from './proxy.js'
import { busOf, endsOf, fresh, groups, namespace, range, started, suite, url } from './rig.js'

const delivery = 'at-least-once'
const doubling = () => query(fresh(), { schema: z.int(), reply: z.int(), partitions: 1 })

suite('requests', { concurrent: true }, () => {
  test('are answered after a retry, and again when they are asked again with the same id', async (t) => {
    const Double = doubling()
    const bus = await started(t, (bus) =>
      bus.respond(Double, { delivery, retry: { attempts: 2, delayMs: 20 } }, (n, { attempt }) => {
        if (attempt === 1) throw new Error('once')
        return 2 * n
      }),
    )
    expect(await bus.request(Double, 1, { id: 'a' })).toBe(2)
    expect(await bus.request(Double, 1, { id: 'a' })).toBe(2)
  })

  test('get a reply that was sent while the asker had no connection', async (t) => {
    const Double = doubling()
    const [asked, answer] = [deferred(), deferred()]
    const responder = await started(t, (bus) =>
      bus.respond(Double, { delivery }, async (n) => {
        asked.resolve()
        await answer.promise
        return 2 * n
      }),
    )
    const proxy = await kafkaProxy(t, url)
    const asker = await started(t, ignore, kafka({ hosts: [new URL(url).host], ...proxy.options }))
    const reply = asker.request(Double, 1, { timeoutMs: 60_000 })
    await asked.promise
    proxy.onRequest = ({ disconnect }) => (disconnect(), undefined)
    for (const { disconnect } of proxy.requests) disconnect()
    answer.resolve()
    await responder.stop()
    proxy.onRequest = () => undefined
    expect(await reply).toBe(2)
  })

  test('need no provision on either side once the topics exist', async (t) => {
    const Double = doubling()
    for (const provision of [true, false]) {
      const { bus } = await busOf(t, { sends: [Double], provision })
      // This delivery needs no crash log, which only `topology apply` would create ahead.
      bus.respond(Double, { delivery: 'at-most-once' }, (n) => 2 * n)
      await bus.start()
      expect(await bus.request(Double, 1)).toBe(2)
      await bus.stop()
    }
  })
})

suite('replies', { concurrent: true }, () => {
  /** Seven addresses of a new service, of which at least two share one of its six partitions. */
  async function addresses(t: TestContext) {
    const service = fresh()
    const subscriptions = range(7).map((n) =>
      replySubscriptionOf(namespace, { service, instance: String(n).repeat(12) }, 0),
    )
    const { channel } = replySubscriptionOf(namespace, { service, instance: '' }, 0)
    const sender = await connectionTo(await transportFromUrl(url), t)
    for (const resource of sender.topology.planChannel(channel)) await sender.topology.apply(resource)
    const metadata = { type: 'waybill.reply', source: 'test', sentAt: Date.now(), headers: {}, body: Buffer.from('1') }
    const replyTo = (names: string[]) =>
      sender.send(
        channel,
        names.map((id) => ({ ...metadata, id, onlyGroup: id })),
      )
    return { service, channel, subscriptions, sender, replyTo }
  }

  function intakeOf(ids: unknown[]): Intake {
    return {
      window: { messages: 100, bytes: Infinity },
      acksFirst: false,
      deliver: ({ message }) => void ids.push(message.id),
      recall: () => Promise.resolve(),
      report: ignore,
      fail: ignore,
      gap: ignore,
    }
  }

  test('reach their addressee alone, also in a shared partition', async (t) => {
    const { subscriptions, sender, replyTo } = await addresses(t)
    const received = subscriptions.map((): unknown[] => [])
    await Promise.all(subscriptions.map((subscription, n) => sender.consume(subscription, intakeOf(received[n] ?? []))))
    const names = subscriptions.map(({ name }) => name)
    await replyTo([...names, ...names])
    await eventually(() => expect(received).toEqual(names.map((name) => [name, name])))
  })

  test('to one asker lie in one partition, and it leaves no group however it ends', async (t) => {
    const { service, channel, subscriptions, replyTo } = await addresses(t)
    const subscription = subscriptions[0] as (typeof subscriptions)[number]
    const proxy = await kafkaProxy(t, url)
    const asker = await connectionTo(kafka({ hosts: [new URL(url).host], ...proxy.options }), t)
    expect(asker.topology.planSubscription(subscription)).toEqual([])
    const received: unknown[] = []
    await asker.consume(subscription, intakeOf(received))
    await replyTo(range(3).map(() => subscription.name))
    await eventually(() => expect(received).toHaveLength(3))
    expect((await endsOf(channel.name)).filter((end) => end > 0)).toEqual([3])
    // In a fetch, the count of a topic's partitions follows its name.
    const fetches = proxy.requests.filter(({ api }) => api === Api.Fetch)
    const counts = fetches.map(({ request }) =>
      request.readInt32BE(request.indexOf(channel.name) + channel.name.length),
    )
    expect(new Set(counts)).toEqual(new Set([1]))
    expect((await groups()).filter((group) => group.includes(service))).toEqual([])
  })

  test('are stored for an asker that has gone', async (t) => {
    const { subscriptions, replyTo } = await addresses(t)
    expect(await replyTo([subscriptions[0]?.name ?? ''])).toMatchObject([{ status: 'stored' }])
  })
})
