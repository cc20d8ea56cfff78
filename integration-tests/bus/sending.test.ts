import { getEventListeners } from 'node:events'
import { describe, expect, it } from 'vitest'
import { command } from 'waybill'
import { deferred } from '@waybill/core/internal'
import { z } from 'zod'
import { advance, all, Anything, AT_LEAST_ONCE, bodyOf, broken, never, ONE, Ordered, Plain, rig } from './rig.js'
import { sendError, settle, standard, track, until, useRig, watched, type Step } from './rig.js'

useRig()

async function started(...answer: Parameters<typeof watched>) {
  const { transport, batches } = watched(...answer)
  const made = rig({ transport })
  await made.bus.start()
  return { ...made, batches }
}

describe('batching', () => {
  it('adds no wait to a lone send: it resolves while the clock stands still', async () => {
    const { bus } = await started()
    const sent = track(bus.send(Plain, ONE))
    await settle()
    expect(sent.state).toBe('resolved')
  })

  it('gathers what comes while the broker is busy, up to its limit', async () => {
    const gate = deferred()
    const { bus, batches } = await started((store) => gate.promise.then(store))
    const sends = [bus.send(Plain, ONE)]
    for (const count of [700, 800]) {
      await settle()
      sends.push(...Array.from({ length: count }, () => bus.send(Plain, ONE)))
    }
    gate.resolve()
    await Promise.all(sends)
    expect(batches.map(({ length }) => length)).toEqual([1, 1000, 500])
  })

  it('resends only the part of a batch that failed', async () => {
    const results = [{ status: 'stored' }, { status: 'unavailable', cause: 'busy' }, { status: 'refused', cause: 'no' }]
    const { bus, batches } = await started((store, _, call) => (call === 1 ? Promise.resolve(results) : store()))
    const sends = ['1', '2', '3'].map((id) => track(bus.send(Plain, ONE, { id })))
    await until(() => sends.every(({ state }) => state !== 'pending'))
    expect(sends.map(({ state }) => state)).toEqual(['resolved', 'resolved', 'rejected'])
    expect(batches[1]).toMatchObject([{ id: '2' }])
  })
})

describe('outcome', () => {
  type Answer = NonNullable<Parameters<typeof watched>[0]>

  it.each<[string, Answer, string, string]>([
    ['refuses', (_, batch) => all('refused', batch), 'SEND_REFUSED', 'rejected'],
    ['stays unavailable', (_, batch) => all('unavailable', batch), 'SEND_TIMEOUT', 'rejected'],
    ['does not know', (_, batch) => all('unknown', batch), 'SEND_TIMEOUT', 'unknown'],
    ['is silent', never, 'SEND_TIMEOUT', 'unknown'],
    ['throws', broken, 'SEND_TIMEOUT', 'unknown'],
    ['gives no results', () => Promise.resolve([]), 'SEND_TIMEOUT', 'unknown'],
    ['refuses a resend', (_, batch, call) => all(call === 1 ? 'unknown' : 'refused', batch), 'SEND_REFUSED', 'unknown'],
  ])('when the broker %s', async (_, answer, code, outcome) => {
    const { bus, record } = await started(answer)
    const [failed, accepted] = [record('send-failed'), record('accepted')]
    const sent = track(bus.send(Plain, ONE, { id: 'm' }))
    await settle()
    await advance(30_000)
    expect(sent.error).toMatchObject({ code, outcome, id: 'm' })
    expect(String(sent.error)).toContain('"plain" to memory')
    expect([failed, accepted]).toEqual([[{ contract: 'plain', error: sent.error }], []])
  })

  it.each([
    [1, true],
    [2, false],
  ])('a duplicate on try %i is reported as %s', async (tries, duplicate) => {
    const { bus } = await started((_, batch, call) =>
      call < tries ? all('unknown', batch) : Promise.resolve([{ status: 'duplicate' }]),
    )
    const sent = bus.send(Plain, ONE)
    await settle()
    await advance(100)
    expect(await sent).toMatchObject({ duplicate })
  })
})

describe('the sends of one key', () => {
  it('keep call order and ids across resends, though none is awaited and the schema is slow', async () => {
    const schema = standard<Step>((value) =>
      value.n % 3 === 0 ? new Promise((resolve) => setTimeout(resolve, 40 - value.n, { value })) : { value },
    )
    const Slow = command('slow', { schema, orderBy: ({ key }) => key })
    const stored = new Map<string, Step>()
    const { bus, batches } = await started((store, batch, call) => {
      if (call % 3 === 1) return all('unavailable', batch)
      for (const message of batch) stored.set(message.id, bodyOf(message) as Step)
      return call % 3 === 2 ? all('unknown', batch) : store()
    })
    const steps = Array.from({ length: 30 }, (_, n) => ({ key: `k${n % 2}`, n }))
    const sent = track(Promise.all(steps.map((each) => bus.send(Slow, each))))
    await until(() => sent.state === 'resolved', 100)
    for (const key of ['k0', 'k1']) {
      expect([...stored.values()].filter((each) => each.key === key)).toEqual(steps.filter((each) => each.key === key))
    }
    for (const batch of batches) expect(new Set(batch.map(({ key }) => key)).size).toBe(batch.length)
  })

  it('fail behind one that failed, while other keys and later sends go on', async () => {
    const { bus, batches } = await started((_, batch) =>
      Promise.resolve(batch.map(({ id }) => (id === 'a2' ? { status: 'refused', cause: 'no' } : { status: 'stored' }))),
    )
    const send = (id: string) => bus.send(Ordered, { key: id.charAt(0), n: 0 }, { id })
    const sends = ['a1', 'a2', 'a3', 'a4', 'b1'].map((id) => track(send(id)))
    await settle()
    const behind = { code: 'PREDECESSOR_FAILED', outcome: 'rejected', cause: sends[1]?.error }
    expect(sends).toMatchObject([
      { state: 'resolved' },
      { error: { code: 'SEND_REFUSED' } },
      { error: { ...behind, id: 'a3' } },
      { error: { ...behind, id: 'a4' } },
      { state: 'resolved' },
    ])
    await send('a5')
    expect(batches.flat().map(({ id }) => id)).toEqual(['a1', 'b1', 'a2', 'a5'])
  })

  it.each(['before', 'after'])('do not pass one whose signal aborted %s it was called', async (when) => {
    const [gate, controller] = [deferred(), new AbortController()]
    const { bus, batches } = await started((store) => gate.promise.then(store))
    if (when === 'before') controller.abort()
    const sends = [undefined, controller.signal, undefined].map((signal) => track(bus.send(Ordered, ONE, { signal })))
    controller.abort()
    await settle()
    expect(sends[1]?.error).toMatchObject({ code: 'SEND_ABORTED', outcome: 'rejected' })
    gate.resolve()
    await settle()
    expect(sends).toMatchObject([{ state: 'resolved' }, {}, { error: { code: 'PREDECESSOR_FAILED' } }])
    expect(batches.flat()).toHaveLength(1)
  })
})

describe('a signal', () => {
  it('makes the outcome unknown once the message has left', async () => {
    const { bus } = await started(never)
    const controller = new AbortController()
    const sent = bus.send(Plain, ONE, { signal: controller.signal })
    await settle()
    controller.abort('enough')
    expect(await sendError(sent)).toMatchObject({ code: 'SEND_ABORTED', outcome: 'unknown', cause: 'enough' })
  })

  it("that many sends share stays under Node's limit of listeners, and keeps none", async () => {
    const { bus } = await started()
    const { signal } = new AbortController()
    const sends = Array.from({ length: 50 }, (_, n) => bus.send(Ordered, { key: `k${n % 20}`, n }, { signal }))
    expect(getEventListeners(signal, 'abort').length).toBeLessThanOrEqual(10)
    await Promise.all(sends)
    expect(getEventListeners(signal, 'abort')).toEqual([])
  })
})

describe('the send buffer', () => {
  it.each([{ messages: 2 }, { bytes: 250 }])('refuses a send beyond %o until there is room', async (sendBuffer) => {
    const gate = deferred()
    const { bus } = rig({ transport: watched((store) => gate.promise.then(store)).transport, sendBuffer })
    await bus.start()
    const send = () => bus.send(Anything, 'x'.repeat(100))
    const held = [send(), send()]
    expect(await sendError(send())).toMatchObject({ code: 'SEND_BUFFER_FULL', outcome: 'rejected' })
    gate.resolve()
    await Promise.all(held)
    await Promise.all([send(), send()])
  })
})

describe('schemas', () => {
  it('put on the wire what gives their output again, and give the output to id, orderBy and the handler', async () => {
    const Booked = command('booked', {
      schema: z.object({ at: z.string().transform((text) => new Date(text)), seat: z.string().toUpperCase() }),
      id: ({ at }) => String(at.getTime()),
      orderBy: ({ seat }) => seat,
    })
    const { transport, batches } = watched()
    const { bus } = rig({ transport })
    const handled = deferred<unknown>()
    bus.handle(Booked, AT_LEAST_ONCE, (payload, { id, key }) => handled.resolve({ payload, id, key }))
    await bus.start()
    const input = { at: '1970-01-01T00:00:05Z', seat: 'b7' }
    await bus.send(Booked, input)
    expect(batches.flat().map(bodyOf)).toEqual([{ ...input, seat: 'B7' }])
    expect(await handled.promise).toEqual({ payload: { at: new Date(5000), seat: 'B7' }, id: '5000', key: 'B7' })
  })

  it('need not be zod', async () => {
    const issues = [{ message: 'must be even', path: [{ key: 'numbers' }, 0] }]
    const Even = command('even', { schema: standard<number>((value) => (value % 2 === 0 ? { value } : { issues })) })
    const { bus } = rig()
    const handled = deferred<number>()
    bus.handle(Even, AT_LEAST_ONCE, (value) => handled.resolve(value))
    await bus.start()
    expect((await sendError(bus.send(Even, 1))).message).toContain('payload.numbers[0]: must be even')
    await bus.send(Even, 2)
    expect(await handled.promise).toBe(2)
  })
})
