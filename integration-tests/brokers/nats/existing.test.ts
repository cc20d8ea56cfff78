import { ignore, subscriptionOf } from '@waybill/core/internal'
import {
  AckPolicy,
  DiscardPolicy,
  nanos,
  RetentionPolicy,
  StorageType,
  type ConsumerConfig,
  type StreamConfig,
} from 'nats'
import { describe, expect, test } from 'vitest'
import { command, event, transportFromUrl, type Bus, type Contract } from 'waybill'
import { natsSubject } from 'waybill/nats'
import { z } from 'zod'
import { connectionTo } from '../../support/connection.js'
import { eventually, range, useRig } from './rig.js'
import { need } from '../../support/servers.js'

const url = (await need('nats'))?.nats
const schema = z.object({ n: z.int() })
const delivery = 'at-least-once'

describe.runIf(url)('an existing subject', () => {
  const rig = useRig(url ?? '')
  const subject = (word = 'pay') => `${rig.namespace}.${word}`
  const addStream = (config: Partial<StreamConfig> = {}) =>
    rig.manager.streams.add({ name: rig.namespace, subjects: [subject('>')], ...config })
  const addLegacy = (config: Partial<ConsumerConfig> = {}) =>
    rig.manager.consumers.add(rig.namespace, {
      durable_name: 'legacy',
      filter_subject: subject(),
      ack_policy: AckPolicy.Explicit,
      ...config,
    })
  const publish = (n: number, to = subject()) => rig.bare.jetstream().publish(to, JSON.stringify({ n }))
  const takeAsLegacy = async () => {
    const message = await (await rig.bare.jetstream().consumers.get(rig.namespace, 'legacy')).next()
    await message?.ackAck()
    return message
  }

  test.each([
    ['command', RetentionPolicy.Workqueue],
    ['command', RetentionPolicy.Limits],
    ['event', RetentionPolicy.Interest],
  ])('lets the handler of a %s go on where a consumer of a %s stream stopped', async (kind, retention) => {
    await addStream({ retention })
    const { config } = await addLegacy()
    for (const n of range(4)) await publish(n)
    await publish(99, subject('other'))
    await takeAsLegacy()
    const handled: number[] = []
    const options = { delivery, retry: { attempts: 2, delayMs: 20 } } as const
    const handler = ({ n }: { n: number }, { attempt }: { attempt: number }) => {
      if (n === 2 && attempt === 1) throw new Error('once')
      handled.push(n)
    }
    await rig.started((bus) => {
      const Pay = command('pay', { schema, existing: natsSubject(subject(), { consumer: 'legacy' }) })
      const Paid = event('paid', { schema, existing: natsSubject(subject(), { consumers: { test: 'legacy' } }) })
      if (kind === 'command') bus.handle(Pay, options, handler)
      else bus.subscribe(Paid, options, handler)
    })
    await eventually(() => expect(handled.toSorted()).toEqual([1, 2, 3]))
    expect((await rig.manager.streams.info(rig.namespace)).state).toMatchObject({ last_seq: 5, consumer_count: 1 })
    expect((await rig.manager.consumers.info(rig.namespace, 'legacy')).config).toEqual(config)
  })

  test('gives other consumers plain JSON, and keeps apart the ids of two contracts in one stream', async () => {
    await addStream()
    await addLegacy({ filter_subject: undefined })
    const Ordered = event('ordered', { schema, existing: natsSubject(subject('ordered')) })
    const Paid = event('paid', { schema, existing: natsSubject(subject('paid')) })
    const bus = await rig.started()
    const duplicates = []
    for (const contract of [Ordered, Paid, Paid]) {
      duplicates.push((await bus.publish(contract, { n: 1 }, { id: 'order-1' })).duplicate)
    }
    expect(duplicates).toEqual([false, false, true])
    for (const word of ['ordered', 'paid']) {
      const message = await takeAsLegacy()
      expect([message?.subject, message?.string(), message?.headers?.get('ce-id')]).toEqual([
        subject(word),
        '{"n":1}',
        'order-1',
      ])
    }
  })

  test('with a wildcard is read, from a time too, and cannot be sent to', async () => {
    await addStream()
    await publish(1, subject('eu.paid'))
    await publish(2, subject('eu.other'))
    await publish(3, subject('us.paid'))
    const Paid = event('paid', { schema, existing: natsSubject(subject('*.paid')) })
    const handled: number[] = []
    const bus = await rig.started((bus) =>
      bus.subscribe(Paid, { delivery, from: new Date(0) }, ({ n }) => void handled.push(n)),
    )
    await eventually(() => expect(handled).toEqual([1, 3]))
    await expect(bus.publish(Paid, { n: 4 })).rejects.toMatchObject({ code: 'SEND_REFUSED' })
  })

  test('of Core NATS carries a transient contract both ways, in a queue group that exists', async () => {
    const Quote = command('quote', {
      schema,
      durability: 'transient',
      existing: natsSubject(subject(), { consumer: 'quoters.v1' }),
    })
    const [legacy, handled]: [number[], number[]] = [[], []]
    rig.bare.subscribe(subject(), {
      queue: 'quoters.v1',
      callback: (_, message) => void legacy.push(message.json<{ n: number }>().n),
    })
    await rig.bare.flush()
    const bus = await rig.started((bus) =>
      bus.handle(Quote, { delivery: 'at-most-once' }, ({ n }) => void handled.push(n)),
    )
    for (const n of range(100)) rig.bare.publish(subject(), JSON.stringify({ n }))
    await Promise.all(range(100, 100).map((n) => bus.send(Quote, { n })))
    await eventually(() => expect([...legacy, ...handled].toSorted((a, b) => a - b)).toEqual(range(200)))
    expect([legacy.some((n) => n >= 100), handled.some((n) => n < 100)]).toEqual([true, true])
  })

  const subscribing = (bus: Bus) =>
    bus.subscribe(event('paid', { schema, existing: natsSubject(subject()) }), { delivery }, ignore)
  const handling = (consumer?: string) => (bus: Bus) =>
    bus.handle(command('pay', { schema, existing: natsSubject(subject(), { consumer }) }), { delivery }, ignore)

  test.each([
    ['in memory', { storage: StorageType.Memory }, subscribing],
    ['has a retention of 600000 ms', { max_age: nanos(600_000) }, subscribing],
    ['drops old messages', { max_msgs: 10, discard: DiscardPolicy.Old }, handling()],
    ['is a work queue', { retention: RetentionPolicy.Workqueue }, subscribing],
    ['has no consumer', { retention: RetentionPolicy.Interest }, handling()],
    ['cannot know which commands', {}, handling()],
    ['has another consumer', { retention: RetentionPolicy.Workqueue }, handling()],
    ['max_deliver set to 5', {}, handling('legacy')],
  ])('is a conflict that says "%s"', async (text, config, register) => {
    await addStream(config)
    await addLegacy({ max_deliver: 5 })
    const error: unknown = await rig.started(register).catch((reason: unknown) => reason)
    expect(error).toMatchObject({ code: 'TOPOLOGY_CONFLICT' })
    expect(String(error)).toContain(text)
  })

  test('can be sent to though its consumer would not do for a handler', async () => {
    await addStream({ retention: RetentionPolicy.Interest })
    await addLegacy({ max_deliver: 5 })
    const Pay = command('pay', { schema, existing: natsSubject(subject(), { consumer: 'legacy' }) })
    await (await rig.started()).send(Pay, { n: 1 })
    expect((await takeAsLegacy())?.string()).toBe('{"n":1}')
  })

  test('does not guess where a group goes on that has left its consumer', async () => {
    await addStream()
    await addLegacy()
    const handled: number[] = []
    const start = (consumers: Record<string, string>, from?: 'beginning') => {
      const Paid = event('paid', { schema, existing: natsSubject(subject(), { consumers }) })
      return rig.started((bus) => bus.subscribe(Paid, { delivery, from }, ({ n }) => void handled.push(n)))
    }
    await (await start({ test: 'legacy' })).stop()
    await publish(1)
    await expect(start({})).rejects.toThrow('has no position')
    await start({}, 'beginning')
    await eventually(() => expect(handled).toEqual([1]))
  })

  test('lends its consumer to only one contract', async () => {
    await addStream()
    await addLegacy()
    const existing = natsSubject(subject(), { consumer: 'legacy' })
    const start = rig.started((bus) => {
      for (const name of ['pay', 'refund']) bus.handle(command(name, { schema, existing }), { delivery }, ignore)
    })
    await expect(start).rejects.toThrow('both read from the consumer legacy')
  })

  test('dates a message without a time by when it was stored', async () => {
    await addStream({ retention: RetentionPolicy.Workqueue })
    const { seq } = await publish(1)
    const { time } = await rig.manager.streams.getMessage(rig.namespace, { seq })
    const times: unknown[] = []
    const Pay = command('pay', { schema, existing: natsSubject(subject()) })
    await rig.started((bus) => bus.handle(Pay, { delivery }, (_, { sentAt }) => void times.push(Number(sentAt))))
    await eventually(() => expect(times).toEqual([time.getTime()]))
  })

  test('is missing without a stream, or without the consumer that is named', async () => {
    await expect(rig.started(subscribing)).rejects.toMatchObject({ code: 'TOPOLOGY_MISSING' })
    await addStream()
    await expect(rig.started(handling('legacy'))).rejects.toMatchObject({ code: 'TOPOLOGY_MISSING' })
  })
})

describe.runIf(url)('the replay window', () => {
  const DAY_MS = 86_400_000
  const rig = useRig(url ?? '')
  async function windowOf(contract: Contract): Promise<number | undefined> {
    const connection = await connectionTo(await transportFromUrl(url ?? ''))
    return connection.replayWindowMs?.(subscriptionOf(contract, rig.namespace, 'test'))
  }

  test("is the stream's max_age, also where the contract asks for less", async () => {
    await (await rig.started()).publish(event('paid', { schema, retentionMs: 90 * DAY_MS }), { n: 1 })
    expect(await windowOf(event('paid', { schema, retentionMs: DAY_MS }))).toBe(90 * DAY_MS)
  })

  test.each([
    [{ max_age: nanos(40 * DAY_MS) }, 40 * DAY_MS],
    [{ max_age: 0 }, Infinity],
    [{ retention: RetentionPolicy.Interest }, DAY_MS],
  ])('of an existing stream with %j is %d ms', async (config, expected) => {
    const subject = `${rig.namespace}.paid`
    await rig.manager.streams.add({ name: rig.namespace, subjects: [subject], ...config })
    expect(await windowOf(event('paid', { schema, retentionMs: DAY_MS, existing: natsSubject(subject) }))).toBe(
      expected,
    )
  })
})
