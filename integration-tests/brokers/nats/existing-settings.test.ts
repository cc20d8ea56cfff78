/** The settings that streams and consumers of other teams commonly have. */
import { ignore } from '@waybill/core/internal'
import { AckPolicy, DiscardPolicy, RetentionPolicy, StorageType, type StreamConfig } from 'nats'
import { describe, expect, test } from 'vitest'
import { command, event, type ExistingResource } from 'waybill'
import { natsSubject } from 'waybill/nats'
import { z } from 'zod'
import { need } from '../../support/servers.js'
import { busesOf, eventually, useRig } from './rig.js'

const url = (await need('nats'))?.nats ?? ''
const schema = z.object({ n: z.int() })
const delivery = 'at-least-once'

describe.runIf(url)('an existing stream', () => {
  const rig = useRig(url)
  const subject = (word = 'pay') => `${rig.namespace}.${word}`
  const addStream = (config: Partial<StreamConfig> = {}) =>
    rig.manager.streams.add({ name: rig.namespace, subjects: [subject('>')], ...config })
  const publish = (n: number, to = subject()) => rig.bare.jetstream().publish(to, JSON.stringify({ n }))
  async function subscribe(existing: ExistingResource) {
    const [Paid, seen] = [event('paid', { schema, existing }), [] as number[]]
    const bus = await rig.started((it) => it.subscribe(Paid, { delivery }, ({ n }) => void seen.push(n)))
    return { seen, send: (n: number) => bus.publish(Paid, { n }) }
  }

  test.each<Partial<StreamConfig>>([
    { max_bytes: 1 << 20, max_msgs: 1000, discard: DiscardPolicy.Old },
    { max_msgs_per_subject: 5, allow_rollup_hdrs: true },
    { deny_delete: true, deny_purge: true, max_msg_size: 4096 },
    { retention: RetentionPolicy.Interest },
  ])('with %j carries an event both ways', async (config) => {
    await addStream(config)
    const { seen, send } = await subscribe(natsSubject(subject()))
    await publish(1)
    await send(2)
    await eventually(() => expect(seen).toEqual([1, 2]))
  })

  test('that drops old events says so once', async (t) => {
    await addStream({ max_msgs_per_subject: 1 })
    const { start, warnings } = busesOf(t)
    const bus = await start(url)
    for (const name of ['a', 'b'])
      await bus.publish(event(name, { schema, existing: natsSubject(subject()) }), { n: 1 })
    expect(warnings).toEqual([expect.stringContaining('a group that is behind can miss events')])
  })

  test('with a limit carries commands only if it refuses new ones there', async () => {
    const limits = { retention: RetentionPolicy.Workqueue, max_msgs_per_subject: 5, discard: DiscardPolicy.New }
    await addStream(limits)
    const Pay = command('pay', { schema, existing: natsSubject(subject()) })
    const seen: number[] = []
    const start = () => rig.started((it) => it.handle(Pay, { delivery }, ({ n }) => void seen.push(n)))
    await expect(start()).rejects.toThrow('set discard: new and discard_new_per_subject')
    await rig.manager.streams.update(rig.namespace, { discard_new_per_subject: true })
    await (await start()).send(Pay, { n: 1 })
    await eventually(() => expect(seen).toEqual([1]))
  })

  test('in memory is refused to a durable contract, and stores what a transient one sends', async () => {
    await addStream({ storage: StorageType.Memory })
    const existing = natsSubject(subject())
    await expect(subscribe(existing)).rejects.toThrow("durability: 'transient'")
    await (await rig.started()).publish(event('paid', { schema, existing, durability: 'transient' }), { n: 1 })
    await eventually(async () => expect((await rig.manager.streams.info(rig.namespace)).state.messages).toBe(1))
  })

  test.each(['mirror', 'sources'])('is read through its %s, while sends go to the origin', async (way) => {
    await addStream()
    const [origin, stream] = [{ name: rig.namespace }, `${rig.namespace}_COPY`]
    await rig.manager.streams.add({ name: stream, ...(way === 'mirror' ? { mirror: origin } : { sources: [origin] }) })
    const { seen, send } = await subscribe(natsSubject(subject(), { stream }))
    await publish(0, subject('other'))
    await publish(1)
    await send(2)
    await eventually(() => expect(seen).toEqual([1, 2]))
    expect((await rig.manager.streams.info(rig.namespace)).state.consumer_count).toBe(0)
  })

  test('that renames a subject is sent to under the old name, and read only under the new', async () => {
    await addStream({ subject_transform: { src: subject('in.*'), dest: 'stored.{{wildcard(1)}}' } })
    const [sent, stored] = [natsSubject(subject('in.pay')), natsSubject('stored.pay', { stream: rig.namespace })]
    await expect(subscribe(sent)).rejects.toThrow(`as it is stored, and { stream: '${rig.namespace}' }`)
    const { seen } = await subscribe(stored)
    await (await rig.started()).publish(event('sent', { schema, existing: sent }), { n: 1 })
    await eventually(() => expect(seen).toEqual([1]))
  })

  test('that never holds the subject is refused', async () => {
    await addStream()
    await expect(subscribe(natsSubject('elsewhere', { stream: rig.namespace }))).rejects.toThrow(
      'never holds elsewhere',
    )
  })

  test.each([
    ['no filter', []],
    ['two filters', ['eu', 'us']],
  ])('lends a consumer with %s to a subject that covers what it reads', async (_, words) => {
    await addStream({ subjects: ['eu', 'us'].map(subject) })
    const filters = words.length > 0 && { filter_subjects: words.map(subject) }
    await rig.manager.consumers.add(rig.namespace, { durable_name: 'old', ack_policy: AckPolicy.Explicit, ...filters })
    const [stream, consumers] = [rig.namespace, { test: 'old' }]
    const narrow = event('paid', { schema, existing: natsSubject(subject('eu'), { consumers }) })
    await expect(rig.started((it) => it.subscribe(narrow, { delivery }, ignore))).rejects.toThrow('filter_subject')
    await publish(1, subject('eu'))
    await publish(2, subject('us'))
    const { seen } = await subscribe(natsSubject('>', { stream, consumers }))
    await eventually(() => expect(seen).toEqual([1, 2]))
  })
})
