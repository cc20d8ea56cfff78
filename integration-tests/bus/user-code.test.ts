import { inspect } from 'node:util'
import { runInNewContext } from 'node:vm'
import { describe, expect, it, vi } from 'vitest'
import { command, type Context } from 'waybill'
import { deferred } from '@waybill/core/internal'
import { z } from 'zod'
import { advance, Anything, AT_LEAST_ONCE, bodyOf, broken, Happened, lettersOf, never, ONE, Ordered } from './rig.js'
import { Plain, rig, sendError, settle, standard, track, until, useRig, watched, type Step } from './rig.js'

useRig()

describe('a schema', () => {
  it('that answers with a promise of another realm is still obeyed', async () => {
    const foreign = runInNewContext('Promise') as PromiseConstructor
    const Refusing = command('c', { schema: standard(() => foreign.resolve({ issues: [{ message: 'no' }] })) })
    const { bus } = rig()
    await bus.start()
    expect(await sendError(bus.send(Refusing, 1))).toMatchObject({ code: 'INVALID_PAYLOAD' })
  })

  it.each([
    ['throws', broken],
    ['rejects', () => Promise.reject(new Error('broken'))],
    ['resolves to nothing', () => Promise.resolve(undefined)],
  ])('that %s refuses the send', async (_, validate) => {
    const { bus } = rig()
    await bus.start()
    const error = await sendError(bus.send(command('c', { schema: standard(validate) }), 1))
    expect(error).toMatchObject({ code: 'INVALID_PAYLOAD', outcome: 'rejected' })
  })

  it('judges what was sent, though the caller reuses the payload object', async () => {
    const schema = standard<Step>((value) => Promise.resolve({ value }))
    const Reused = command('c', { schema, id: ({ n }) => `id-${n}`, orderBy: ({ key }) => key })
    const { transport, batches } = watched()
    const { bus } = rig({ transport })
    await bus.start()
    const payload = { key: '', n: 0 }
    await Promise.all([1, 2].map((n) => bus.send(Reused, Object.assign(payload, { key: `k${n}`, n }))))
    expect(batches.flat().map((message) => [message.id, message.key, bodyOf(message)])).toEqual([
      ['id-1', 'k1', { key: 'k1', n: 1 }],
      ['id-2', 'k2', { key: 'k2', n: 2 }],
    ])
  })

  it('refuses at send what it would refuse at receive', async () => {
    const schema = z.record(z.string(), z.unknown()).refine((fields) => 'note' in fields)
    const { bus } = rig()
    await bus.start()
    expect((await sendError(bus.send(command('c', { schema }), { note: undefined }))).code).toBe('INVALID_PAYLOAD')
  })

  it('that never answers fails its own send in time, and not those behind it', async () => {
    const Stuck = command('c', { schema: standard<number>((value) => (value === 1 ? never() : { value })) })
    const { bus } = rig()
    await bus.start()
    const sends = [track(bus.send(Stuck, 1)), track(bus.send(Stuck, 2))]
    await advance(30_000)
    await settle()
    expect(sends).toMatchObject([{ error: { code: 'SEND_TIMEOUT', outcome: 'rejected' } }, { state: 'resolved' }])
  })
})

describe('a send that waits for its schema or middleware', () => {
  const Stuck = command('c', { schema: standard(never) })

  it.each([Stuck, Anything])('rejects when the bus stops ($name)', async (contract) => {
    const { bus } = rig()
    bus.use({ send: never })
    await bus.start()
    const sent = track(bus.send(contract, 1))
    await Promise.all([bus.stop({ timeoutMs: 5 }), advance(5)])
    await settle()
    expect(sent.error).toMatchObject({ code: 'STOPPED', outcome: 'rejected' })
  })

  it.each([Stuck, Anything])('rejects when its signal aborts ($name)', async (contract) => {
    const { bus } = rig()
    bus.use({ send: never })
    await bus.start()
    const controller = new AbortController()
    const sent = track(bus.send(contract, 1, { signal: controller.signal }))
    controller.abort()
    await settle()
    expect(sent.error).toMatchObject({ code: 'SEND_ABORTED', outcome: 'rejected' })
  })
})

describe('send middleware', () => {
  it('runs outermost first, and may add headers', async () => {
    const { transport, batches } = watched()
    const { bus } = rig({ transport })
    const trail: string[] = []
    for (const name of ['outer', 'inner']) {
      bus.use({
        async send({ headers }, next) {
          headers[name] = 'seen'
          trail.push(`${name} in`)
          await next()
          trail.push(`${name} out`)
        },
      })
    }
    await bus.start()
    await bus.send(Plain, ONE, { headers: { own: 'x' } })
    expect(trail).toEqual(['outer in', 'inner in', 'inner out', 'outer out'])
    expect(batches[0]?.[0]?.headers).toEqual({ own: 'x', outer: 'seen', inner: 'seen' })
  })

  it.each([
    ['throws', broken],
    ['skips next', () => ({ id: 'made-up', duplicate: false })],
  ])('that %s stops the send', async (_, send) => {
    const { transport, batches } = watched()
    const { bus } = rig({ transport })
    bus.use({ send })
    await bus.start()
    const error = await sendError(bus.send(Plain, ONE, { id: 'm' }))
    expect(error).toMatchObject({ code: 'MIDDLEWARE_FAILED', outcome: 'rejected', id: 'm' })
    expect(batches).toEqual([])
  })

  it('cannot send twice, nor turn a stored message into a failure', async () => {
    const { transport, batches } = watched()
    const { bus, logs } = rig({ transport })
    bus.use({ send: (_, next) => next().then(next).then(broken) })
    await bus.start()
    expect(await bus.send(Plain, ONE, { id: 'm' })).toEqual({ id: 'm', stored: true, duplicate: false })
    expect(batches.flat()).toHaveLength(1)
    expect(logs).toMatchObject([{ level: 'error' }])
  })

  it('cannot hide a failure', async () => {
    const { bus } = rig()
    bus.use({ send: (_, next) => next().catch(() => 'fine') })
    await bus.start()
    expect((await sendError(bus.send(Plain, ONE, { headers: { 'ce-id': 'x' } }))).code).toBe('INVALID_METADATA')
  })

  it('cannot change headers once they are checked', async () => {
    const { transport, batches } = watched()
    const { bus } = rig({ transport })
    bus.use({
      send({ headers }, next) {
        const stored = next()
        headers['ce-id'] = 'late'
        return stored
      },
    })
    await bus.start()
    await bus.send(Plain, ONE)
    expect(batches[0]?.[0]?.headers).toEqual({})
  })

  it('that stalls before next fails the send in time, and for good', async () => {
    const { transport, batches } = watched()
    const { bus } = rig({ transport })
    const gate = deferred()
    bus.use({ send: (_, next) => gate.promise.then(next) })
    await bus.start()
    const sent = track(bus.send(Ordered, ONE))
    await advance(30_000)
    expect(sent.error).toMatchObject({ code: 'SEND_TIMEOUT', outcome: 'rejected' })
    gate.resolve()
    await settle()
    expect(batches).toEqual([])
  })

  it('that stalls after next does not keep the receipt from the caller', async () => {
    const { bus } = rig()
    bus.use({ send: (_, next) => next().then(never) })
    await bus.start()
    const sent = track(bus.send(Ordered, ONE))
    await settle()
    await advance(30_000)
    expect(sent.state).toBe('resolved')
  })

  it('that sends on the same key leaves one message of the key unconfirmed', async () => {
    const { transport, batches } = watched()
    const { bus } = rig({ transport })
    bus.use({
      send({ id }, next) {
        if (id === 'first') void bus.send(Ordered, ONE, { id: 'second' })
        return next()
      },
    })
    await bus.start()
    await Promise.all([bus.send(Ordered, ONE, { id: 'first' }), bus.send(Ordered, ONE, { id: 'third' })])
    expect(batches.map((batch) => batch.map(({ id }) => id))).toEqual([['first'], ['second'], ['third']])
  })
})

describe('handle middleware', () => {
  const once = { ...AT_LEAST_ONCE, retry: { attempts: 1 } }

  it('that does not await next still delays the acknowledgement', async () => {
    const { bus, record } = rig()
    const acknowledged = record('acknowledged')
    const gate = deferred()
    bus.use({ handle: (_, next) => void next() })
    bus.handle(Plain, once, () => gate.promise)
    await bus.start()
    await bus.send(Plain, ONE)
    await settle()
    expect(acknowledged).toEqual([])
    gate.resolve()
    await until(() => acknowledged.length === 1)
  })

  it('that never looks at the result of next does not lose the failure', async () => {
    const { bus, record } = rig()
    const acknowledged = record('acknowledged')
    bus.use({
      async handle(_, next) {
        void next()
        await settle()
      },
    })
    bus.handle(Plain, once, broken)
    await bus.start()
    await bus.send(Plain, ONE)
    await until(() => acknowledged.length === 1)
    expect(await lettersOf(bus, Plain)).toMatchObject([{ reason: 'attempts-exhausted', error: 'broken' }])
  })

  it.each([
    ['skips next', () => undefined],
    ['catches with catch()', (_: unknown, next: () => Promise<void>) => next().catch(() => undefined)],
    [
      'catches with await',
      async (_: unknown, next: () => Promise<void>) => {
        try {
          await next()
        } catch {
          // Swallowed on purpose.
        }
      },
    ],
  ])('that %s makes the run succeed', async (_, handle) => {
    const { bus, record } = rig()
    const processed = record('processed')
    bus.use({ handle })
    bus.handle(Plain, once, broken)
    await bus.start()
    await bus.send(Plain, ONE)
    await until(() => processed.length === 1)
    expect(await lettersOf(bus, Plain)).toEqual([])
  })
})

describe('a handler', () => {
  const unreadable = Object.defineProperty(new Error(), 'message', { get: broken })

  it.each([
    ['an error whose message is a list', Object.assign(new Error(), { message: ['too', 'low'] }), /too.*low/],
    ['an error whose message cannot be read', unreadable, /./],
    ['undefined', undefined, /undefined/],
    ['half an emoji', '\ud83d', /^\ufffd$/],
    ['a huge text', '€'.repeat(10_000), /^€{682}$/],
    ['an object with a message', { message: 'declined', config: { password: 'hunter2' } }, /^declined$/],
  ])('that throws %s gets a dead letter, and its key goes on', async (_, thrown: unknown, text) => {
    const { bus, record } = rig()
    const processed = record('processed')
    bus.handle(Ordered, { ...AT_LEAST_ONCE, retry: { attempts: 1 } }, ({ n }) => {
      if (n === 1) throw thrown
    })
    await bus.start()
    await Promise.all([1, 2].map((n) => bus.send(Ordered, { key: 'a', n })))
    await until(() => processed.length === 1)
    expect((await lettersOf(bus, Ordered))[0]?.error).toMatch(text)
  })

  it('that was given up on may send without awaiting, and the process lives', async () => {
    const { bus } = rig()
    const started = deferred<Context>()
    bus.handle(Plain, AT_LEAST_ONCE, (_, ctx) => (started.resolve(ctx), never()))
    await bus.start()
    await bus.send(Plain, ONE)
    const ctx = await started.promise
    await Promise.all([bus.stop({ timeoutMs: 0 }), advance(0)])
    const late = ctx.publish(Happened, ONE)
    // The test runner fails on a rejection that nobody has handled by now.
    await settle()
    expect((await sendError(late)).code).toBe('HANDLER_ENDED')
  })

  it('that awaits stop() holds it up only until the deadline', async () => {
    const { bus } = rig()
    bus.handle(Plain, AT_LEAST_ONCE, () => bus.stop({ timeoutMs: 100 }))
    await bus.start()
    await bus.send(Plain, ONE)
    await until(() => bus.health().status === 'stopped')
  })
})

describe('a listener', () => {
  it('that throws or rejects is logged, and harms nothing', async () => {
    const { bus, logs, record } = rig()
    const foreign = runInNewContext('Promise') as PromiseConstructor
    bus.on('accepted', broken)
    bus.on('accepted', () => Promise.reject(new Error('broken')))
    bus.on('accepted', () => foreign.reject(new Error('broken')))
    const accepted = record('accepted')
    await bus.start()
    await bus.send(Plain, ONE)
    await settle()
    expect(accepted).toHaveLength(1)
    expect(logs.map(({ message }) => message)).toEqual(Array(3).fill('A listener failed'))
  })

  it('that reports failed sends with a send does not call itself without end', async () => {
    const { bus } = rig()
    const listener = vi.fn(() => bus.publish(Happened, ONE).catch(() => undefined))
    bus.on('send-failed', listener)
    await bus.start()
    await bus.stop()
    await sendError(bus.send(Plain, ONE))
    expect(listener).toHaveBeenCalledTimes(1)
  })

  it('hears nothing after it was removed', async () => {
    const { bus } = rig()
    const listener = vi.fn()
    const off = bus.on('accepted', listener)
    await bus.start()
    await bus.send(Plain, ONE)
    off()
    await bus.send(Plain, ONE)
    expect(listener).toHaveBeenCalledTimes(1)
  })
})

describe('logging', () => {
  async function failOnce(options: Parameters<typeof rig>[0], error: unknown) {
    const { bus, record } = rig(options)
    const acknowledged = record('acknowledged')
    bus.handle(Plain, { ...AT_LEAST_ONCE, retry: { attempts: 1 } }, () => {
      throw error
    })
    await bus.start()
    await bus.send(Plain, ONE, { id: 'm' })
    await until(() => acknowledged.length === 1)
  }

  it('goes to stderr by default, as one JSON line with no control codes and no fields of the error', async () => {
    const stderr = vi.spyOn(console, 'error').mockImplementation(() => undefined)
    const message = 'a\nb\u001b[2J\u009b'
    await failOnce({ logger: undefined }, Object.assign(new Error(message), { password: 'hunter2' }))
    expect(stderr).toHaveBeenCalledTimes(1)
    const line = String(stderr.mock.calls[0]?.[0])
    expect(line).not.toMatch(/\p{Cc}|hunter2/u)
    expect(JSON.parse(line)).toMatchObject({ level: 'error', service: 'tests', id: 'm', err: { message } })
  })

  it('calls a pino-shaped logger as a method, with the error in err', async () => {
    class Pino {
      readonly lines: unknown[] = []
      debug() {}
      info() {}
      warn() {}
      error(fields: object, message: string) {
        this.lines.push([fields, message])
      }
    }
    const [logger, err] = [new Pino(), new Error('declined')]
    await failOnce({ logger }, err)
    expect(logger.lines).toMatchObject([
      [{ service: 'tests', contract: 'plain', err }, 'A message became a dead letter'],
    ])
  })

  it('falls back on stderr when the logger throws', async () => {
    const stderr = vi.spyOn(console, 'error').mockImplementation(() => undefined)
    await failOnce({ logger: { debug: broken, info: broken, warn: broken, error: broken } }, new Error('declined'))
    expect(stderr).toHaveBeenCalledWith(expect.stringContaining('The logger failed on: A message became a dead letter'))
  })

  it("keeps the fields of a client's error from a logger that would print them", async () => {
    const failure = Object.assign(new Error('closed'), { options: { password: 'hunter2' } })
    const { transport } = watched((store, _, call) => (call === 1 ? Promise.reject(failure) : store()))
    const { bus, logs } = rig({ transport })
    await bus.start()
    const sent = track(bus.send(Plain, ONE))
    await until(() => sent.state === 'resolved')
    expect(logs[0]).toMatchObject({ level: 'warn', fields: { err: { message: 'closed' } } })
    expect(inspect(logs, { depth: 9 })).not.toContain('hunter2')
  })
})
