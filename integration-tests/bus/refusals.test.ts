import { describe, expect, it, vi } from 'vitest'
import { command, createBus, event, WaybillError, type Bus, type SendOptions, type Store } from 'waybill'
import { memory } from 'waybill/memory'
import type { Capabilities } from 'waybill/transport'
import { z } from 'zod'
import { inboxOnly } from '../../packages/conformance/src/inbox.js'
import { Anything, AT_LEAST_ONCE, broken, Happened, lettersOf, ONE, Ordered, Plain, refusal, rig } from './rig.js'
import { sendError, step, useRig, watched } from './rig.js'

useRig()

const nothing = () => undefined
const cycle: Record<string, unknown> = {}
cycle.self = cycle

/** The bus as a JavaScript caller has it. */
const untyped = (bus: Bus) => bus as unknown as Record<keyof Bus, (...args: unknown[]) => unknown>

describe('bad input at send is refused before any call to the broker', () => {
  const send = (payload: unknown, options?: SendOptions) => (bus: Bus) => bus.send(Anything, payload, options)
  const Order = command('order', { schema: z.object({ items: z.array(z.object({ cents: z.int() })) }) })
  const many = Object.fromEntries(Array.from({ length: 65 }, (_, n) => [`h${n}`, '']))

  it.each<[string, string, (bus: Bus) => unknown]>([
    ['INVALID_PAYLOAD', 'payload.items[1].cents', (bus) => bus.send(Order, { items: [{ cents: 1 }, { cents: 0.5 }] })],
    ['PAYLOAD_NOT_JSON', 'payload.at is of type Date', send({ at: new Date() })],
    ['PAYLOAD_NOT_JSON', 'payload[0] is of type BigInt', send([1n])],
    ['PAYLOAD_NOT_JSON', 'payload.cents is NaN', send({ cents: NaN })],
    ['PAYLOAD_NOT_JSON', 'payload is of type Map', send(new Map())],
    ['PAYLOAD_NOT_JSON', 'payload is undefined', send(undefined)],
    ['PAYLOAD_NOT_JSON', 'holds itself', send(cycle)],
    ['PAYLOAD_NOT_JSON', 'deeper than 64', send(JSON.parse('['.repeat(65) + ']'.repeat(65)))],
    ['PAYLOAD_TOO_LARGE', '983042 bytes and the limit on memory is 983040', send('€'.repeat(327_680))],
    ['INVALID_METADATA', 'id is empty', send(1, { id: '' })],
    ['INVALID_METADATA', 'id is longer than 255 bytes', send(1, { id: 'é'.repeat(128) })],
    ['INVALID_METADATA', 'id is not valid Unicode', send(1, { id: '\ud83d' })],
    ['INVALID_METADATA', 'correlationId is empty', send(1, { correlationId: '' })],
    ['INVALID_METADATA', 'key from orderBy is empty', (bus) => bus.send(Ordered, { key: '', n: 1 })],
    ['INVALID_METADATA', 'not number', (bus) => bus.send(command('c', { schema: step, id: () => 1 as never }), ONE)],
    ['INVALID_METADATA', 'broken', (bus) => bus.send(command('c', { schema: step, orderBy: broken }), ONE)],
    ['INVALID_METADATA', 'name "a b" is not', send(1, { headers: { 'a b': 'hunter2' } })],
    ['INVALID_METADATA', '"CE_id" is reserved', send(1, { headers: { CE_id: 'hunter2' } })],
    ['INVALID_METADATA', 'valid Unicode', send(1, { headers: { a: 'hunter2\ud83d' } })],
    ['INVALID_METADATA', 'more than 64 headers', send(1, { headers: many })],
    ['INVALID_METADATA', 'more than 8192 bytes', send(1, { headers: { a: 'x'.repeat(8192) } })],
    ['INVALID_OPTIONS', 'headers.a', send(1, { headers: { a: 1 as never } })],
    ['INVALID_OPTIONS', 'hedars', send(1, { hedars: 'hunter2' } as never)],
    ['SEND_ABORTED', 'signal aborted', send(1, { signal: AbortSignal.abort() })],
    ['STORE_REQUIRED', 'store', send(1, { tx: { query: broken } })],
    ['WRONG_KIND', 'Use publish()', (bus) => untyped(bus).send(Happened, ONE)],
    ['WRONG_KIND', 'Use send()', (bus) => untyped(bus).publish(Plain, ONE)],
    ['WRONG_KIND', 'made by command()', (bus) => untyped(bus).send(undefined, ONE)],
  ])('%s: %s', async (code, cause, act) => {
    const { transport, batches } = watched()
    const { bus, record } = rig({ transport })
    const failed = record('send-failed')
    await bus.start()
    const error = await sendError(act(bus) as Promise<unknown>)
    expect(error).toMatchObject({ code, outcome: 'rejected' })
    expect(error.message).toContain(cause)
    expect(error.message).not.toContain('hunter2')
    await bus.stop()
    expect([batches, failed]).toMatchObject([[], [{ error }]])
  })

  it('and what is just within every limit is stored', async () => {
    const { bus } = rig()
    await bus.start()
    const options = { id: 'x'.repeat(255), headers: { a: 'x'.repeat(8191) } }
    expect(await bus.send(Anything, 'x'.repeat(983_038), options)).toEqual({
      id: options.id,
      stored: true,
      duplicate: false,
    })
  })
})

describe('before start', () => {
  const handle = (options: unknown) => (bus: Bus) => untyped(bus).handle(Plain, options, nothing)
  const twice = (act: (bus: Bus) => unknown) => (bus: Bus) => [act(bus), act(bus)]

  it.each<[string, string, (bus: Bus) => unknown]>([
    ['INVALID_OPTIONS', 'command name', () => command('a\nb', { schema: step })],
    ['INVALID_OPTIONS', 'Standard Schema', () => event('e', { schema: {} as never })],
    ['INVALID_OPTIONS', 'partitions', () => event('e', { schema: step, partitions: 0 })],
    ['INVALID_OPTIONS', 'service', () => createBus({ service: '', transport: memory() })],
    ['INVALID_OPTIONS', 'awaited', () => createBus({ service: 's', transport: Promise.resolve(memory()) as never })],
    ['INVALID_OPTIONS', 'leaseMs', () => memory({ leaseMs: 1 })],
    ['INVALID_OPTIONS', 'delivery', handle({})],
    ['INVALID_OPTIONS', 'concurrency', handle({ ...AT_LEAST_ONCE, concurrency: 0 })],
    ['INVALID_OPTIONS', 'group', handle({ ...AT_LEAST_ONCE, group: 'g' })],
    ['INVALID_OPTIONS', 'maxDelayMs', handle({ ...AT_LEAST_ONCE, retry: { delayMs: 2, maxDelayMs: 1 } })],
    ['INVALID_OPTIONS', 'takes no retry', handle({ delivery: 'at-most-once', retry: {} })],
    ['INVALID_OPTIONS', 'dedupe goes only', handle({ delivery: 'at-most-once', dedupe: { open: broken } })],
    ['INVALID_OPTIONS', 'expected a function', (bus) => untyped(bus).handle(Plain, AT_LEAST_ONCE)],
    ['INVALID_OPTIONS', 'a send or a handle', (bus) => bus.use({})],
    ['INVALID_OPTIONS', 'on()', (bus) => untyped(bus).on('error', nothing)],
    ['INVALID_OPTIONS', 'timeoutMs', (bus) => bus.stop({ timeoutMs: -1 })],
    ['INVALID_OPTIONS', 'only events have groups', (bus) => bus.deadLetters(Plain, { group: 'g' })],
    ['INVALID_OPTIONS', 'nothing for all', (bus) => bus.deadLetters(Plain).purge({ ids: undefined as never })],
    ['STORE_REQUIRED', 'postgresStore', handle({ delivery: 'effectively-once' })],
    ['WRONG_KIND', 'Use subscribe()', (bus) => untyped(bus).handle(Happened, AT_LEAST_ONCE, nothing)],
    ['WRONG_KIND', 'Use handle()', (bus) => untyped(bus).subscribe(Plain, AT_LEAST_ONCE, nothing)],
    ['DUPLICATE_SUBSCRIPTION', 'one handler', twice(handle(AT_LEAST_ONCE))],
    ['DUPLICATE_SUBSCRIPTION', 'group "tests"', twice((bus) => bus.subscribe(Happened, AT_LEAST_ONCE, nothing))],
    ['NOT_STARTED', 'call start()', (bus) => bus.send(Plain, ONE)],
    ['NOT_STARTED', 'call start()', (bus) => lettersOf(bus, Plain)],
  ])('%s: %s', async (code, cause, act) => {
    const error = await refusal(() => act(rig().bus))
    expect([error.code, error.message]).toEqual([code, expect.stringContaining(cause)])
  })
})

describe('start refuses without connecting', () => {
  it.each<[string, Partial<Capabilities>, object]>([
    ['breaks orderBy', {}, { delivery: 'at-most-once' }],
    ['Lower timeoutMs', { maxLeaseMs: 1000 }, AT_LEAST_ONCE],
    ['retries in place', { maxLeaseMs: 1000 }, { ...AT_LEAST_ONCE, timeoutMs: 1000 }],
    ['Lower retentionMs', { maxRetentionMs: 60_000 }, AT_LEAST_ONCE],
    ['longer than the retention', {}, { ...AT_LEAST_ONCE, retry: { delayMs: 2 * 86_400_000 } }],
  ])('%s', async (cause, capabilities, options) => {
    const [base, connect] = [memory(), vi.fn()]
    const { bus } = rig({ transport: { ...base, connect, capabilities: { ...base.capabilities, ...capabilities } } })
    untyped(bus).handle(Ordered, options, nothing)
    const error = await refusal(() => bus.start())
    expect([error.code, error.message]).toEqual(['UNSUPPORTED', expect.stringContaining(cause)])
    expect(connect).not.toHaveBeenCalled()
  })
})

describe('a bus', () => {
  it.each<[string, (bus: Bus) => unknown]>([
    ['start', (bus) => bus.start()],
    ['handle', (bus) => bus.handle(Plain, AT_LEAST_ONCE, nothing)],
    ['subscribe', (bus) => bus.subscribe(Happened, AT_LEAST_ONCE, nothing)],
    ['use', (bus) => bus.use({ send: nothing })],
  ])('refuses %s once started, and once stopped', async (_, act) => {
    const { bus } = rig()
    await bus.start()
    expect((await refusal(() => act(bus))).code).toBe('ALREADY_STARTED')
    await bus.stop()
    expect((await refusal(() => act(bus))).code).toBe('STOPPED')
  })

  it('refuses a contract that conflicts with the broker, at start and at send', async () => {
    const [transport, Changed] = [memory(), command('plain', { schema: step, orderBy: ({ key }) => key })]
    const { bus } = rig({ transport, sends: [Plain] })
    await bus.start()
    expect(await sendError(bus.send(Changed, ONE))).toMatchObject({ code: 'TOPOLOGY_CONFLICT', outcome: 'rejected' })
    const error = await refusal(() => rig({ transport, sends: [Changed] }).bus.start())
    expect([error.code, error.message]).toEqual(['TOPOLOGY_CONFLICT', expect.stringContaining('without orderBy')])
  })

  it('refuses the dead letters of a group that never ran', async () => {
    const { bus } = rig()
    await bus.start()
    expect((await refusal(() => lettersOf(bus, Happened, 'reciepts'))).code).toBe('UNKNOWN_GROUP')
  })

  it("passes on an adapter's own error from connect", async () => {
    const denied = new WaybillError('AUTHENTICATION_FAILED', 'Wrong password.')
    const { bus } = rig({ transport: { ...memory(), connect: () => Promise.reject(denied) } })
    expect(await refusal(() => bus.start())).toBe(denied)
  })

  it('reports a failed write to the outbox, and sends nothing', async () => {
    const store: Store = {
      kind: 'store',
      open: (context) => ({ ...inboxOnly().open(context), beginSend: () => ({ write: broken, end: () => undefined }) }),
    }
    const { transport, batches } = watched()
    const { bus } = rig({ transport, store })
    await bus.start()
    expect((await sendError(bus.send(Plain, ONE, { tx: { query: broken } }))).code).toBe('OUTBOX_WRITE_FAILED')
    expect(batches).toEqual([])
  })
})
