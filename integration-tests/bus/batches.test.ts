import { AsyncLocalStorage } from 'node:async_hooks'
import fc from 'fast-check'
import { describe, expect, it, vi } from 'vitest'
import { channel, command, PermanentError, type BatchItem } from 'waybill'
import { memory } from 'waybill/memory'
import type { Delivery } from 'waybill/transport'
import { range } from '../support/fixture.js'
import { AT_LEAST_ONCE, advance, broken, Happened, lettersOf, never, Ordered, Plain, refusal, rig } from './rig.js'
import { settle, step, tamperedConsumer, until, useRig, type Rig, type Step } from './rig.js'

useRig()

const numbers = (items: readonly BatchItem<Step>[]) => items.map(({ payload }) => payload.n)
const TWICE = { ...AT_LEAST_ONCE, retry: { attempts: 2 } }

/** Sends while the handler is paused, so that all messages arrive together. */
async function fill({ bus }: Rig, control: { pause(): void; resume(): void }, contract: typeof Plain, steps: Step[]) {
  control.pause()
  await bus.start()
  for (const each of steps) await bus.send(contract, each)
  control.resume()
  await settle()
}

const steps = (count: number, key = 'a') => range(count).map((n) => ({ key, n }))

describe('a batch', () => {
  it('leaves when it is full, and the rest when its oldest message has waited maxWaitMs', async () => {
    const worker = rig()
    const calls: number[][] = []
    const options = { ...AT_LEAST_ONCE, size: 3, maxWaitMs: 500 }
    const control = worker.bus.handleBatch(Plain, options, (items) => calls.push(numbers(items)))
    await fill(worker, control, Plain, steps(7))
    await advance(499)
    expect(calls).toEqual([
      [0, 1, 2],
      [3, 4, 5],
    ])
    await advance(1)
    expect(calls[2]).toEqual([6])
    expect((await worker.bus.stats()).subscriptions).toMatchObject([{ batches: 3, batched: 7 }])
  })

  it('does not wait for messages that the broker keeps back', async () => {
    const worker = rig({ transport: tamperedConsumer({ delivery: () => ({ blocksKey: true }) }) })
    const calls: number[][] = []
    const control = worker.bus.handleBatch(Ordered, { ...AT_LEAST_ONCE, maxWaitMs: 60_000 }, (items) =>
      calls.push(numbers(items)),
    )
    await fill(worker, control, Ordered, steps(1))
    await advance(5)
    expect(calls).toEqual([[0]])
  })

  it('goes on filling while concurrency is used up', async () => {
    const { bus } = rig()
    const calls: number[][] = []
    let finish = () => {}
    bus.subscribeBatch(Happened, { ...AT_LEAST_ONCE, maxWaitMs: 10, concurrency: 1 }, (items) => {
      calls.push(numbers(items))
      return new Promise<void>((resolve) => (finish = resolve))
    })
    await bus.start()
    for (const each of steps(4)) {
      await bus.publish(Happened, each)
      await settle()
      await advance(20)
    }
    finish()
    await until(() => calls.length === 2)
    expect(calls).toEqual([[0], [1, 2, 3]])
  })

  it('charges an attempt only to the item that fails alone after a throw', async () => {
    const worker = rig()
    const succeeded: [number, number][] = []
    const retrying = worker.record('retrying')
    const dead = worker.record('dead-lettered')
    const control = worker.bus.handleBatch(Plain, TWICE, (items) => {
      if (numbers(items).includes(5)) broken()
      for (const { payload, ctx } of items) succeeded.push([payload.n, ctx.attempt])
    })
    await fill(worker, control, Plain, steps(8))
    await until(() => dead.length === 1, 100)
    expect(succeeded).toEqual([0, 1, 2, 3, 4, 6, 7].map((n) => [n, 1]))
    expect(retrying).toHaveLength(1)
    expect(await lettersOf(worker.bus, Plain)).toMatchObject([{ attempts: 2, error: 'broken' }])
  })

  it('goes on splitting where a pause interrupted that, so that a handler which pauses at each failure gets on', async () => {
    const worker = rig({ transport: tamperedConsumer({ delivery: () => ({ redeliveries: 0 }) }) })
    const [processed, dead] = [worker.record('processed'), worker.record('dead-lettered')]
    const control = worker.bus.handleBatch(Ordered, TWICE, (items) => {
      if (!numbers(items).includes(3)) return
      control.pause()
      setTimeout(() => control.resume(), 200)
      broken()
    })
    await fill(worker, control, Ordered, steps(8))
    await until(() => processed.length === 7, 100)
    expect(dead).toMatchObject([{ attempt: 2 }])
    await advance(200)
  })

  it('leaves before one of its messages expires', async () => {
    const { bus, record } = rig()
    const processed = record('processed')
    bus.handleBatch(Plain, { ...AT_LEAST_ONCE, maxWaitMs: 3000 }, () => undefined)
    await bus.start()
    await bus.send(Plain, { key: 'a', n: 1 }, { expiresInMs: 1000 })
    await settle()
    await advance(999)
    expect(processed).toHaveLength(1)
  })

  it('runs each item alone after a timeout', async () => {
    const worker = rig()
    const calls: number[][] = []
    const dead = worker.record('dead-lettered')
    const options = { ...AT_LEAST_ONCE, retry: { attempts: 1 }, timeoutMs: 1000 }
    const control = worker.bus.handleBatch(Plain, options, (items, { signal }) => {
      calls.push(numbers(items))
      if (numbers(items).includes(1)) return new Promise((resolve) => signal.addEventListener('abort', resolve))
      return undefined
    })
    await fill(worker, control, Plain, steps(4))
    await until(() => calls.length === 5, 100)
    expect(calls).toEqual([[0, 1, 2, 3], [0], [1], [2], [3]])
    expect(dead).toHaveLength(1)
  })

  it("counts no item as done if the handler returns after one item's lease is lost", async () => {
    const lease = new AbortController()
    let first: Delivery | undefined
    const worker = rig({
      transport: tamperedConsumer({ delivery: (real) => ((first ??= real) === real ? { lease: lease.signal } : {}) }),
    })
    const done: number[] = []
    const control = worker.bus.handleBatch(Plain, AT_LEAST_ONCE, (items, { signal }) => {
      if (!lease.signal.aborted) {
        lease.abort()
        first?.release()
      }
      if (!signal.aborted) done.push(...numbers(items))
    })
    await fill(worker, control, Plain, steps(4))
    await until(() => done.length === 4, 100)
    expect(done.sort()).toEqual([0, 1, 2, 3])
  })

  it('counts no item as done if the handler returns when the first of their time limits ends', async () => {
    const worker = rig()
    const done: number[] = []
    // Time passes between the starts of a batch's runs, as it does on a real clock.
    worker.bus.use({ handle: (_, next) => (vi.advanceTimersByTime(1), next()) })
    const control = worker.bus.handleBatch(Plain, { ...AT_LEAST_ONCE, timeoutMs: 1000 }, async (items, { signal }) => {
      if (items.length === 1) done.push(...numbers(items))
      else await new Promise((resolve) => signal.addEventListener('abort', resolve))
    })
    await fill(worker, control, Plain, steps(4))
    await until(() => done.length === 4, 100)
    expect(done.sort()).toEqual([0, 1, 2, 3])
  })

  it('holds back the later items of a failed key, and only those', async () => {
    const worker = rig()
    const done: string[] = []
    const control = worker.bus.handleBatch(Ordered, TWICE, (items) => {
      for (const item of items) {
        const { payload, ctx, fail } = item
        if (item.heldBack) continue
        if (payload.key === 'a' && payload.n === 1 && ctx.attempt === 1) fail(new Error('not yet'))
        else done.push(`${payload.key}${payload.n}/${ctx.attempt}`)
      }
    })
    await fill(worker, control, Ordered, [...steps(3), ...steps(2, 'b')])
    await until(() => done.length === 5, 100)
    expect(done.slice(0, 3).sort()).toEqual(['a0/1', 'b0/1', 'b1/1'])
    expect(done.slice(3)).toEqual(['a1/2', 'a2/1'])
  })

  it('keeps an invalid message from the handler, and its successors until it is a dead letter', async () => {
    const transport = memory()
    const worker = rig({ transport })
    const Picky = command('ordered', { schema: step.refine(({ n }) => n !== 1), orderBy: ({ key }) => key })
    const seen: unknown[] = []
    worker.bus.on('dead-lettered', ({ reason }) => seen.push(reason))
    const control = worker.bus.handleBatch(Picky, AT_LEAST_ONCE, (items) => seen.push(numbers(items)))
    await fill(worker, control, Ordered, steps(4))
    await until(() => seen.length === 3, 100)
    expect(seen).toEqual([[0], 'invalid-payload', [2, 3]])
  })

  it('fails only the item whose send fails, and derives the ids of sends from each item', async () => {
    const worker = rig()
    const accepted = worker.record('accepted')
    const dead = worker.record('dead-lettered')
    const control = worker.bus.handleBatch(Plain, { ...AT_LEAST_ONCE, retry: { attempts: 1 } }, (items) => {
      for (const { payload, ctx } of items) void ctx.publish(Happened, { key: 'same', n: payload.n === 1 ? 0.5 : 0 })
    })
    await fill(worker, control, Plain, steps(3))
    await until(() => dead.length === 1, 100)
    expect(new Set(accepted.filter(({ contract }) => contract === 'happened').map(({ id }) => id)).size).toBe(2)
    expect(await lettersOf(worker.bus, Plain)).toHaveLength(1)
  })

  it('never runs an at-most-once item again, and keeps each as a dead letter after a throw', async () => {
    const worker = rig()
    const order: string[] = []
    const dead = worker.record('dead-lettered')
    worker.bus.on('acknowledged', () => order.push('ack'))
    const control = worker.bus.handleBatch(Plain, { delivery: 'at-most-once' }, () => {
      order.push('run')
      broken()
    })
    await fill(worker, control, Plain, steps(3))
    await until(() => dead.length === 3, 100)
    expect(order).toEqual(['ack', 'ack', 'ack', 'run'])
  })

  it('gives back a batch that is still filling at a pause, and lets a running one finish at a stop', async () => {
    const worker = rig()
    const acknowledged = worker.record('acknowledged')
    let finish: (() => void) | undefined
    const control = worker.bus.handleBatch(
      Ordered,
      AT_LEAST_ONCE,
      () => new Promise<void>((resolve) => (finish = resolve)),
    )
    await fill(worker, control, Ordered, steps(3))
    control.pause()
    await control.drained()
    expect((await worker.bus.stats()).subscriptions).toMatchObject([{ backlog: 3, batches: 0 }])

    control.resume()
    await until(() => finish !== undefined, 100)
    const stopped = worker.bus.stop()
    await settle()
    finish?.()
    await stopped
    expect(acknowledged).toHaveLength(3)
  })

  it('aborts its signal when stop() reaches its deadline, and refuses a late fail', async () => {
    const worker = rig()
    let given: { signal: AbortSignal } | undefined
    const control = worker.bus.handleBatch(Plain, AT_LEAST_ONCE, (_, batch) => {
      given = batch
      return never()
    })
    let late: BatchItem | undefined
    worker.bus.subscribeBatch(Happened, AT_LEAST_ONCE, ([item]) => (late = item))
    await fill(worker, control, Plain, steps(2))
    await worker.bus.publish(Happened, { key: 'a', n: 1 })
    await until(() => given !== undefined && late !== undefined, 100)
    expect((await refusal(() => late?.fail(new Error('late')))).code).toBe('HANDLER_ENDED')
    await Promise.all([worker.bus.stop({ timeoutMs: 100 }), advance(100)])
    expect(given?.signal.reason).toMatchObject({ code: 'STOPPED' })
  })

  it("tells each item of a channel its type, in the key's order", async () => {
    const Orders = channel('orders', {
      orderBy: ({ key }) => key,
      commands: { a: { schema: step }, b: { schema: step } },
    })
    const { bus } = rig()
    const calls: string[][] = []
    bus.handleBatch(Orders, AT_LEAST_ONCE, (items) => calls.push(items.map(({ type }) => type)))
    await bus.start()
    for (const type of ['b', 'a', 'b'] as const) await bus.send(Orders.commands[type], { key: 'k', n: 1 })
    await until(() => calls.length === 1, 100)
    expect(calls).toEqual([['b', 'a', 'b']])
  })
})

describe('middleware', () => {
  it('cannot turn the throw of a whole batch into a success, nor lend the handler its context', async () => {
    const worker = rig()
    const tenant = new AsyncLocalStorage<string>()
    const calls: unknown[] = []
    const contexts = new Set<unknown>()
    const processed = worker.record('processed')
    worker.bus.use({ handle: ({ ctx }, next) => tenant.run(ctx.id, next).catch(() => undefined) })
    const control = worker.bus.handleBatch(Plain, AT_LEAST_ONCE, (items) => {
      calls.push(numbers(items))
      if (items.length > 1) contexts.add(tenant.getStore())
      if (numbers(items).includes(0)) broken()
    })
    await fill(worker, control, Plain, steps(4))
    await until(() => processed.length === 4, 100)
    expect(calls).toEqual([[0, 1, 2, 3], [0, 1], [0], [1], [2, 3]])
    expect([...contexts]).toEqual([undefined])
  })

  it('that lets only a few messages run at once gets smaller batches, in order', async () => {
    const worker = rig()
    const calls: number[][] = []
    const running: Promise<unknown>[] = []
    worker.bus.use({
      handle(_, next) {
        const run = Promise.resolve(running.at(-2)).then(next)
        running.push(run)
        return run
      },
    })
    const control = worker.bus.handleBatch(Ordered, AT_LEAST_ONCE, (items) => calls.push(numbers(items)))
    await fill(worker, control, Ordered, steps(5))
    await until(() => calls.length === 3, 10)
    expect(calls).toEqual([[0, 1], [2, 3], [4]])
  })

  it('takes out of the batch an item that it skips or fails', async () => {
    const worker = rig()
    const calls: number[][] = []
    const dead = worker.record('dead-lettered')
    worker.bus.use({
      handle({ payload }, next) {
        if ((payload as Step).n === 1) throw new PermanentError('forbidden')
        return (payload as Step).n === 2 ? undefined : next()
      },
    })
    const control = worker.bus.handleBatch(Plain, AT_LEAST_ONCE, (items) => calls.push(numbers(items)))
    await fill(worker, control, Plain, steps(4))
    await until(() => dead.length === 1, 100)
    expect(calls).toEqual([[0, 3]])
  })
})

it('whatever fails and how, each message succeeds once in its order or is a dead letter, with only its own attempts', async () => {
  const message = fc.record({
    key: fc.constantFrom('a', 'b', 'c'),
    failures: fc.constantFrom(0, 0, 0, 1, 2),
    throws: fc.boolean(),
  })
  const scenario = fc.record({
    plan: fc.array(message, { minLength: 1, maxLength: 25 }),
    size: fc.integer({ min: 1, max: 12 }),
  })
  await fc.assert(
    fc.asyncProperty(scenario, async ({ plan, size }) => {
      const worker = rig()
      const ended: (Step & { attempt: number })[] = []
      worker.bus.on('dead-lettered', ({ id, key = '', attempt }) => ended.push({ key, n: Number(id), attempt }))
      const options = { ...AT_LEAST_ONCE, size, retry: { attempts: 2, delayMs: 30 } }
      const Planned = command('planned', { schema: step, id: ({ n }) => String(n), orderBy: ({ key }) => key })
      const control = worker.bus.handleBatch(Planned, options, (items) => {
        const fails = ({ payload, ctx }: BatchItem<Step>) => ctx.attempt <= (plan[payload.n]?.failures ?? 0)
        if (items.some((item) => fails(item) && plan[item.payload.n]?.throws)) broken()
        for (const item of items) {
          if (item.heldBack) continue
          if (fails(item)) item.fail(new Error('failed'))
          else ended.push({ ...item.payload, attempt: item.ctx.attempt })
        }
      })
      await fill(
        worker,
        control,
        Planned,
        plan.map(({ key }, n) => ({ key, n })),
      )
      await until(() => ended.length >= plan.length, 100)
      await worker.bus.stop()
      const byKey = (a: Step, b: Step) => a.key.localeCompare(b.key)
      const expected = plan.map(({ key, failures }, n) => ({ key, n, attempt: Math.min(2, failures + 1) }))
      expect(ended.sort(byKey)).toEqual(expected.sort(byKey))
    }),
    { seed: 18, numRuns: 60 },
  )
})

it.each<[object, RegExp]>([
  [{ rateLimit: { messages: 1 } }, /rateLimit: does not go with a batch/],
  [{ size: 0 }, /size/],
  [{ size: 10_000, concurrency: 3 }, /size times concurrency/],
  [{ delivery: 'effectively-once' }, /needs a store/],
])('refuses the options %j', async (options, text) => {
  const refused = await refusal(() => rig().bus.handleBatch(Plain, { ...AT_LEAST_ONCE, ...options }, broken))
  expect(refused.message).toMatch(text)
})

it('refuses the options of a batch on a single handler, and names the method for the other kind', async () => {
  const { bus } = rig()
  expect((await refusal(() => bus.handle(Plain, { ...AT_LEAST_ONCE, size: 5 } as never, broken))).message).toMatch(
    /"size"/,
  )
  expect((await refusal(() => bus.handleBatch(Happened as never, AT_LEAST_ONCE, broken))).message).toMatch(
    /Use subscribeBatch/,
  )
})
