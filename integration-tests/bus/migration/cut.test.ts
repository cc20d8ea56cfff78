import { applicationOf } from '@waybill/core/operating'
import { describe, expect, it } from 'vitest'
import { command, migrating, PermanentError, RetryAfterError } from 'waybill'
import { memory } from 'waybill/memory'
import type { Message, Transport } from 'waybill/transport'
import { gate } from '../../support/wait.js'
import {
  AT_LEAST_ONCE,
  lettersOf,
  never,
  ONE,
  Ordered,
  Plain,
  refusal,
  rig,
  sendError,
  settle,
  step,
  tampered,
  tamperedConsumer,
  track,
  until,
  useRig,
} from '../rig.js'
import { done, E, Move, pass, Posted, Seen, skewed, started } from './rig.js'

useRig()

/** `base`, and all that is sent to it. */
function recorded(base: Transport = memory()) {
  const messages: Message[] = []
  const transport = tampered(
    (real) => ({
      send(channel, batch) {
        messages.push(...batch)
        return real.send(channel, batch)
      },
    }),
    base,
  )
  return {
    transport,
    own: () => messages.filter(({ onlyGroup }) => !onlyGroup),
    probes: () => messages.filter(({ onlyGroup }) => onlyGroup),
  }
}

describe('migrating()', () => {
  const [from, to] = [memory(), memory()]

  it.each([
    [{ from, to: from }, 'from and to are the same broker'],
    [{ from, to, cutAt: new Date('soon') }, 'cutAt: expected a valid Date'],
    [{ from, to, cutAt: '2027-03-01' }, 'cutAt: expected a valid Date'],
    [{ from, to: Promise.resolve(to) }, 'to: expected a transport'],
    [{ from: migrating({ from, to }), to: memory() }, 'finish one migration before the next'],
    [{ from, to, maxClockErrorMs: 0 }, 'maxClockErrorMs'],
  ])('refuses wrong options, case %#', async (options, text) => {
    const error = await refusal(() => migrating(options as never))
    expect(error.code).toBe('INVALID_OPTIONS')
    expect(error.message).toContain(text)
  })

  it('refuses what either broker cannot do, and names that broker', async () => {
    const lesser = { ...to, name: 'Lesser', capabilities: { ...to.capabilities, replay: false } }
    const { bus } = new Move(from, lesser).service('worker')
    bus.subscribe(Posted, { ...AT_LEAST_ONCE, from: 'beginning' }, () => {})
    await expect(bus.start()).rejects.toThrow('Lesser does not keep an event')
  })

  it('refuses before the cut a payload that only the new broker could not take', async () => {
    const small = { ...to, capabilities: { ...to.capabilities, maxBodyBytes: { command: 10, event: 10 } } }
    const sender = new Move(from, small).service('sender')
    await started(sender)
    expect((await sendError(sender.bus.send(Plain, ONE))).code).toBe('PAYLOAD_TOO_LARGE')
  })

  it('refuses an ordered contract on an existing resource of the old broker, and a rewind', async () => {
    const existing = { transport: 'memory', kind: 'topic', name: 'theirs' }
    const Shared = command('shared', { schema: step, orderBy: ({ key }) => key, existing })
    const move = new Move()
    await expect(move.service('a', {}, { sends: [Shared] }).bus.start()).rejects.toThrow(
      'Cannot migrate "shared" in order',
    )

    const lazy = move.service('b')
    await started(lazy)
    expect((await sendError(lazy.bus.send(Shared, ONE))).code).toBe('UNSUPPORTED')
    await expect(lazy.bus.rewind(Posted, { to: 'beginning' })).rejects.toThrow('during a migration')
  })
})

describe('senders', () => {
  it('hold ordered sends for three times the clock error, and unordered ones not at all', async () => {
    const [old, fresh] = [recorded(), recorded()]
    const move = new Move(old.transport, fresh.transport)
    const sender = move.service('sender')
    await started(sender)

    await move.at(-2 * E - 1)
    await sender.bus.send(Ordered, ONE)
    await move.at(-2 * E)
    const held = track(sender.bus.send(Ordered, ONE))
    await sender.bus.send(Plain, ONE)
    await move.at(0)
    await sender.bus.send(Plain, ONE)
    await move.at(E - 1)
    expect(held.state).toBe('pending')
    await move.at(E)
    expect(held.state).toBe('resolved')
    expect(old.own().map(({ type }) => type)).toEqual(['ordered', 'plain'])
    expect(fresh.own().map(({ type }) => type)).toEqual(['plain', 'ordered'])
  })

  it.each([true, false])(
    'send again on the new broker, in order, what the old one confirms late (idempotent: %s)',
    async (idempotentSends) => {
      const base = memory()
      const slow = tampered(
        (real) => ({
          async send(channel, batch) {
            await new Promise((resolve) => setTimeout(resolve, 2 * E))
            return real.send(channel, batch)
          },
        }),
        { ...base, capabilities: { ...base.capabilities, idempotentSends } },
      )
      const fresh = recorded()
      const move = new Move(slow, fresh.transport)
      const sender = move.service('sender')
      await started(sender)

      await move.at(-2 * E - 10)
      const sends = ['1', '2', '3'].map((id) => sender.bus.send(Ordered, ONE, { id }))
      await move.at(0)
      sends.push(sender.bus.send(Ordered, ONE, { id: '4' }))
      await done(Promise.all(sends))
      expect(fresh.own().map(({ id }) => id)).toEqual(['1', '2', '3', '4'])
    },
  )

  it('say that the outcome is unknown if the new broker refuses what the old one may have', async () => {
    const refusing = tampered(() => ({
      send: (_, batch) => Promise.resolve(batch.map(() => ({ status: 'refused', cause: new Error('no') }) as const)),
    }))
    const move = new Move(
      tampered(() => ({ send: never })),
      refusing,
    )
    const sender = move.service('sender')
    await started(sender)
    const [first, second] = [1, 2].map((n) => sendError(sender.bus.send(Ordered, { key: 'a', n })))
    await move.at(E)
    expect(await first).toMatchObject({ code: 'SEND_REFUSED', outcome: 'unknown' })
    expect(await second).toMatchObject({ code: 'PREDECESSOR_FAILED', outcome: 'rejected' })
  })

  it('reject a held send at once when its signal aborts or the bus stops, and never send it', async () => {
    const fresh = recorded()
    const move = new Move(memory(), fresh.transport)
    const [staying, leaving] = [move.service('a'), move.service('b')]
    await started(staying, leaving)
    await move.at(-E)
    const controller = new AbortController()
    const aborted = sendError(staying.bus.send(Ordered, ONE, { signal: controller.signal }))
    const stopped = sendError(leaving.bus.send(Ordered, ONE))
    await settle()
    controller.abort()
    await done(leaving.bus.stop({ timeoutMs: 0 }))

    expect(await aborted).toMatchObject({ code: 'SEND_ABORTED', outcome: 'rejected' })
    expect(await stopped).toMatchObject({ code: 'STOPPED', outcome: 'rejected' })
    await move.at(2 * E)
    expect(fresh.own()).toEqual([])
  })

  it('stay on the new broker when the clock is set back', async () => {
    let offsetMs = 0
    const fresh = recorded()
    const move = new Move(
      skewed(memory(), () => offsetMs),
      fresh.transport,
    )
    const sender = move.service('sender')
    await started(sender)
    await move.at(E)
    await sender.bus.send(Ordered, ONE)
    offsetMs = -60_000
    await sender.bus.send(Ordered, ONE)
    expect(fresh.own()).toHaveLength(2)
  })
})

describe('workers', () => {
  it('keep a shared key in order for each group, behind a backlog and across workers', async () => {
    const move = new Move()
    const [slow, quick] = [new Seen(), new Seen()]
    const workers = [move.service('slow'), move.service('slow'), move.service('slow'), move.service('quick')]
    workers.forEach(({ bus }, at) => bus.subscribe(Posted, AT_LEAST_ONCE, (at < 3 ? slow : quick).handler))
    const [even, odd] = [move.service('a'), move.service('b')]
    await started(...workers, even, odd)
    const keys = ['a', 'b', 'c', 'd', 'e']
    const publish = (n: number) =>
      done(Promise.all(keys.map((key) => (n % 2 ? odd : even).bus.publish(Posted, { key, n }))))

    const open = slow.hold()
    for (const n of [1, 2, 3]) await publish(n)
    await move.at(-E)
    for (const n of [4, 5, 6]) await publish(n)
    for (const key of keys) await quick.expect(key, [1, 2, 3, 4, 5, 6])
    open()
    for (const key of keys) await slow.expect(key, [1, 2, 3, 4, 5, 6])
    expect(workers.flatMap(({ logs }) => logs.filter(({ level }) => level === 'warn' || level === 'error'))).toEqual([])
  })

  it('hand over other keys while one is stuck on the old broker', async () => {
    const move = new Move()
    const seen = new Seen()
    const worker = move.service('worker')
    worker.bus.handle(Ordered, { ...AT_LEAST_ONCE, timeoutMs: 600_000 }, (payload) =>
      payload.key === 'stuck' ? never() : seen.handler(payload),
    )
    await started(worker)
    for (const key of ['stuck', 'free']) await worker.bus.send(Ordered, { key, n: 1 })
    await move.at(E)
    for (const key of ['stuck', 'free']) await worker.bus.send(Ordered, { key, n: 2 })
    await seen.expect('free', [1, 2])
  })

  it('wait for the confirmation of an acknowledgement on the old broker', async () => {
    let confirm = (): void => undefined
    const confirmed = new Promise<void>((resolve) => (confirm = resolve))
    const late = tamperedConsumer({ delivery: (real) => ({ ack: () => real.ack().then(() => confirmed) }) })
    const move = new Move(tampered(() => ({ unfinished: () => Promise.resolve(1) }), late))
    const seen = new Seen()
    const worker = move.service('worker')
    worker.bus.handle(Ordered, AT_LEAST_ONCE, seen.handler)
    await started(worker)
    await worker.bus.send(Ordered, { key: 'a', n: 1 })
    await move.at(E)
    await worker.bus.send(Ordered, { key: 'a', n: 2 })
    await pass(3000)
    expect(seen.of('a')).toEqual([1])
    confirm()
    await seen.expect('a', [1, 2])
  })

  it('send no more probes once the old broker is empty', async () => {
    const old = recorded()
    const move = new Move(old.transport)
    const seen = new Seen()
    const worker = move.service('worker')
    worker.bus.handle(Ordered, AT_LEAST_ONCE, seen.handler)
    await started(worker)
    const open = seen.hold()
    await worker.bus.send(Ordered, { key: 'a', n: 1 })
    await move.at(E)
    await worker.bus.send(Ordered, { key: 'a', n: 2 })
    await until(() => old.probes().length === 1)
    open()
    await pass(3000)

    for (let key = 0; key < 100; key++) await worker.bus.send(Ordered, { key: String(key), n: 1 })
    await until(() => seen.steps.length === 102)
    expect(old.probes()).toHaveLength(1)
  })

  it('probe again after a worker without migrating has swallowed a probe', async () => {
    const old = recorded()
    const move = new Move(tampered(() => ({ unfinished: () => Promise.resolve(1) }), old.transport))
    const seen = new Seen()
    const unprepared = rig({ transport: move.from })
    const deaf = tampered(
      (real) => ({
        consume: (...given) =>
          old.probes().length === 0 ? Promise.resolve({ pause() {}, close: async () => {} }) : real.consume(...given),
      }),
      move.from,
    )
    const [asker, helper] = [move.service('worker', { from: deaf }), move.service('worker')]
    for (const { bus } of [unprepared, asker, helper]) bus.handle(Ordered, AT_LEAST_ONCE, seen.handler)
    await started(unprepared, asker)
    await move.at(E)
    await asker.bus.send(Ordered, ONE)
    await pass(1000)
    expect(seen.steps).toEqual([])
    expect(unprepared.logs.map(({ message }) => message).join()).toContain('Deploy this service with migrating() too')

    await done(unprepared.bus.stop())
    await started(helper)
    await seen.expect('a', [1])
  })

  it('share one concurrency between the brokers, and pause on both', async () => {
    const move = new Move()
    const seen = new Seen()
    const worker = move.service('worker')
    let running = 0
    const control = worker.bus.handle(
      Plain,
      { ...AT_LEAST_ONCE, concurrency: 2 },
      (payload) => (running++, seen.handler(payload)),
    )
    await started(worker)
    const open = seen.hold()
    await worker.bus.send(Plain, ONE)
    await move.at(E)
    for (const n of [2, 3, 4]) await worker.bus.send(Plain, { key: 'a', n })
    await pass(100)
    expect(running).toBe(2)

    control.pause()
    const drained = track(control.drained())
    await pass(100)
    expect(drained.state).toBe('pending')
    open()
    await pass(3000)
    expect([drained.state, running]).toEqual(['resolved', 2])
    expect((await worker.bus.stats()).subscriptions).toMatchObject([
      { backlog: 2, held: 0, brokers: [expect.any(String), expect.any(String)] },
    ])
    control.resume()
    await until(() => seen.steps.length === 4)
  })

  it('move delayed messages and retries to the new broker, with their times and attempts', async () => {
    const move = new Move()
    const worker = move.service('worker')
    worker.bus.handle(Plain, AT_LEAST_ONCE, () => {
      throw new RetryAfterError('later', { delayMs: 20_000 })
    })
    await started(worker)
    const dueAt = Date.now() + 20_000
    await worker.bus.send(Plain, { key: 'retried', n: 1 })
    await worker.bus.send(Plain, { key: 'delayed', n: 1 }, { delayMs: 20_000 })
    await move.at(1000)
    await done(worker.bus.stop())

    const runs: Record<string, [number, boolean]> = {}
    const alone = rig({ transport: move.to })
    alone.bus.handle(Plain, AT_LEAST_ONCE, ({ key }, { attempt }) => void (runs[key] = [attempt, Date.now() >= dueAt]))
    await started(alone)
    await until(() => Object.keys(runs).length === 2, 500)
    expect(runs).toEqual({ retried: [2, true], delayed: [1, true] })
  })

  it('move delayed messages also if their consumer was still opening at the cut', async () => {
    const opened = gate()
    const slowToOpen = tampered((real) => ({ consume: (...args) => opened.opened.then(() => real.consume(...args)) }))
    const move = new Move(slowToOpen)
    const sender = move.service('sender')
    await started(sender)
    await sender.bus.send(Plain, { key: 'a', n: 1 }, { delayMs: 3_600_000 })
    const worker = move.service('worker')
    worker.bus.handle(Plain, AT_LEAST_ONCE, never)
    const starting = worker.bus.start()
    await move.at(1000)
    opened.open()
    await done(starting)
    await pass(1000)
    expect((await move.status()).subscriptions).toMatchObject([{ unfinished: 0 }])
  })

  it('list the dead letters of both brokers, and redrive them in order on the new one', async () => {
    const move = new Move()
    const seen = new Seen()
    const worker = move.service('worker')
    let fails = true
    worker.bus.handle(Ordered, AT_LEAST_ONCE, (payload) =>
      fails ? Promise.reject(new PermanentError('no')) : seen.handler(payload),
    )
    const letters = worker.record('dead-lettered')
    await started(worker)
    await worker.bus.send(Ordered, { key: 'a', n: 1 }, { id: 'old' })
    await move.at(E)
    await worker.bus.send(Ordered, { key: 'a', n: 2 }, { id: 'new' })
    await until(() => letters.length === 2)
    expect((await lettersOf(worker.bus, Ordered)).map(({ id }) => id)).toEqual(['old', 'new'])

    await done(worker.bus.stop())
    const operator = move.service('operator')
    await started(operator)
    expect(await operator.bus.deadLetters(Ordered).redrive()).toBe(2)
    fails = false
    const alone = rig({ transport: move.to })
    alone.bus.handle(Ordered, AT_LEAST_ONCE, seen.handler)
    await started(alone)
    await seen.expect('a', [1, 2])
  })

  it('keep a broadcast in order', async () => {
    const move = new Move()
    const seen = new Seen()
    const worker = move.service('worker')
    worker.bus.subscribe(Posted, { ...AT_LEAST_ONCE, broadcast: true }, seen.handler)
    await started(worker)
    const open = seen.hold()
    for (const n of [1, 2]) await worker.bus.publish(Posted, { key: 'a', n })
    await move.at(E)
    await worker.bus.publish(Posted, { key: 'a', n: 3 })
    await pass(1000)
    open()
    await seen.expect('a', [1, 2, 3])
  })

  it('hand over between processes that may create nothing', async () => {
    const move = new Move()
    const seen = new Seen()
    const worker = () => move.service('worker', {}, { provision: false })
    const workers = [worker(), worker(), worker()] as const
    for (const { bus } of workers) bus.subscribe(Posted, AT_LEAST_ONCE, seen.handler)
    await expect(workers[0].bus.start()).rejects.toThrow('waybill-migration')
    const operator = await applicationOf(workers[0].bus)?.connect()
    await operator?.apply(() => {})
    await operator?.close()

    await started(...workers)
    const keys = ['a', 'b', 'c', 'd']
    const publish = (n: number) => Promise.all(keys.map((key) => workers[0].bus.publish(Posted, { key, n })))
    const open = seen.hold()
    await publish(1)
    await publish(2)
    await move.at(E)
    await publish(3)
    await pass(500)
    open()
    for (const key of keys) await seen.expect(key, [1, 2, 3])
  })

  it('move one contract of a route, and leave the others', async () => {
    const [old, fresh] = [recorded(), recorded()]
    const move = new Move(old.transport, fresh.transport)
    const transport = migrating({ from: move.from, to: move.to, cutAt: new Date(move.cutAt), maxClockErrorMs: E })
    const worker = rig({ transport: move.from, routes: [{ contracts: [Ordered], transport }] })
    const seen = new Seen()
    for (const contract of [Ordered, Plain]) worker.bus.handle(contract, AT_LEAST_ONCE, seen.handler)
    await started(worker)
    await move.at(E)
    for (const contract of [Ordered, Plain]) await worker.bus.send(contract, ONE)
    await seen.expect('a', [1, 1])
    expect([old, fresh].map((broker) => broker.own().map(({ type }) => type))).toEqual([['plain'], ['ordered']])
  })
})
