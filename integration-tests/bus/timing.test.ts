import { commandSubscription } from '@waybill/core/internal'
import { describe, expect, it } from 'vitest'
import { command, PermanentError } from 'waybill'
import { memory } from 'waybill/memory'
import { advance, AT_LEAST_ONCE, broken, Happened, lettersOf, ONE, Ordered, Plain, rig, sendError } from './rig.js'
import { settle, step, tampered, tamperedConsumer, until, useRig } from './rig.js'

useRig()

const DAY_MS = 86_400_000
const Quote = command('quote', { schema: step, expiresInMs: 1000 })

describe('a delay', () => {
  it('is reported as one delivery, however many hops the broker needs', async () => {
    let hops = 0
    const transport = tampered((real) => ({
      defer: (subscription, message, delayMs) => (hops++, real.defer(subscription, message, Math.min(delayMs, 1000))),
      // As a broker would that has no way to hold a send back.
      async send(channel, batch) {
        const subscription = commandSubscription(channel)
        await Promise.all(batch.map((message) => real.defer(subscription, message, 0)))
        return batch.map(() => ({ status: 'stored' }))
      },
    }))
    const { bus } = rig({ transport })
    const trail: string[] = []
    for (const name of ['received', 'processed', 'acknowledged'] as const) {
      bus.on(name, ({ attempt }) => trail.push(`${name} ${attempt} at ${Date.now() - began}`))
    }
    bus.handle(Plain, AT_LEAST_ONCE, () => undefined)
    await bus.start()
    const began = Date.now()
    await bus.send(Plain, ONE, { delayMs: 5000 })
    await until(() => trail.length === 3, 100)
    expect(trail).toEqual(['received 1 at 5000', 'processed 1 at 5000', 'acknowledged 1 at 5000'])
    expect(hops).toBe(5)
  })

  it('does not delay a redrive again', async () => {
    const { bus, record } = rig()
    const dead = record('dead-lettered')
    bus.subscribe(Happened, AT_LEAST_ONCE, () => Promise.reject(new PermanentError('no')))
    await bus.start()
    await bus.publish(Happened, ONE, { delayMs: 3000 })
    await until(() => dead.length === 1, 1000)
    await bus.deadLetters(Happened).redrive()
    await until(() => dead.length === 2, 0)
  })

  it.each([
    [Ordered, 'processed'],
    [Plain, 'dead-lettered invalid-payload'],
    [Quote, 'dead-lettered expired'],
  ])("of another producer's that is absurd holds up nothing ($name)", async (contract, expected) => {
    const dueAt = Date.UTC(9999, 0)
    const { bus } = rig({
      transport: tamperedConsumer({ delivery: ({ message }) => ({ message: { ...message, dueAt } }) }),
    })
    const ends: string[] = []
    bus.on('processed', () => ends.push('processed'))
    bus.on('dead-lettered', ({ reason }) => ends.push(`dead-lettered ${reason}`))
    bus.handle(contract, AT_LEAST_ONCE, () => undefined)
    await bus.start()
    await bus.send(contract, ONE)
    await settle()
    expect(ends).toEqual([expected])
  })

  const Fleeting = command('fleeting', { schema: step, durability: 'transient' })
  const existing = { transport: 'memory', kind: 'queue', name: 'legacy' }
  const Adopted = command('adopted', { schema: step, existing })

  it.each([
    [Ordered, { delayMs: 1 }, 'UNSUPPORTED', /orderBy/],
    [Fleeting, { delayMs: 1 }, 'UNSUPPORTED', /transient/],
    [Adopted, { delayMs: 1 }, 'UNSUPPORTED', /existing/],
    [Plain, { delayMs: 7 * DAY_MS + 1 }, 'UNSUPPORTED', /retention/],
    [Plain, { delayMs: -1 }, 'INVALID_OPTIONS', /delayMs/],
    [Plain, { delayMs: 9e15 }, 'INVALID_OPTIONS', /delayMs/],
    [Plain, { delayMs: NaN }, 'INVALID_OPTIONS', /delayMs/],
    [Plain, { expiresInMs: 0 }, 'INVALID_OPTIONS', /expiresInMs/],
    [Plain, { expiresInMs: 1e300 }, 'INVALID_OPTIONS', /expiresInMs/],
    [Quote, { delayMs: 1000 }, 'INVALID_OPTIONS', /before its delay is over/],
  ])('is refused for $name with %j', async (contract, options, code, text) => {
    const { bus } = rig()
    await bus.start()
    const error = await sendError(bus.send(contract, ONE, options))
    expect(error).toMatchObject({ code, outcome: 'rejected' })
    expect(error.message).toMatch(text)
  })

  it('may be as long as the retention, and 0 is none', async () => {
    const { bus } = rig()
    await bus.start()
    const sent = [bus.send(Plain, ONE, { delayMs: 7 * DAY_MS }), bus.send(Ordered, ONE, { delayMs: 0 })]
    expect(await Promise.all(sent)).toMatchObject([{ stored: true }, { stored: true }])
  })
})

describe('an expiry', () => {
  it('is checked when the turn comes, and a send may set its own', async () => {
    const { bus, record } = rig()
    const expired = record('expired')
    const ran: string[] = []
    bus.handle(Quote, { ...AT_LEAST_ONCE, concurrency: 1 }, (_, { id }) => {
      ran.push(id)
      return new Promise((resolve) => setTimeout(resolve, 1000))
    })
    await bus.start()
    const expiresAt = new Date(Date.now() + 1000)
    await bus.send(Quote, ONE, { id: 'first' })
    await bus.send(Quote, ONE, { id: 'late' })
    await bus.send(Quote, ONE, { id: 'patient', expiresInMs: 5000 })
    await until(() => ran.length === 2, 500)
    expect([ran, expired]).toMatchObject([['first', 'patient'], [{ id: 'late', expiresAt }]])
    expect(await lettersOf(bus, Quote)).toMatchObject([{ id: 'late', reason: 'expired', attempts: 0, expiresAt }])
  })

  it.each([Plain, Ordered])('ends the retries as soon as the next would be too late ($name)', async (contract) => {
    const { bus, record } = rig()
    const [retrying, expired] = [record('retrying'), record('expired')]
    bus.handle(contract, { ...AT_LEAST_ONCE, retry: { delayMs: 600, maxDelayMs: 600 } }, broken)
    await bus.start()
    await bus.send(contract, ONE, { expiresInMs: 1000 })
    await until(() => expired.length === 1, 100)
    expect(retrying).toHaveLength(1)
    expect(await lettersOf(bus, contract)).toMatchObject([
      { reason: 'expired', attempts: 2, error: 'it expires before its next attempt: broken' },
    ])
  })

  it('outlasts a redrive, unless that says otherwise', async () => {
    const { bus, record } = rig()
    const [expired, processed] = [record('expired'), record('processed')]
    const control = bus.handle(Quote, AT_LEAST_ONCE, () => undefined)
    control.pause()
    await bus.start()
    await bus.send(Quote, ONE)
    await advance(1000)
    control.resume()
    await until(() => expired.length === 1)
    await bus.deadLetters(Quote).redrive()
    await until(() => expired.length === 2)
    expect(processed).toEqual([])
    await bus.deadLetters(Quote).redrive({ ignoreExpiry: true })
    await until(() => processed.length === 1)
  })

  it("of the handler's contract covers a message that was sent without one", async () => {
    const transport = memory()
    const [sender, worker] = [rig({ transport }), rig({ transport })]
    await sender.bus.start()
    await sender.bus.send(command('quote', { schema: step }), ONE)
    await advance(1000)
    const expired = worker.record('expired')
    worker.bus.handle(Quote, AT_LEAST_ONCE, broken)
    await worker.bus.start()
    await settle()
    expect(expired).toHaveLength(1)
  })
})
