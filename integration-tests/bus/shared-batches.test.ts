import { deferred, type Message, type SendResult } from '@waybill/core/internal'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import {
  advance,
  all,
  bodyOf,
  never,
  Ordered,
  rig,
  settle,
  tampered,
  track,
  until,
  useRig,
  watched,
  type Step,
} from './rig.js'

useRig()

/** A bus on a transport that says that its sends are idempotent. */
function sharing(...answer: Parameters<typeof watched>) {
  const { transport, batches } = watched(...answer)
  const capabilities = { ...transport.capabilities, idempotentSends: true }
  const { bus } = rig({ transport: { ...transport, capabilities, batch: { messages: 10, bytes: 1e6, inFlight: 3 } } })
  const send = (id: string, signal?: AbortSignal) =>
    track(bus.send(Ordered, { key: id.charAt(0), n: 0 }, { id, signal }))
  return { bus, send, ids: () => batches.map((batch) => batch.map(({ id }) => id).join(' ')) }
}

describe('where sends are idempotent, those of one key', () => {
  it('share a batch up to its limit, and only one of their batches is under way', async () => {
    const gate = deferred()
    const { bus, send, ids } = sharing((store) => gate.promise.then(store))
    await bus.start()
    const sends = Array.from({ length: 25 }, (_, n) => send(`a${n}`))
    await settle()
    expect(ids()).toHaveLength(1)
    gate.resolve()
    await until(() => sends.every(({ state }) => state === 'resolved'))
    expect(ids().length).toBeLessThanOrEqual(4)
    expect(ids().map((batch) => batch.split(' ').length)).toContain(10)
    expect(ids().join(' ')).toBe(sends.map((_, n) => `a${n}`).join(' '))
  })

  it('keep every batch within its limit, though they gather while other batches are under way', async () => {
    const gate = deferred()
    const { bus, send, ids } = sharing((store) => gate.promise.then(store))
    await bus.start()
    const sends = []
    for (const key of 'xyz') {
      sends.push(send(key))
      await settle()
    }
    for (let n = 0; n < 8; n++) for (const key of 'abcde') sends.push(send(`${key}${n}`))
    await settle()
    gate.resolve()
    await until(() => ids().join(' ').split(' ').length === sends.length)
    expect(Math.max(...ids().map((batch) => batch.split(' ').length))).toBeLessThanOrEqual(10)
  })

  it('do not pass one that is slow in a middleware, or that a middleware stops', async () => {
    const gate = deferred()
    const { bus, send, ids } = sharing()
    bus.use({
      async send({ id }, next) {
        if (id === 'a2') await gate.promise
        if (id === 'a4') throw new Error('no')
        await next()
      },
    })
    await bus.start()
    const sends = ['a1', 'a2', 'a3', 'a4', 'a5'].map((id) => send(id))
    await settle()
    expect(ids()).toEqual(['a1'])
    gate.resolve()
    await settle()
    expect(ids().join(' ')).toBe('a1 a2 a3')
    expect(sends.slice(3)).toMatchObject([
      { error: { code: 'MIDDLEWARE_FAILED' } },
      { error: { code: 'PREDECESSOR_FAILED' } },
    ])
  })

  it('fail in a middleware when one ahead is refused meanwhile', async () => {
    const gate = deferred()
    const { bus, send, ids } = sharing((_, batch) => all('refused', batch))
    bus.use({ send: async ({ id }, next) => (id === 'a2' ? gate.promise.then(next) : next()) })
    await bus.start()
    const sends = [send('a1'), send('a2')]
    await settle()
    gate.resolve()
    await settle()
    expect(sends[1]?.error).toMatchObject({ code: 'PREDECESSOR_FAILED', outcome: 'rejected', cause: sends[0]?.error })
    expect(ids()).toEqual(['a1'])
  })

  it('fail at once behind one that is aborted before it has left, while those ahead and later ones go on', async () => {
    const [gate, controller] = [deferred(), new AbortController()]
    const { bus, send, ids } = sharing((store) => gate.promise.then(store))
    await bus.start()
    const sends = [send('a1')]
    await settle()
    sends.push(send('a2'), send('a3', controller.signal), send('a4'))
    await settle()
    controller.abort()
    await settle()
    expect(sends.slice(2)).toMatchObject([
      { error: { code: 'SEND_ABORTED', outcome: 'rejected' } },
      { error: { code: 'PREDECESSOR_FAILED', outcome: 'rejected' } },
    ])
    send('a5')
    gate.resolve()
    await settle()
    expect(ids().join(' ')).toBe('a1 a2 a5')
  })

  it.each([
    ['stored', { state: 'resolved' }],
    ['unavailable', { error: { code: 'PREDECESSOR_FAILED', outcome: 'rejected' } }],
    ['unknown', { error: { code: 'PREDECESSOR_FAILED', outcome: 'unknown' } }],
  ] as const)('are not resent without one that was aborted after their batch left as %s', async (status, expected) => {
    const [gate, controller] = [deferred(), new AbortController()]
    const { bus, send, ids } = sharing((store, batch) =>
      gate.promise.then(() => (status === 'stored' ? store() : all(status, batch))),
    )
    await bus.start()
    const [, second] = [send('a1', controller.signal), send('a2')]
    await settle()
    controller.abort()
    gate.resolve()
    await settle()
    await advance(5000)
    expect(second).toMatchObject(expected)
    expect(ids()).toEqual(['a1 a2'])
  })

  it('have an unknown outcome after a timeout only if they had left', async () => {
    const { bus, send } = sharing(never)
    await bus.start()
    const sends = [send('a1'), send('a2')]
    await settle()
    sends.push(send('a3'))
    await settle()
    await advance(30_000)
    expect(sends).toMatchObject([
      { error: { code: 'SEND_TIMEOUT', outcome: 'unknown' } },
      { error: { code: 'SEND_TIMEOUT', outcome: 'unknown' } },
      { error: { code: 'PREDECESSOR_FAILED', outcome: 'rejected' } },
    ])
  })

  it('are stored in call order up to the first that fails, wherever batches are cut short', async () => {
    const keys = fc.array(fc.constantFrom('a', 'b', 'c'), { size: 'medium' })
    const cuts = fc.array(
      fc.record({ at: fc.nat(10), status: fc.constantFrom('unavailable', 'unavailable', 'invalid') }),
    )
    const property = fc.asyncProperty(keys, cuts, async (keys, cuts) => {
      const stored: Step[] = []
      const { bus } = sharing(async (_, batch: readonly Message[], call) => {
        const { at = Infinity, status = 'unavailable' } = cuts[call - 1] ?? {}
        await new Promise((resolve) => setTimeout(resolve, (call * 7) % 20))
        stored.push(...batch.slice(0, at).map((message) => bodyOf(message) as Step))
        return batch.map((_, index): SendResult =>
          index < at ? { status: 'stored' } : { status: index === at ? status : 'unavailable', cause: 'no' },
        )
      })
      await bus.start()
      const sends = keys.map((key, n) => ({ key, n, sent: track(bus.send(Ordered, { key, n })) }))
      await until(() => sends.every(({ sent }) => sent.state !== 'pending'), 100)
      for (const key of new Set(keys)) {
        const own = sends.filter((each) => each.key === key)
        const resolved = own.filter(({ sent }) => sent.state === 'resolved')
        expect(own.slice(0, resolved.length)).toEqual(resolved)
        expect(stored.filter((each) => each.key === key)).toEqual(resolved.map(({ n }) => ({ key, n })))
      }
    })
    await fc.assert(property, { seed: 1, numRuns: 40 })
  })
})

describe('a send', () => {
  it.each([
    ['throttled', 0],
    ['unavailable', 3],
  ] as const)('that is %s three times makes the bus inspect the topology %i more times', async (status, more) => {
    let inspections = 0
    const counts: number[] = []
    const { transport } = watched((store, batch, call) => {
      counts.push(inspections)
      return call > 3 ? store() : Promise.resolve(batch.map(() => ({ status, cause: 'busy' })))
    })
    const { bus } = rig({
      transport: tampered(
        ({ topology }) => ({
          topology: { ...topology, planChannel: (channel) => (inspections++, topology.planChannel(channel)) },
        }),
        transport,
      ),
    })
    await bus.start()
    const sent = track(bus.send(Ordered, { key: 'a', n: 0 }))
    await until(() => sent.state === 'resolved', 100)
    expect((counts.at(-1) ?? 0) - (counts[0] ?? 0)).toBe(more)
  })
})
