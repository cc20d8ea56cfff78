import { setTimeout as delay } from 'node:timers/promises'
import { describe, test, vi } from 'vitest'
import { command, event } from 'waybill'
import { atLeastOnce, available, Done, eventually, Job, nothing, Ordered, rigFor, schema, upTo } from './rig.js'
import { refusal, xmlRefusal } from './stand-in/stand-in.js'

vi.setConfig({ maxConcurrency: 6 })

const throttled = xmlRefusal('Throttling', 'Rate exceeded', 400)
const actionsOf = (requests: { action: string }[]) => requests.map(({ action }) => action)

describe.runIf(available).concurrent('quotas', () => {
  test('an idle publisher asks nothing of SNS, and a throttled ping is an answer', async (t) => {
    const { aws, create } = await rigFor(t)
    const bus = create({ requestTimeoutMs: 4000 })
    await bus.start()
    await bus.publish(Done, { n: 1 })
    const requests = aws.record()
    aws.intercept.GetQueueUrl = () => refusal('RequestThrottled')
    await eventually(() => t.expect(requests.length).toBeGreaterThan(1))
    t.expect([new Set(actionsOf(requests)), bus.health().status]).toEqual([new Set(['GetQueueUrl']), 'healthy'])
  })

  test('a throttled publish is resent with no look-up, and shows in health until it is over', async (t) => {
    const { aws, create } = await rigFor(t)
    const bus = create()
    await bus.start()
    await bus.publish(Done, { n: 1 })
    const requests = aws.record()
    let [tries, problems] = [0, '']
    aws.interceptSns.PublishBatch = () => {
      problems = JSON.stringify(bus.health().problems)
      return ++tries <= 4 ? throttled : undefined
    }
    await bus.publish(Done, { n: 2 })
    t.expect(actionsOf(requests).filter((it) => it.startsWith('SNS'))).toEqual(upTo(5).map(() => 'SNS.PublishBatch'))
    t.expect(problems).toMatch(/request quota.*Rate exceeded/)
    await eventually(() => t.expect(bus.health().status).toBe('healthy'))
  })

  test('a start outlasts throttled look-ups, and repeats them one at a time', async (t) => {
    const { aws, create, topics } = await rigFor(t)
    const bus = create()
    for (const n of upTo(8)) bus.subscribe(event(`done${n}`, { schema }), atLeastOnce, nothing)
    // With no topic at all there would be nothing to look up.
    await topics.createTopic({ Name: 'some' })
    let [refused, until] = [0, 0]
    aws.interceptSns.GetTopicAttributes = () => {
      until ||= performance.now() + 5000
      return performance.now() < until && ++refused > 0 ? throttled : undefined
    }
    await bus.start()
    // Each topic is looked up with and without `.fifo`.
    t.expect(refused).toBeGreaterThan(0)
    t.expect(refused).toBeLessThanOrEqual(2 * 8 + 6)
  })

  test('a start with many contracts has at most 32 look-ups open', async (t) => {
    const { aws, create } = await rigFor(t)
    const bus = create({}, { sends: upTo(15).map((n) => command(`job${n}`, { schema })) })
    let [open, most] = [0, 0]
    aws.intercept.GetQueueUrl = async (_, pass) => {
      most = Math.max(most, ++open)
      if (aws.calls('CreateQueue').length === 0) await delay(500)
      return pass().finally(() => open--)
    }
    await bus.start()
    t.expect(aws.calls('CreateQueue')).toHaveLength(45)
    // A ping may run beside them.
    t.expect(most).toBeLessThanOrEqual(33)
  })

  test('throttled receives and deletes slow down, show in health, and lose or repeat nothing', async (t) => {
    const { aws, create } = await rigFor(t)
    const bus = create()
    const runs: number[] = []
    bus.handle(Ordered, atLeastOnce, ({ n }) => void runs.push(n))
    const times: Record<string, number[]> = { ReceiveMessage: [], DeleteMessageBatch: [] }
    for (const [action, tries] of Object.entries(times)) {
      aws.intercept[action] = (_, pass) => (tries.push(performance.now()) <= 3 ? refusal('RequestThrottled') : pass())
    }
    await bus.start()
    await bus.send(Ordered, { n: 1 })
    await eventually(() => t.expect(JSON.stringify(bus.health().problems)).toContain('request quota'))
    await eventually(() => t.expect(aws.fifo('source').size).toBe(0))
    const [receiving, deleting] = Object.values(times).map(([first = 0, , , fourth = 0]) => fourth - first)
    t.expect(receiving).toBeGreaterThan(3400)
    t.expect(deleting).toBeGreaterThan(1300)
    t.expect(runs).toEqual([1])
  })

  test("a KMS denial refuses a send at once, and a proxy's 400 does not", async (t) => {
    const { aws, create } = await rigFor(t)
    const bus = create()
    await bus.start()
    aws.intercept.SendMessageBatch = () => refusal('KmsAccessDenied')
    await t.expect(bus.send(Job, { n: 1 })).rejects.toMatchObject({ code: 'SEND_REFUSED' })
    aws.intercept.SendMessageBatch = (_, pass) =>
      aws.calls('SendMessageBatch').length === 2 ? { status: 400, body: '<h1>Bad gateway state</h1>' } : pass()
    await t.expect(bus.send(Job, { n: 2 })).resolves.toMatchObject({ stored: true })
  })
})
