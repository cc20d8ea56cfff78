import { once } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import { promisify } from 'node:util'
import { deferred } from '@waybill/core/internal'
import { describe, test, vi } from 'vitest'
import { command, type Bus } from 'waybill'
import { sqsQueue } from 'waybill/sqs'
import {
  access,
  atLeastOnce,
  available,
  DAY_MS,
  eventually,
  Job,
  nothing,
  Ordered,
  rigFor,
  rigWithSender,
  schema,
  shiftedBy,
  sorted,
  upTo,
} from './rig.js'
import { failing, refusal, reply, silence, type Interceptor, type StandIn } from './stand-in/stand-in.js'

vi.setConfig({ maxConcurrency: 6 })

const idlePolls = (aws: StandIn) => aws.calls('ReceiveMessage').filter((it) => it.WaitTimeSeconds === 20)

describe.runIf(available).concurrent('ten messages of one key in one receive', () => {
  test('run in order and are all kept hidden, though the first outlasts its lease and fails once', async (t) => {
    const { aws, start, send } = await rigWithSender(t)
    await send(Ordered, 12)
    const log: string[] = []
    const worker = (bus: Bus) =>
      bus.handle(Ordered, atLeastOnce, async ({ n }, { attempt }) => {
        log.push(`start ${n}`)
        await delay(n === 0 && attempt === 1 ? 6500 : 5)
        log.push(`end ${n}`)
        if (n === 0 && attempt === 1) throw new Error('once')
      })
    await Promise.all([start(worker, { leaseMs: 4000 }), start(worker, { leaseMs: 4000 })])
    await eventually(() => t.expect(aws.fifo('source').size).toBe(0))
    t.expect(log).toEqual([0, ...upTo(12)].flatMap((n) => [`start ${n}`, `end ${n}`]))
    t.expect(aws.calls('ChangeMessageVisibilityBatch')[0]?.Entries).toHaveLength(10)
    t.expect(aws.fifo('dead-letters').size).toBe(0)
  })

  test.for([
    ['no extension is answered', silence],
    ['one extension is refused', failing(({ Id }) => Id === '7', 'ReceiptHandleIsInvalid', true)],
  ] as const)('lose their lease together when %s', async ([, fault], t) => {
    const { aws, start, send } = await rigWithSender(t)
    await send(Ordered, 10)
    aws.intercept.ChangeMessageVisibilityBatch = fault
    const log: (number | string)[] = []
    await start(
      (bus) =>
        bus.handle(Ordered, atLeastOnce, async ({ n }, { signal }) => {
          if (log.push(n) > 1) return
          await once(signal, 'abort')
          log.push(`lost after ${aws.calls('DeleteMessageBatch').length} deletes`)
          aws.intercept.ChangeMessageVisibilityBatch = undefined
        }),
      { leaseMs: 3000 },
    )
    await eventually(() => t.expect(aws.fifo('source').size).toBe(0))
    t.expect(log).toEqual([0, 'lost after 0 deletes', ...upTo(10)])
  })

  test('go back together at a stop, once the running one is deleted', async (t) => {
    const { aws, start, send } = await rigWithSender(t)
    await send(Ordered, 10)
    const log: number[] = []
    const first = await start((bus) =>
      bus.handle(Ordered, atLeastOnce, async ({ n }) => {
        log.push(n)
        await eventually(() => t.expect(bus.health().status).toBe('stopping'))
      }),
    )
    await eventually(() => t.expect(log).toEqual([0]))
    await first.stop()
    t.expect(aws.fifo('source')).toMatchObject({ size: 9, hidden: 0 })
    const releases = aws.calls('ChangeMessageVisibilityBatch').filter((it) => it.Entries?.[0]?.VisibilityTimeout === 0)
    t.expect(new Set(releases.map(({ Entries }) => Entries?.length))).toEqual(new Set([9]))
    await start((bus) => bus.handle(Ordered, atLeastOnce, ({ n }) => void log.push(n)))
    await eventually(() => t.expect(log).toEqual(upTo(10)))
  })

  test('are not deleted past one whose delete fails, and none runs twice', async (t) => {
    const { aws, start, send } = await rigWithSender(t)
    await send(Ordered, 10)
    const log: number[] = []
    const handles = new Set<string | undefined>()
    aws.intercept.DeleteMessageBatch = ({ Entries = [] }) => {
      for (const { ReceiptHandle } of Entries) handles.add(ReceiptHandle)
      return refusal('InternalError', 'injected', 500)
    }
    await start((bus) =>
      bus.handle(Ordered, atLeastOnce, async ({ n }) => {
        if (n === 1) await eventually(() => t.expect(handles.size).toBe(1))
        log.push(n)
      }),
    )
    await eventually(() => t.expect(log.length === 10 && aws.calls('DeleteMessageBatch').length > 2).toBe(true))
    t.expect(handles.size).toBe(1)
    aws.intercept.DeleteMessageBatch = undefined
    await eventually(() => t.expect(aws.fifo('source').size).toBe(0))
    t.expect(log).toEqual(upTo(10))
  })
})

describe.runIf(available).concurrent('requests that fail', () => {
  test('a FIFO send whose answer is lost is resent, and stored once', async (t) => {
    const { aws, send } = await rigWithSender(t)
    aws.intercept.SendMessageBatch = async (_, pass) => {
      const answer = await pass()
      return aws.calls('SendMessageBatch').length === 2 ? refusal('InternalError', 'injected', 500) : answer
    }
    await send(Ordered, 3)
    t.expect(aws.calls('SendMessageBatch')).toHaveLength(4)
    t.expect(aws.fifo('source').size).toBe(3)
  })

  test('only the failed entries of a send or a delete are repeated', async (t) => {
    const { aws, start, send } = await rigWithSender(t)
    const onceEach = (seen: Set<unknown>) =>
      failing(
        ({ Id, MessageBody, ReceiptHandle = MessageBody }) =>
          Number(Id) % 2 === 0 && !seen.has(ReceiptHandle) && Boolean(seen.add(ReceiptHandle)),
        'InternalError',
        false,
      )
    const [sends, deletes] = [new Set(), new Set()]
    aws.intercept.SendMessageBatch = onceEach(sends)
    aws.intercept.DeleteMessageBatch = onceEach(deletes)
    await send(Job, 30)
    const log: number[] = []
    let acknowledged = 0
    await start((bus) => {
      bus.on('acknowledged', () => acknowledged++)
      bus.handle(Job, atLeastOnce, ({ n }) => void log.push(n))
    })
    await eventually(() => t.expect(acknowledged).toBe(30))
    t.expect(sorted(log)).toEqual(upTo(30))
    t.expect(Math.min(sends.size, deletes.size)).toBeGreaterThan(0)
    t.expect(aws.calls('DeleteMessageBatch').flatMap(({ Entries = [] }) => Entries)).toHaveLength(30 + deletes.size)
  })

  test('a message that makes AWS refuse its whole batch fails alone', async (t) => {
    const { aws, sender } = await rigWithSender(t)
    aws.intercept.SendMessageBatch = ({ Entries }, pass) =>
      Entries?.some(({ MessageBody }) => MessageBody === '{"n":1}') ? refusal('InvalidMessageContents') : pass()
    const results = await Promise.allSettled(upTo(3).map((n) => sender.send(Job, { n })))
    t.expect(results).toMatchObject([
      { status: 'fulfilled' },
      { reason: { code: 'SEND_REFUSED', outcome: 'rejected' } },
      { status: 'fulfilled' },
    ])
  })

  test('a receive that is never answered times out, shows in health and is made again', async (t) => {
    const { aws, start, send } = await rigWithSender(t)
    aws.intercept.ReceiveMessage = silence
    const log: number[] = []
    const bus = await start((it) => it.handle(Job, atLeastOnce, ({ n }) => void log.push(n)), {
      requestTimeoutMs: 3000,
    })
    await eventually(() => t.expect(JSON.stringify(bus.health().problems)).toContain('no answer within 4000 ms'))
    aws.intercept.ReceiveMessage = undefined
    await send(Job, 1)
    await eventually(() => t.expect([log, bus.health().status]).toEqual([[0], 'healthy']))
  })

  test('polls that come back empty at once do not spin', async (t) => {
    const { aws, start } = await rigFor(t)
    aws.intercept.ReceiveMessage = () => reply({})
    const startedAt = performance.now()
    await start((bus) => bus.handle(Job, atLeastOnce, nothing))
    await eventually(() => t.expect(aws.calls('ReceiveMessage').length).toBeGreaterThan(20))
    t.expect(performance.now() - startedAt).toBeGreaterThan(900)
  })

  test('a stop leaves no socket open, though a poll is never answered', async (t) => {
    const { aws, start, sender } = await rigWithSender(t)
    aws.intercept.ReceiveMessage = silence
    const bus = await start((it) => it.handle(Job, atLeastOnce, nothing))
    await eventually(() => t.expect(new Set(aws.calls('ReceiveMessage').map((it) => it.QueueUrl)).size).toBe(2))
    await Promise.all([bus.stop({ timeoutMs: 0 }), sender.stop()])
    await eventually(async () => t.expect(await promisify(aws.server.getConnections.bind(aws.server))()).toBe(0))
  })

  test('a delete outlasts a credential provider that fails for a while, and its message runs once', async (t) => {
    const { start, send } = await rigWithSender(t)
    await send(Ordered, 3)
    let failures = 0
    const credentials = () =>
      failures-- > 0
        ? Promise.reject(Object.assign(new Error('by STS'), { code: 'ECONNRESET' }))
        : Promise.resolve({ ...access.credentials, expiration: new Date(Date.now() - 1) })
    const log: number[] = []
    let acknowledged = 0
    const worker = (bus: Bus) => {
      bus.on('acknowledged', () => acknowledged++)
      bus.handle(Ordered, atLeastOnce, ({ n }) => {
        if (log.push(n) === 1) failures = 4
      })
    }
    await start(worker, { credentials })
    await eventually(() => t.expect(acknowledged).toBe(3))
    t.expect([log, failures < 0]).toEqual([upTo(3), true])
  })

  test('a failed poll leaves health() when any other succeeds', async (t) => {
    const { aws, create } = await rigFor(t)
    const [sender, worker] = [create(), create()]
    await sender.start()
    await Promise.all(Array.from({ length: 10 }, (_, n) => sender.send(Job, { n })))
    // A full first answer starts an extra poll. The main poll then fails, and its repeat is never answered.
    const [unhealthy, never] = [deferred(), deferred()]
    let polls = 0
    aws.intercept.ReceiveMessage = async ({ QueueUrl = '' }, pass) => {
      if (QueueUrl.endsWith('_wait') || ++polls === 1) return pass()
      if (polls === 3) return refusal('InternalError', 'injected', 500)
      await (polls === 2 ? unhealthy : never).promise
      return reply({})
    }
    const statuses: string[] = []
    worker.on('health', ({ status }) => {
      if (status !== 'unhealthy') return
      statuses.push(status)
      unhealthy.resolve()
    })
    worker.handle(Job, atLeastOnce, nothing)
    await worker.start()
    await eventually(() => t.expect([statuses[0], worker.health().status]).toEqual(['unhealthy', 'healthy']))
    never.resolve()
  })
})

describe.runIf(available).concurrent('an idle worker', () => {
  test('with default options makes under ten requests a minute for each contract, and stops with its polls open', async (t) => {
    const { aws, create } = await rigFor(t)
    const bus = create({ pollWaitMs: undefined })
    for (const n of upTo(4)) bus.handle(command(`job${n}`, { schema }), atLeastOnce, nothing)
    let open = 0
    aws.intercept.ReceiveMessage = (input, pass) => {
      if (input.WaitTimeSeconds !== 20) return pass()
      open++
      return pass().finally(() => open--)
    }
    await bus.start()
    await eventually(() => t.expect(open).toBe(4))
    const [requests, since] = [aws.record(), performance.now()]
    await delay(9000)
    const ofContracts = requests.filter(({ action }) => !action.endsWith('GetQueueUrl'))
    t.expect(ofContracts.length / 4 / ((performance.now() - since) / 60_000)).toBeLessThan(10)
    await bus.stop()
    t.expect(open).toBe(4)
  })

  test("leaves a poll that hides the next worker's messages only briefly, and keeps their order", async (t) => {
    const { aws, create } = await rigFor(t)
    const options = { leaseMs: 600_000 }
    const first = create(options)
    first.handle(Ordered, atLeastOnce, nothing)
    await first.start()
    await eventually(() => t.expect(idlePolls(aws)).toHaveLength(1))
    await first.stop()
    const sender = create()
    await sender.start()
    await sender.send(Ordered, { n: 0 })
    await eventually(() => t.expect(aws.fifo('source').hidden).toBe(1))
    for (const n of [1, 2]) await sender.send(Ordered, { n })
    const runs: number[][] = []
    const second = create(options)
    second.handle(Ordered, atLeastOnce, ({ n }, { attempt }) => void runs.push([n, attempt]))
    await second.start()
    await eventually(() => t.expect(runs).toEqual(upTo(3).map((n) => [n, 1])))
  })

  test('starts a handler only under a whole lease, and none of a key whose first message may have gone back', async (t) => {
    const { aws, create } = await rigFor(t)
    const bus = create()
    const runs: number[] = []
    bus.handle(Ordered, atLeastOnce, ({ n }) => void runs.push(n))
    await bus.start()
    await eventually(() => t.expect(idlePolls(aws)).toHaveLength(1))
    const extensions: unknown[] = []
    aws.intercept.ChangeMessageVisibilityBatch = (input, pass) => {
      extensions.push([runs.length, input.Entries?.map((it) => it.VisibilityTimeout)])
      const stale = extensions.length === 1
      return failing(({ Id }) => stale && Id === '0', 'ReceiptHandleIsInvalid', true)(input, pass)
    }
    const store = (n: number) =>
      aws
        .fifo('source')
        .send({ Id: '0', MessageBody: `{"n":${n}}`, MessageGroupId: 'k', MessageDeduplicationId: `${n}` })
    upTo(3).forEach(store)
    await eventually(() => t.expect(runs).toEqual(upTo(3)))
    await eventually(() => t.expect(idlePolls(aws)).toHaveLength(2))
    store(3)
    await eventually(() => t.expect(runs).toEqual(upTo(4)))
    t.expect(extensions).toEqual([
      [0, [30, 30, 30]],
      [0, [0, 0]],
      [3, [30]],
    ])
  })

  test("leaves no poll on someone else's queue, whose redrive policy may allow few receives", async (t) => {
    const { aws, create, namespace, queues } = await rigFor(t)
    const { QueueUrl } = await queues.createQueue({ QueueName: namespace })
    const bus = create()
    bus.handle(command('theirs', { schema, retentionMs: 60_000, existing: sqsQueue(namespace) }), atLeastOnce, nothing)
    await bus.start()
    const theirs = () => aws.calls('ReceiveMessage').filter((it) => it.QueueUrl === QueueUrl)
    await eventually(() => t.expect(theirs().length).toBeGreaterThan(7))
    t.expect(new Set(theirs().map((it) => it.WaitTimeSeconds))).toEqual(new Set([1]))
  })
})

const undelayed: Interceptor = (input, pass) =>
  pass({ ...input, Entries: input.Entries?.map((entry) => ({ ...entry, DelaySeconds: 0 })) })

describe.runIf(available).concurrent('long delays', () => {
  const Later = command('later', { schema })

  test('a week is waited out beside the live queue: hidden, copied when old, and moved over at the end', async (t) => {
    const { aws, start, urls, attributesOf } = await rigFor(t)
    // The emulator's time cannot be moved, so each step is recorded and then cut short.
    const steps: string[] = []
    aws.intercept.SendMessageBatch = (input, pass) => {
      const { DelaySeconds } = input.Entries?.[0] ?? {}
      steps.push(`${input.QueueUrl?.endsWith('_wait') === true ? 'wait' : 'live'} ${DelaySeconds}`)
      return undelayed(input, pass)
    }
    aws.intercept.ChangeMessageVisibilityBatch = (input, pass) => {
      steps.push('hide')
      return pass({ ...input, Entries: input.Entries?.map((entry) => ({ ...entry, VisibilityTimeout: 1 })) })
    }
    const options = { leaseMs: 4000 }
    const runs: number[] = []
    const work = (bus: Bus) => bus.handle(Later, atLeastOnce, ({ n }) => void runs.push(n))
    const runUntil = async (step: RegExp, shiftMs: number) => {
      const from = steps.length
      const worker = await start(work, options, shiftedBy(shiftMs))
      await eventually(() => t.expect(steps[from]).toMatch(step))
      await worker.stop()
      // A message that was hidden meanwhile has to show before the next worker looks.
      await delay(1000)
    }
    await (await start(undefined, options)).send(Later, { n: 1 }, { delayMs: 7 * DAY_MS })
    t.expect(steps).toEqual(['wait 900'])
    await runUntil(/^hide$/, 0)
    await runUntil(/^wait 900$/, 2 * DAY_MS)
    await runUntil(/^live 5\d\d$/, 7 * DAY_MS - 600_000)
    t.expect(runs).toEqual([])

    const [live, , wait] = await Promise.all((await urls()).sort().map(attributesOf))
    t.expect(live).toMatchObject({ MessageRetentionPeriod: String(7 * 86_400 + 900) })
    t.expect(wait).toMatchObject({ MessageRetentionPeriod: String(14 * 86_400) })
    t.expect(wait).not.toHaveProperty('RedrivePolicy')
  })

  test('one that came due while no worker ran is handled once, with no crash log, though its forwarding is throttled', async (t) => {
    const { aws, start, urls } = await rigFor(t)
    const sender = await start(undefined, { endpoint: aws.endpoint }, shiftedBy(-DAY_MS))
    aws.intercept.SendMessageBatch = undelayed
    await sender.send(Later, { n: 1 }, { delayMs: 1, headers: { trace: 'ü' } })
    t.expect(aws.calls('SendMessageBatch')).toMatchObject([{ QueueUrl: t.expect.stringMatching(/_wait$/) as string }])
    aws.intercept.SendMessageBatch = (_, pass) =>
      aws.calls('SendMessageBatch').length <= 3 ? refusal('RequestThrottled') : pass()
    const runs: unknown[] = []
    await start((bus) =>
      bus.handle(Later, atLeastOnce, (_, { attempt, headers }) => void runs.push([attempt, headers])),
    )
    await eventually(() => t.expect(aws.calls('DeleteMessageBatch')).toHaveLength(2))
    t.expect(runs).toEqual([[1, { trace: 'ü' }]])
    t.expect((await urls()).filter((it) => it.includes('journal'))).toEqual([])
  })

  test('no more messages are hidden in a wait queue that hides 100,000', async (t) => {
    const { aws, start } = await rigFor(t)
    aws.intercept.SendMessageBatch = undelayed
    const sender = await start()
    await sender.send(Later, { n: 1 }, { delayMs: DAY_MS })
    aws.intercept.SendMessageBatch = undefined
    aws.intercept.GetQueueAttributes = async (_, pass) => {
      const answer = await pass()
      const { Attributes } = JSON.parse(answer.body) as { Attributes: object }
      return reply({ Attributes: { ...Attributes, ApproximateNumberOfMessagesNotVisible: '100000' } })
    }
    await start((bus) => bus.handle(Later, atLeastOnce, nothing), { leaseMs: 1000 })
    await eventually(() => t.expect(aws.calls('DeleteMessageBatch')).toHaveLength(1))
    t.expect(aws.calls('SendMessageBatch')[1]).toMatchObject({ Entries: [{ DelaySeconds: 900 }] })
    t.expect(aws.calls('ChangeMessageVisibilityBatch')).toEqual([])
  })
})

describe.runIf(available).concurrent('transient messages', () => {
  test('are deleted a receive at a time, also by a handler that takes them one by one', async (t) => {
    const { aws, start, urls } = await rigFor(t)
    const Quote = command('quote', { schema, durability: 'transient' })
    const sender = await start()
    await Promise.all(Array.from({ length: 10 }, (_, n) => sender.send(Quote, { n })))
    const runs: number[] = []
    await start((bus) => bus.handle(Quote, { delivery: 'at-most-once', concurrency: 1 }, ({ n }) => void runs.push(n)))
    await eventually(() => t.expect(runs).toHaveLength(10))
    t.expect(aws.calls('DeleteMessageBatch')).toHaveLength(1)
    t.expect(await urls()).toHaveLength(1)
  })
})
