/** The settings that topics of other teams commonly have. */
import { ignore } from '@waybill/core/internal'
import { expect, test } from 'vitest'
import { command, event } from 'waybill'
import { kafkaTopic } from 'waybill/kafka'
import { eventually } from '../../support/wait.js'
import { busOf, foreignTopic, fresh, kafkajsClient, produce, range, raw, schema, sees, started, suite } from './rig.js'

const delivery = 'at-least-once'
const orderBy = ({ key }: { key: string }): string => key

suite('an existing topic', { concurrent: true }, () => {
  test.for([
    ['event', { 'cleanup.policy': 'compact', 'retention.ms': '1000' }],
    ['event', { 'cleanup.policy': 'compact,delete', 'retention.bytes': '5000000' }],
    ['command', { 'cleanup.policy': 'compact', 'min.compaction.lag.ms': '604800000' }],
    ['command', { 'retention.ms': '-1', 'min.insync.replicas': '2', 'max.message.bytes': '20000000' }],
  ] as const)('carries an ordered %s both ways with %j', async ([kind, config], t) => {
    const topic = await foreignTopic(1, config)
    const options = { schema, orderBy, existing: kafkaTopic(topic) }
    const [Paid, Pay] = [event(fresh(), options), command(fresh(), options)]
    const seen: number[] = []
    const handler = ({ n }: { n: number }) => void seen.push(n)
    const bus = await started(t, (it) =>
      kind === 'event' ? it.subscribe(Paid, { delivery }, handler) : it.handle(Pay, { delivery }, handler),
    )
    await produce(topic, [{ ...raw(1), key: 'k' }])
    await (kind === 'event' ? bus.publish(Paid, { n: 2 }) : bus.send(Pay, { n: 2 }))
    await eventually(() => expect(seen).toEqual([1, 2]))
  })

  test('with a small max.message.bytes takes every message that fits, and refuses only one that does not', async (t) => {
    const Pay = command(fresh(), {
      schema,
      existing: kafkaTopic(await foreignTopic(1, { 'max.message.bytes': '4096' })),
    })
    const seen: number[] = []
    const bus = await started(t, (it) => it.handle(Pay, { delivery }, ({ n }) => void seen.push(n)))
    const sends = range(21).map((n) => bus.send(Pay, { n, pad: 'x'.repeat(n === 20 ? 5000 : 1000) }))
    await expect(sends.pop()).rejects.toMatchObject({ code: 'SEND_REFUSED' })
    await Promise.all(sends)
    await sees(seen, range(20))
  })

  test('with a short retention names the retentionMs with which it works', async (t) => {
    const existing = kafkaTopic(await foreignTopic(1, { 'retention.ms': '3600000' }))
    const bus = await started(t)
    await expect(bus.send(command(fresh(), { schema, existing }), { n: 1 })).rejects.toThrow('`retentionMs: 3600000`')
    const Pay = command(fresh(), { schema, existing, retentionMs: 3_600_000 })
    await expect(bus.send(Pay, { n: 1 })).resolves.toMatchObject({ stored: true })
  })

  test('that is compacted says so, and refuses a send without a key with the way out', async (t) => {
    const Paid = event(fresh(), {
      schema,
      existing: kafkaTopic(await foreignTopic(1, { 'cleanup.policy': 'compact' })),
    })
    const { bus, warnings } = await busOf(t, {})
    await bus.start()
    const refusal = { code: 'SEND_REFUSED', message: expect.stringContaining('orderBy') as string }
    await expect(bus.publish(Paid, { n: 1 })).rejects.toMatchObject(refusal)
    expect(warnings.filter((each) => each.includes('only the latest event of each key'))).toHaveLength(1)
  })

  test.for([
    ['rewritten', ['kept', 'replaced']],
    ['removed', ['replaced']],
  ] as const)('repeats nothing and reports no gap when compaction has %s the last batch read', async ([, keys], t) => {
    const compaction = { 'cleanup.policy': 'compact', 'segment.ms': '1', 'min.cleanable.dirty.ratio': '0' }
    const topic = await foreignTopic(1, compaction)
    const Paid = event(fresh(), { schema, existing: kafkaTopic(topic) })
    const seen: number[] = []
    const start = async () => {
      const observed = await busOf(t, {})
      observed.bus.subscribe(Paid, { delivery }, ({ n }) => void seen.push(n))
      await observed.bus.start()
      return observed
    }
    const records = (from: number, keys: readonly string[]) => keys.map((key, n) => ({ ...raw(from + n), key }))
    const first = await start()
    await produce(topic, records(0, ['early']))
    await produce(topic, records(1, keys))
    const read = keys.length + 1
    await sees(seen, range(read))
    await first.bus.stop()

    // Kafka does not compact its newest segment.
    await produce(topic, records(read, ['replaced']))
    await produce(topic, records(read + 1, ['last']))
    await eventually(async () => expect(await offsetsIn(topic, read + 1)).not.toContain(read - 1))
    const second = await start()
    await eventually(() => expect(seen).toContain(read + 1))
    expect({ seen, gaps: second.gaps }).toEqual({ seen: range(read + 2), gaps: [] })
  })
})

/** The offsets that partition 0 still has, up to `last`. */
async function offsetsIn(topic: string, last: number): Promise<number[]> {
  const offsets: number[] = []
  const consumer = kafkajsClient.consumer({ groupId: `${topic}.reader`, maxWaitTimeInMs: 500 })
  await consumer.connect()
  try {
    await consumer.subscribe({ topic, fromBeginning: true })
    const eachMessage = ({ message }: { message: { offset: string } }) =>
      Promise.resolve(void offsets.push(Number(message.offset)))
    await consumer.run({ autoCommit: false, eachMessage })
    await eventually(() => expect(offsets).toContain(last))
  } finally {
    await consumer.disconnect().catch(ignore)
  }
  return offsets
}
