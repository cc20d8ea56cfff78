import { deferred, ignore } from '@waybill/core/internal'
import { applicationOf } from '@waybill/core/operating'
import { expect, test, type TestContext } from 'vitest'
import { command, event, PermanentError, transportFromUrl, type Bus } from 'waybill'
import { tierFor } from '../../../packages/kafka/src/delays/tiers.js'
import { eventually } from '../../support/wait.js'
import { busOf, groupOf, produce, schema, started, suite, topicOf, url, withAdmin } from './rig.js'

const orderBy = ({ key }: { key: string }) => key
const delivery = 'at-least-once'
const HOUR_MS = 3_600_000

const figuresOf = async (bus: Pick<Bus, 'stats'>) => (await bus.stats()).subscriptions[0]
const shows = (bus: Pick<Bus, 'stats'>, expected: object) =>
  eventually(async () => expect(await figuresOf(bus)).toMatchObject(expected))
const written = (n: number, hoursAgo: number, key = 'k') => ({
  key,
  value: JSON.stringify({ n, key }),
  timestamp: String(Date.now() - hoursAgo * HOUR_MS),
})

/** Its new topics keep the writers' timestamps, so that a test can write old records. */
const backdating = () => transportFromUrl(`${url}?replicas=1&topicConfig.message.timestamp.type=`)
/** Sets a subscription up, and runs no consumer. */
async function unattended(t: TestContext, register: (bus: Bus) => unknown) {
  const { bus } = await busOf(t, { transport: backdating() })
  register(bus)
  const operator = await applicationOf(bus)?.connect()
  if (operator === undefined) throw new Error('not a bus')
  t.onTestFinished(() => operator.close())
  await operator.apply(ignore)
  return operator
}

suite('stats', { concurrent: true }, () => {
  test('what is finished behind a stuck key is no backlog, and the age is that of the stuck record', async (t) => {
    const Post = command('stuck', { schema, orderBy, partitions: 1 })
    const retry = { attempts: 2, delayMs: 600_000, maxDelayMs: 600_000 }
    const bus = await started(
      t,
      (bus) =>
        bus.handle(Post, { delivery, retry }, ({ key }) => {
          if (key === 'stuck') throw new Error('stuck')
        }),
      await backdating(),
    )
    const records = [written(0, 9, 'a'), written(1, 5, 'stuck'), written(2, 8, 'b'), written(3, 1, 'stuck')]
    await produce(topicOf(Post), records)
    await shows(bus, { backlog: 2, partitions: [2], delayed: 0, deadLetters: 0 })
    const figures = await figuresOf(bus)
    expect(Math.floor((figures?.oldestAgeMs ?? 0) / HOUR_MS)).toBe(5)
    expect(figures).not.toHaveProperty('inFlight')
  })

  test('what retention has removed is no backlog', async (t) => {
    const Pay = command('trimmed', { schema, partitions: 1 })
    const topic = topicOf(Pay)
    const operator = await unattended(t, (bus) => bus.handle(Pay, { delivery }, ignore))
    await produce(topic, [written(0, 9), written(1, 8), written(2, 3)])
    await withAdmin(async (admin) => {
      // kafkajs needs the metadata that this loads.
      await admin.fetchTopicOffsets(topic)
      await admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: '2' }] })
    })
    const figures = await figuresOf(operator)
    expect([figures?.backlog, Math.floor((figures?.oldestAgeMs ?? 0) / HOUR_MS)]).toEqual([1, 3])
  })

  test('a delay counts as backlog once it has served its tier and no worker has moved it on', async (t) => {
    const Pay = command('tiers', { schema, partitions: 1 })
    const operator = await unattended(t, (bus) => bus.handle(Pay, { delivery }, ignore))
    await produce(`${topicOf(Pay)}-wait`, [{ ...written(0, 5), partition: tierFor(4 * HOUR_MS) }])
    await Promise.all([1, 2].map((n) => operator.send(Pay, { n }, { delayMs: 4 * HOUR_MS })))
    const figures = await figuresOf(operator)
    expect(figures).toMatchObject({ backlog: 1, delayed: 2 })
    expect(Math.floor((figures?.oldestAgeMs ?? 0) / HOUR_MS)).toBe(2)
  })

  test('a letter that was written twice counts once, a tombstone removes it, and its redrive is backlog', async (t) => {
    const Paid = event('letters', { schema, orderBy, partitions: 1, maxBytes: 2 ** 24 })
    const register = (bus: Bus) => bus.subscribe(Paid, { delivery }, () => Promise.reject(new PermanentError('no')))
    const bus = await started(t, register)
    await Promise.all([0, 1, 2].map((n) => bus.publish(Paid, { n }, { id: `id-${n}` })))
    await shows(bus, { backlog: 0, oldestAgeMs: 0, deadLetters: 3 })
    await bus.stop()

    const operator = await unattended(t, register)
    const dead = `${groupOf(Paid)}-dead`
    await produce(dead, [written(3, 0, 'twice'), written(3, 0, 'twice'), { key: 'never-there', value: null }])
    expect(await figuresOf(operator)).toMatchObject({ deadLetters: 4 })
    await operator.deadLetters(Paid).purge({ refs: ['twice'] })
    await operator.deadLetters(Paid).redrive({ ids: ['id-0', 'id-2'] })
    expect(await figuresOf(operator)).toMatchObject({ deadLetters: 1, backlog: 2, partitions: [2] })
  })

  test('a transient backlog is absent while a consumer, which commits nothing, is at work', async (t) => {
    const Tick = event('ticks', { schema, partitions: 1, durability: 'transient' })
    const handled = deferred()
    const register = (bus: Bus) => bus.subscribe(Tick, { delivery: 'at-most-once' }, () => handled.resolve())
    const bus = await started(t, register)
    await bus.publish(Tick, { n: 0 })
    await handled.promise
    expect(await bus.stats()).toEqual({
      problems: [],
      subscriptions: [expect.not.objectContaining({ backlog: expect.anything() as unknown })],
    })
    await bus.stop()

    const operator = await unattended(t, register)
    await operator.publish(Tick, { n: 1 })
    await shows(operator, { backlog: 1 })
  })

  test("a broadcast's backlog is what this process has not finished", async (t) => {
    const News = event('news', { schema, partitions: 2 })
    const gate = deferred()
    const bus = await started(t, (bus) => bus.subscribe(News, { delivery, broadcast: true }, () => gate.promise))
    await Promise.all([0, 1, 2].map((n) => bus.publish(News, { n })))
    await shows(bus, { backlog: 3 })
    gate.resolve()
    await shows(bus, { backlog: 0, oldestAgeMs: 0 })
  })

  test("a command's group that Kafka has forgotten is still set up, and has all that is left to do", async (t) => {
    const Pay = command('forgotten', { schema, partitions: 1 })
    const operator = await unattended(t, (bus) => bus.handle(Pay, { delivery }, ignore))
    await operator.send(Pay, { n: 0 })
    await withAdmin((admin) => admin.deleteGroups([groupOf(Pay)]))
    expect(
      (await operator.diff()).resourceDiffs.filter(({ state, onFirstUse }) => state !== 'present' && !onFirstUse),
    ).toEqual([])
    expect(await figuresOf(operator)).toMatchObject({ backlog: 1 })
  })
})
