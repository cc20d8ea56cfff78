import { applicationOf } from '@waybill/core/operating'
import { channelOf, deferred, ignore, partitionFor } from '@waybill/core/internal'
import { AckPolicy } from 'nats'
import { describe, expect, onTestFinished, test } from 'vitest'
import { command, createBus, event, PermanentError, transportFromUrl, type Bus } from 'waybill'
import { natsSubject } from 'waybill/nats'
import { z } from 'zod'
import { eventually, range, useRig } from './rig.js'
import { need } from '../../support/servers.js'

const url = (await need('nats'))?.nats ?? ''
const schema = z.object({ key: z.string().default('k'), pad: z.string().optional() })
const Pay = command('pay', { schema })
const Paid = event('paid', { schema, maxMessages: 10 })
const Posted = event('posted', { schema, orderBy: ({ key }) => key, partitions: 40 })
const delivery = 'at-least-once'

describe.runIf(url)('stats on NATS', () => {
  const rig = useRig(url)

  /** Sets up an application without running it, and returns a reader of its first subscription's figures. */
  async function watch(register: (bus: Bus) => void) {
    const bus = createBus({ service: 'test', namespace: rig.namespace, transport: await transportFromUrl(url) })
    register(bus)
    const operator = await applicationOf(bus)?.connect()
    if (operator === undefined) throw new Error('not a bus')
    onTestFinished(() => operator.close())
    await operator.apply(ignore)
    return async () => {
      const { subscriptions, problems } = await operator.stats()
      expect(problems).toEqual([])
      return subscriptions[0]
    }
  }

  /** Checks that the age is that of the message with this sequence. */
  async function expectAgeOf(stream: string, seq: number, read: Awaited<ReturnType<typeof watch>>) {
    const storedAt = (await rig.manager.streams.getMessage(stream, { seq })).time.getTime()
    const before = Date.now()
    const age = (await read())?.oldestAgeMs
    expect(age).toBeGreaterThanOrEqual(before - storedAt)
    expect(age).toBeLessThanOrEqual(Date.now() - storedAt)
  }

  test('count what a stopped worker gave back as backlog, though the server calls it pending', async () => {
    const gate = deferred()
    const register = (bus: Bus) => bus.handle(Pay, { delivery, concurrency: 1 }, () => gate.promise)
    const read = await watch(register)
    expect(await read()).toMatchObject({ backlog: 0, inFlight: 0, delayed: 0, oldestAgeMs: 0, deadLetters: 0 })
    const bus = await rig.started(register)
    for (const n of range(5)) await bus.send(Pay, { key: String(n) })
    await eventually(async () => expect(await read()).toMatchObject({ backlog: 0, inFlight: 5, oldestAgeMs: 0 }))
    const stopping = bus.stop()
    gate.resolve()
    await stopping
    await eventually(async () => expect(await read()).toMatchObject({ backlog: 4, inFlight: 0 }))
    await expectAgeOf(channelOf(Pay, rig.namespace).name, 2, read)
  })

  test('tell redriven messages from delayed ones, and count a dead letter in two parts once', async () => {
    const register = (bus: Bus) =>
      bus.handle(Pay, { delivery }, () => {
        throw new PermanentError('no')
      })
    const read = await watch(register)
    const { name } = channelOf(Pay, rig.namespace)
    const worker = await rig.started(register)
    await worker.send(Pay, {}, { delayMs: 3_600_000 })
    await worker.send(Pay, {})
    await rig.bare.request(`waybill.${name}.unordered`, `{"pad":"${'x'.repeat(1024 * 1024 - 10)}"}`, {
      timeout: 30_000,
    })
    await eventually(async () => expect(await read()).toMatchObject({ deadLetters: 2, delayed: 1, inFlight: 0 }))
    await worker.stop()
    const bus = await rig.started()
    await bus.send(Pay, {}, { delayMs: 9000 })
    await bus.deadLetters(Pay).redrive()
    await eventually(async () => expect(await read()).toMatchObject({ backlog: 2, delayed: 2, deadLetters: 0 }))
    await expectAgeOf(`${name}_wait`, 3, read)
  })

  test('give each partition its backlog, and find the oldest of all after a purge', async () => {
    const read = await watch((bus) => bus.subscribe(Posted, { delivery }, ignore))
    const bus = await rig.started()
    const keys = range(120).map((n) => (n % 2 === 0 ? 'hot' : `k${n}`))
    for (const key of keys) await bus.publish(Posted, { key })
    const { name } = channelOf(Posted, rig.namespace)
    await rig.manager.streams.purge(name, { seq: 22 })
    const partitions = range(40).map((n) => keys.slice(21).filter((key) => partitionFor(key, 40) === n).length)
    await eventually(async () => expect(await read()).toMatchObject({ backlog: 99, partitions }))
    await expectAgeOf(name, 22, read)
  })

  test('leave out what a cap has dropped', async () => {
    const read = await watch((bus) => bus.subscribe(Paid, { delivery }, ignore))
    const bus = await rig.started()
    await Promise.all(range(30).map(() => bus.publish(Paid, {})))
    await eventually(async () => expect(await read()).toMatchObject({ backlog: 10 }))
    await expectAgeOf(channelOf(Paid, rig.namespace).name, 21, read)
  })

  test("count only an existing subject's messages, and take those that a foreign reader holds as in flight", async () => {
    const name = rig.namespace
    await rig.manager.streams.add({ name, subjects: [`${name}.*`] })
    await rig.manager.consumers.add(name, {
      durable_name: 'old',
      filter_subject: `${name}.a`,
      ack_policy: AckPolicy.Explicit,
    })
    const Old = command('old', { schema, existing: natsSubject(`${name}.a`, { consumer: 'old' }) })
    const read = await watch((bus) => bus.handle(Old, { delivery }, ignore))
    for (const last of ['a', 'b', 'a', 'b', 'a']) await rig.bare.request(`${name}.${last}`, '{}', { timeout: 30_000 })
    await (await rig.bare.jetstream().consumers.get(name, 'old')).next()
    await eventually(async () => expect(await read()).toMatchObject({ backlog: 2, inFlight: 1 }))
    await expectAgeOf(name, 3, read)
  })
})
