import { setTimeout as delay } from 'node:timers/promises'
import { deferred, systemClock, type Clock, type Transport } from '@waybill/core/internal'
import { describe, test, vi, type TestContext } from 'vitest'
import { PermanentError, type DeadLetter } from 'waybill'
import {
  atLeastOnce,
  available,
  DAY_MS,
  deadLettersOf,
  eventually,
  Job,
  nothing,
  operatorOf,
  Ordered,
  rigFor,
  upTo,
} from './rig.js'
import { refusal, reply, type Input, type Reply } from './stand-in/stand-in.js'

vi.setConfig({ maxConcurrency: 6 })

const byRef = (letters: DeadLetter[]) => letters.toSorted((a, b) => a.ref.localeCompare(b.ref))

/** Cuts short the waits between a worker's checks of its dead letters. */
const quickClock: Clock = {
  ...systemClock,
  after: (ms, callback, kind) => systemClock.after(kind === 'routine' ? Math.min(ms, 300) : ms, callback),
}
const withQuickClock = (real: Transport): Transport => ({
  ...real,
  connect: (context) => real.connect({ ...context, clock: quickClock }),
})

interface Stored {
  readonly MessageId: string
  readonly Attributes: { SentTimestamp: string }
}

/**
 * The emulator's time cannot be moved, and it never deletes a message. So the stand-in moves AWS's clock: it shifts the
 * `Date` header, and dates each dead letter by the shift at the time when it was stored.
 */
async function setUp(t: TestContext, contract = Job, count = 12, failures = count) {
  const { aws, create, log, queues, urls } = await rigFor(t)
  const jumps: { at: number; ms: number }[] = []
  const shifted = (time: number) => jumps.reduce((sum, { at, ms }) => sum + (at <= time ? ms : 0), time)
  const now = () => shifted(Date.now())
  aws.server.prependListener('request', (_, response) => response.setHeader('date', new Date(now()).toUTCString()))
  const isDead = ({ QueueUrl = '' }: Input) => /(?<!_journal)_dead(\.fifo)?$/.test(QueueUrl)
  /** When each message that the last listing saw began its retention. */
  const storedAt = new Map<string, number>()
  aws.intercept.ReceiveMessage = async (input, pass) => {
    const answer = await pass()
    if (!isDead(input)) return answer
    const { Messages = [] } = JSON.parse(answer.body) as { Messages?: Stored[] }
    for (const { MessageId, Attributes } of Messages) {
      Attributes.SentTimestamp = String(shifted(Number(Attributes.SentTimestamp)))
      storedAt.set(MessageId, Number(Attributes.SentTimestamp))
    }
    return reply({ Messages })
  }

  const runs: number[] = []
  /** The short lease soon frees the dead letters that a killed worker was hiding. */
  function worker(adapt = withQuickClock, leaseMs = 4000) {
    const bus = create({ leaseMs }, {}, adapt)
    bus.handle(contract, atLeastOnce, ({ n }) => {
      if (runs.push(n) <= failures) throw new PermanentError(`no ${n}`)
    })
    return bus
  }
  const first = worker((real) => real, 30_000)
  let acknowledged = 0
  first.on('acknowledged', () => acknowledged++)
  await first.start()
  for (const n of upTo(count)) await first.send(contract, { n }, { headers: { trace: 'ü' } })
  await eventually(() => t.expect(acknowledged).toBe(count))
  await first.stop()
  // A scan that loses its hold under load fails, so an operator has the default lease.
  const newOperator = () => operatorOf(t, worker(undefined, 30_000))
  const operator = await newOperator()
  const figures = async () => (await operator.stats()).subscriptions[0]
  const daysLeft = async () => Number((await figures())?.deadLettersExpireInMs) / DAY_MS
  const deadUrl = (await urls()).find((QueueUrl) => isDead({ QueueUrl }))
  return {
    aws,
    log,
    queues,
    deadUrl,
    isDead,
    worker,
    operator,
    newOperator,
    runs,
    figures,
    daysLeft,
    advance: async (ms: number) => {
      // What was stored in this millisecond stays on the near side of the jump.
      await delay(2)
      jumps.push({ at: Date.now(), ms })
    },
    /** The letters, and the age in days of the oldest message that holds one. */
    read: async () => {
      storedAt.clear()
      const letters = byRef(await deadLettersOf(operator, contract))
      return { letters, oldest: Math.floor((now() - Math.min(...storedAt.values())) / DAY_MS) }
    },
  }
}

describe.runIf(available).concurrent('dead letters', () => {
  test.for([Job, Ordered])('of $name outlive their retention unchanged, under two workers', async (contract, t) => {
    const { worker, advance, read, figures, daysLeft } = await setUp(t, contract)
    const { letters } = await read()
    t.expect(letters).toHaveLength(12)
    for (let round = 0; round < 2; round++) {
      await advance(12 * DAY_MS)
      t.expect(await daysLeft()).toBeLessThan(3)
      const workers = [worker(), worker()]
      await Promise.all(workers.map((bus) => bus.start()))
      await eventually(async () => t.expect(await daysLeft()).toBeGreaterThan(6))
      await Promise.all(workers.map((bus) => bus.stop()))
    }
    t.expect(await read()).toEqual({ letters, oldest: 0 })
    t.expect(await figures()).toMatchObject({ deadLetters: 12 })
  })

  test('count down in stats where no worker runs, which takes no message', async (t) => {
    const { aws, operator, advance, figures, daysLeft } = await setUp(t, Job, 1)
    const receives = aws.calls('ReceiveMessage').length
    t.expect(await daysLeft()).toBeCloseTo(14)
    await advance(13 * DAY_MS)
    t.expect(await daysLeft()).toBeCloseTo(1)
    await advance(2 * DAY_MS)
    t.expect([await daysLeft(), aws.calls('ReceiveMessage').length]).toEqual([0, receives])
    await operator.deadLetters(Job).purge()
    t.expect(await figures()).not.toHaveProperty('deadLettersExpireInMs')
  })

  test("are left alone while young, and renewed sooner if the queue's retention is cut", async (t) => {
    const { aws, queues, deadUrl, isDead, worker, advance, read } = await setUp(t, Job, 1)
    await advance(2 * DAY_MS)
    const bus = worker()
    await bus.start()
    await eventually(() => t.expect(aws.calls('ListQueueTags').length).toBeGreaterThan(2))
    t.expect([aws.calls('ReceiveMessage').filter(isDead), aws.calls('TagQueue')]).toEqual([[], []])
    const retain = (days: number) =>
      queues.setQueueAttributes({ QueueUrl: deadUrl, Attributes: { MessageRetentionPeriod: String(days * 86_400) } })
    await retain(2.5)
    await eventually(() => t.expect(aws.calls('TagQueue')).toHaveLength(1))
    await bus.stop()
    await retain(14)
    t.expect(await read()).toMatchObject({ letters: [{ error: 'no 0' }], oldest: 0 })
  })

  test('that AWS moved keep their ref and their time', async (t) => {
    const { queues, deadUrl, worker, advance, read, daysLeft } = await setUp(t, Job, 1)
    await queues.sendMessage({ QueueUrl: deadUrl, MessageBody: '{"n":7}' })
    const identity = ({ ref, id, failedAt, reason, body }: DeadLetter) => ({ ref, id, failedAt, reason, body })
    const before = (await read()).letters.map(identity)
    t.expect(before.map(({ reason }) => reason)).toContain('moved-by-broker')
    await advance(12 * DAY_MS)
    await worker().start()
    await eventually(async () => t.expect(await daysLeft()).toBeGreaterThan(6))
    // The next message that SQS moves in may have spent the contract's seven days in its own queue.
    t.expect(await daysLeft()).toBeLessThan(7)
    const { letters, oldest } = await read()
    t.expect([letters.map(identity), oldest]).toEqual([before, 0])
  })

  test('are neither lost nor listed twice when a worker ends before its deletes, and the next pass tidies up', async (t) => {
    const { aws, worker, advance, read, figures, daysLeft } = await setUp(t, Job, 3)
    const { letters } = await read()
    await advance(12 * DAY_MS)
    aws.intercept.DeleteMessageBatch = () => new Promise<Reply>(nothing)
    const killed = worker()
    await killed.start()
    await eventually(async () => t.expect(await figures()).toMatchObject({ deadLetters: 6 }))
    await killed.stop({ timeoutMs: 0 })
    aws.intercept.DeleteMessageBatch = undefined
    t.expect(await daysLeft()).toBeLessThan(3)
    t.expect((await read()).letters).toEqual(letters)
    await advance(4 * DAY_MS)
    await worker().start()
    await eventually(async () => t.expect(await daysLeft()).toBeGreaterThan(6))
    t.expect(await figures()).toMatchObject({ deadLetters: 3 })
    t.expect(await read()).toEqual({ letters, oldest: 0 })
  })

  test('stay as they are while their copies are refused, and the figure keeps falling', async (t) => {
    const { aws, log, worker, advance, read, daysLeft } = await setUp(t, Job, 3)
    const { letters } = await read()
    await advance(12 * DAY_MS)
    aws.intercept.SendMessageBatch = () => refusal('AccessDenied', 'injected', 403)
    const bus = worker()
    await bus.start()
    await eventually(() => t.expect(JSON.stringify(log)).toContain('could not be renewed'))
    await bus.stop()
    t.expect([await read(), await daysLeft()]).toEqual([{ letters, oldest: 12 }, t.expect.closeTo(2)])
  })

  test('that are renewed during a redrive are all redriven, once', async (t) => {
    const { aws, isDead, worker, operator, advance, runs, figures } = await setUp(t, Job, 3)
    await advance(12 * DAY_MS)
    let redriven: Promise<number> | undefined
    aws.intercept.SendMessageBatch = async (input, serve) => {
      if (!isDead(input)) return serve()
      redriven ??= operator.deadLetters(Job).redrive()
      // The copies must be stored clearly after the redrive's start, which it knows to the second.
      const receives = aws.calls('ReceiveMessage').filter(isDead).length
      await eventually(() => t.expect(aws.calls('ReceiveMessage').filter(isDead).length).toBeGreaterThan(receives + 1))
      return serve()
    }
    await worker().start()
    await eventually(() => t.expect(redriven).toBeDefined())
    t.expect(await redriven).toBe(3)
    await eventually(() => t.expect(runs.slice(3).toSorted()).toEqual(upTo(3)))
    t.expect(await figures()).toMatchObject({ deadLetters: 0 })
  })

  test('are renewed without the right to tags, and stats then make up no figure', async (t) => {
    const { aws, log, worker, advance, read, figures } = await setUp(t, Job, 1)
    for (const action of ['TagQueue', 'ListQueueTags'])
      aws.intercept[action] = () => refusal('AccessDenied', action, 403)
    await advance(12 * DAY_MS)
    await worker().start()
    await eventually(() => t.expect(JSON.stringify(log)).toContain('allow sqs:TagQueue'))
    t.expect(await read()).toMatchObject({ letters: [{ error: 'no 0' }], oldest: 0 })
    t.expect(await figures()).not.toHaveProperty('deadLettersExpireInMs')
    t.expect(aws.calls('TagQueue')).toHaveLength(1)
  })

  test('of one key are redriven in the order of their failures, in whatever order SQS shows them', async (t) => {
    const { aws, worker, operator, runs } = await setUp(t, Ordered, 25)
    aws.fifo('dead-letters').reverse()
    t.expect(await operator.deadLetters(Ordered).redrive()).toBe(25)
    await worker().start()
    await eventually(() => t.expect(runs.slice(25)).toEqual(upTo(25)))
  })

  test.for([5, 20])('of one key keep their order if a killed scan has left the first %i hidden', async (count, t) => {
    const { aws, worker, operator, runs } = await setUp(t, Ordered, 25)
    aws.fifo('dead-letters').receive(count, 6)
    t.expect(await operator.deadLetters(Ordered).redrive()).toBe(25)
    await worker().start()
    await eventually(() => t.expect(runs.slice(25)).toEqual(upTo(25)))
  })

  test('of one key are all left in place if the first stays hidden', async (t) => {
    const { aws, worker } = await setUp(t, Ordered, 3)
    aws.fifo('dead-letters').receive(2, 3600)
    const operator = await operatorOf(t, worker(undefined, 2000))
    await t.expect(operator.deadLetters(Ordered).redrive()).rejects.toThrow('letters stay hidden')
    t.expect(aws.fifo('dead-letters')).toMatchObject({ size: 3, hidden: 2 })
  })

  test('of one key are redriven once and in order by two calls that overlap', async (t) => {
    const { aws, isDead, worker, operator, newOperator, runs } = await setUp(t, Ordered, 30)
    const other = await newOperator()
    // Each call gets a part of the queue before either goes on.
    const bothReceive = deferred()
    let receives = 0
    aws.intercept.ReceiveMessage = async (input, pass) => {
      const answer = await pass()
      if (isDead(input) && ++receives === 2) bothReceive.resolve()
      if (isDead(input)) await bothReceive.promise
      return answer
    }
    const counts = await Promise.all([operator, other].map((each) => each.deadLetters(Ordered).redrive()))
    t.expect(counts.toSorted()).toEqual([0, 30])
    await worker().start()
    await eventually(() => t.expect(runs.slice(30)).toEqual(upTo(30)))
  })

  test('of one key keep their order if a write that was repeated lands late', async (t) => {
    const { aws, worker, operator, runs } = await setUp(t, Ordered, 3)
    const queue = aws.fifo('dead-letters')
    const writes = aws.calls('SendMessageBatch').filter(({ QueueUrl }) => QueueUrl?.endsWith('_dead.fifo'))
    for (const entry of writes[0]?.Entries ?? []) queue.send({ ...entry, MessageGroupId: 'again' })
    t.expect(queue.size).toBe(4)
    queue.reverse()
    t.expect(await operator.deadLetters(Ordered).redrive()).toBe(3)
    await worker().start()
    await eventually(() => t.expect(runs.slice(3)).toEqual(upTo(3)))
  })

  test('of one key keep their order when only the older ones have been renewed', async (t) => {
    const { aws, isDead, worker, operator, advance, read, runs } = await setUp(t, Ordered, 3, 5)
    await advance(12 * DAY_MS)
    const younger = worker((real) => real, 30_000)
    let acknowledged = 0
    younger.on('acknowledged', () => acknowledged++)
    await younger.start()
    for (const n of [3, 4]) await younger.send(Ordered, { n })
    await eventually(() => t.expect(acknowledged).toBe(2))
    await younger.stop()

    const renewing = worker()
    await renewing.start()
    await eventually(() => t.expect(aws.calls('TagQueue').filter(isDead)).not.toEqual([]))
    await renewing.stop()
    t.expect(await read()).toMatchObject({ oldest: 0 })
    t.expect(await operator.deadLetters(Ordered).redrive()).toBe(5)
    await worker((real) => real).start()
    await eventually(() => t.expect(runs.slice(5)).toEqual(upTo(5)))
  })
})
