import { applicationOf, forbidStart } from '@waybill/core/operating'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { command, event, PermanentError, WaybillError, type Bus, type DeadLetter } from 'waybill'
import { memory } from 'waybill/memory'
import {
  advance,
  AT_LEAST_ONCE,
  broken,
  Happened,
  lettersOf,
  never,
  ONE,
  Ordered,
  Plain,
  refusal,
  rig,
  step,
  tampered,
  until,
  useRig,
} from './rig.js'

useRig()

const nothing = () => undefined

describe('stats', () => {
  it('need a running bus', async () => {
    const { bus } = rig()
    expect((await refusal(() => bus.stats())).code).toBe('NOT_STARTED')
    await bus.start()
    await bus.stop()
    expect((await refusal(() => bus.stats())).code).toBe('STOPPED')
  })

  it('leave out what the broker does not tell, and add what this process holds', async () => {
    const transport = tampered(() => ({ stats: () => Promise.resolve({ backlog: 3, inFlight: undefined }) }))
    const { bus, record } = rig({ transport })
    const received = record('received')
    bus.handle(Plain, AT_LEAST_ONCE, never)
    await bus.start()
    await bus.send(Plain, ONE)
    await until(() => received.length === 1)
    expect(await bus.stats()).toStrictEqual({
      subscriptions: [{ contract: 'plain', retentionMs: Plain.retentionMs, backlog: 3, held: 1 }],
      problems: [],
    })
  })

  it('name a subscription whose broker fails or is silent, and still give the others', async () => {
    const faults: Partial<Record<string, () => Promise<never>>> = { plain: broken, ordered: never }
    const transport = tampered((real) => ({
      stats: (subscription) => faults[subscription.channel.contract]?.() ?? real.stats(subscription),
    }))
    const { bus } = rig({ transport })
    bus.handle(Plain, AT_LEAST_ONCE, nothing)
    bus.handle(Ordered, AT_LEAST_ONCE, nothing)
    bus.subscribe(Happened, { ...AT_LEAST_ONCE, group: 'audit' }, nothing)
    await bus.start()
    const [stats] = await Promise.all([bus.stats(), advance(10_000)])
    expect(stats.subscriptions.map(({ backlog, group }) => [backlog, group])).toEqual([
      [undefined, undefined],
      [undefined, undefined],
      [0, 'audit'],
    ])
    expect(stats.problems).toEqual([
      { component: '"plain"', message: 'broken' },
      { component: '"ordered"', message: 'no answer within 10000 ms' },
    ])
  })
})

describe('a selection of dead letters', () => {
  /** Six letters, which the broker hands out two at a time. */
  async function withLetters(): Promise<Bus> {
    const transport = tampered((real) => ({
      deadLetters(subscription) {
        const queue = real.deadLetters(subscription)
        async function* scan() {
          for await (const page of queue.scan())
            for (let at = 0; at < page.length; at += 2) yield page.slice(at, at + 2)
        }
        return { ...queue, scan }
      },
    }))
    const { bus, record } = rig({ transport })
    const dead = record('dead-lettered')
    const handling = bus.handle(Plain, AT_LEAST_ONCE, ({ n }) => {
      throw new PermanentError(n % 2 === 0 ? 'even' : 'odd')
    })
    await bus.start()
    for (let n = 0; n < 6; n++) await bus.send(Plain, { key: 'a', n }, { id: `m${n}` })
    await until(() => dead.length === 6)
    handling.pause()
    await handling.drained()
    return bus
  }
  const idsOf = async (bus: Bus) => (await lettersOf(bus, Plain)).map(({ id }) => id)

  it.each(['redrive', 'purge'] as const)('lets %s take only what matches every filter', async (method) => {
    const bus = await withLetters()
    const progress: unknown[] = []
    const count = await bus.deadLetters(Plain)[method]({
      ids: ['m0', 'm1', 'm4'],
      where: ({ error }) => error === 'even',
      onProgress: (now) => progress.push(now),
    })
    expect(count).toBe(2)
    expect(await idsOf(bus)).toEqual(['m1', 'm2', 'm3', 'm5'])
    expect(progress).toEqual([
      { scanned: 2, done: 1 },
      { scanned: 4, done: 1 },
      { scanned: 6, done: 2 },
    ])
  })

  it.each(['redrive', 'purge'] as const)('ends %s at its signal, with the count so far', async (method) => {
    const bus = await withLetters()
    const letters = bus.deadLetters(Plain)
    expect(await letters[method]({ signal: AbortSignal.abort() })).toBe(0)
    const interruption = new AbortController()
    expect(await letters[method]({ signal: interruption.signal, onProgress: () => interruption.abort() })).toBe(2)
    expect(await idsOf(bus)).toEqual(['m2', 'm3', 'm4', 'm5'])
  })

  it.each([
    {},
    { where: undefined },
    { ids: undefined, signal: new AbortController().signal },
    { signal: undefined },
    { where: (() => Promise.resolve(false)) as unknown as (letter: DeadLetter) => boolean },
  ])('never takes %o for all', async (selection) => {
    const bus = await withLetters()
    expect((await refusal(() => bus.deadLetters(Plain).purge(selection))).code).toBe('INVALID_OPTIONS')
    expect(await idsOf(bus)).toHaveLength(6)
  })
})

describe('provision: false', () => {
  it('names drift and all that is missing in one error', async () => {
    const transport = memory({ name: 'drifted' })
    await rig({ transport, sends: [Ordered] }).bus.start()
    const { bus } = rig({ transport, provision: false, sends: [command('ordered', { schema: step })] })
    bus.handle(Plain, AT_LEAST_ONCE, nothing)
    bus.subscribe(Happened, AT_LEAST_ONCE, nothing)
    const { code, message } = await refusal(() => bus.start())
    expect(code).toBe('TOPOLOGY_CONFLICT')
    for (const part of ['ordered', 'plain', '_journal', 'happened', 'topology apply']) expect(message).toContain(part)
  })

  it('refuses a broadcast that needs a resource in each process', async () => {
    const { bus } = rig({ provision: false })
    bus.subscribe(Happened, { ...AT_LEAST_ONCE, broadcast: true }, nothing)
    const { code, message } = await refusal(() => bus.start())
    expect([code, message]).toEqual(['UNSUPPORTED', expect.stringContaining('provision is false')])
  })
})

describe("the command's view of a bus", () => {
  it('keeps the bus from starting', async () => {
    const allow = forbidStart()
    onTestFinished(allow)
    const { bus } = rig({ transport: { ...memory(), connect: broken } })
    expect((await refusal(() => bus.start())).message).toContain('runs no handlers')
    expect(applicationOf(bus)?.started).toBe(false)
  })

  it('lists every refusal, where start() throws the first', () => {
    const { bus } = rig()
    const Capped = event('capped', { schema: step, maxMessages: 5, maxBytes: 5000 })
    bus.subscribe(Capped, { ...AT_LEAST_ONCE, from: 'beginning', timeoutMs: 2000 }, nothing)
    const capabilities = { ...memory().capabilities, caps: undefined, replay: false, maxLeaseMs: 1000 }
    const refusals = applicationOf(bus)?.refusals({ ...memory(), capabilities }) ?? []
    const causes = refusals.map(({ message }) => /maxMessages|maxBytes|replay|timeoutMs/.exec(message)?.[0])
    expect(causes).toEqual(['maxMessages', 'maxBytes', 'replay', 'timeoutMs'])
  })

  it('knows the errors of another copy of Waybill, and keeps the subclasses apart', async () => {
    vi.resetModules()
    const other = await import('waybill')
    expect(other.WaybillError).not.toBe(WaybillError)
    expect(new other.WaybillError('UNSUPPORTED', '')).toBeInstanceOf(WaybillError)
    expect(new WaybillError('UNSUPPORTED', '')).not.toBeInstanceOf(PermanentError)
    expect(new PermanentError('')).toBeInstanceOf(PermanentError)
    expect(new Error('')).not.toBeInstanceOf(WaybillError)
  })

  it('is not had of anything else', () => {
    expect([undefined, null, 7, {}, Plain].map(applicationOf)).toEqual(Array(5).fill(undefined))
  })
})
