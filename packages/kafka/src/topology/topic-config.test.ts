import { command, event } from '@waybill/core'
import { channelOf, subscriptionOf } from '@waybill/core/internal'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { parseSettings, type KafkaOptions } from '../options.js'
import { planChannel, planSubscription } from './plan.js'
import type { TopicResource } from './resources.js'
import { warningsOf } from './topic-checks.js'

const schema = z.object({})
const Pay = command('pay', { schema })
const Capped = event('capped', { schema, maxBytes: 2 ** 30 })

const settingsWith = (options: Partial<KafkaOptions>) => parseSettings({ hosts: ['a'], ...options })
const topicWith = (options: Partial<KafkaOptions>) =>
  planChannel(channelOf(Pay, undefined), settingsWith(options))[1] as TopicResource

test.each([
  [1, '1', '1'],
  [2, '1', '1'],
  [3, '2', undefined],
  [4, '3', undefined],
  [5, '3', undefined],
])('%i replicas get a minimum of %s, and flush.messages=%s', (replicas, minimum, flush) => {
  const config = topicWith({ replicas }).settings?.config as Record<string, string>
  expect([config['min.insync.replicas'], config['flush.messages']]).toEqual([minimum, flush])
})

test('a minimum of one from topicConfig brings the sync with it', () => {
  const { settings } = topicWith({ topicConfig: { 'min.insync.replicas': 1 } })
  expect(settings?.config).toMatchObject({ 'min.insync.replicas': '1', 'flush.messages': '1' })
})

test("topicConfig's retention leaves dead letters alone, whose tombstones are kept for a day", () => {
  const settings = settingsWith({ topicConfig: { 'retention.ms': 1e10 } })
  const dead = planSubscription(subscriptionOf(Pay, undefined, 'test'), settings).at(-1)
  expect(dead?.settings?.config).toMatchObject({ 'retention.ms': '-1', 'delete.retention.ms': '86400000' })
})

test.each([
  ['cleanup.policy', 'compact'],
  ['cleanup.policy', null],
  ['retention.bytes', 1000],
  ['retention.ms', '1h'],
  ['unclean.leader.election.enable', true],
  ['flush.messages', 1000],
  ['write.caching', true],
  ['message.timestamp.type', 'CreateTime'],
  ['min.insync.replicas', 4],
  ['min.insync.replicas', 0],
  ['delete.retention.ms', 1000],
  ['delete.retention.ms', 86_400_001],
  ['no name', 1],
])('topicConfig with %s=%s is refused at once', (name, value) => {
  const create = () => settingsWith({ topicConfig: { [name]: value } })
  expect(create).toThrow(expect.objectContaining({ code: 'INVALID_OPTIONS' }))
  expect(create).toThrow(name)
})

test.each([
  ['retention.ms', 1000],
  ['retention.bytes', null],
  ['max.message.bytes', 1000],
  ['segment.bytes', 1000],
])('topicConfig with %s=%s is refused for a contract that needs more', (name, value) => {
  const plan = () => planChannel(channelOf(Capped, undefined), settingsWith({ topicConfig: { [name]: value } }))
  expect(plan).toThrow(expect.objectContaining({ code: 'UNSUPPORTED' }))
  expect(plan).toThrow(name)
})

test.each<[number, Record<string, string>, Partial<KafkaOptions>, string[]]>([
  [3, { 'min.insync.replicas': '2' }, {}, []],
  [3, { 'min.insync.replicas': '1' }, {}, ['--add-config min.insync.replicas=2']],
  [3, { 'min.insync.replicas': '3' }, {}, ['needs all of its 3 replicas']],
  [3, { 'unclean.leader.election.enable': 'true' }, {}, ['unclean']],
  [2, { 'min.insync.replicas': '2' }, {}, ['has 2 replicas, not 3', 'min.insync.replicas=1,flush.messages=1']],
  [2, { 'min.insync.replicas': '2' }, { replicas: 2, topicConfig: { 'min.insync.replicas': 2 } }, []],
  [2, { 'min.insync.replicas': '1' }, { replicas: 2 }, ['--add-config flush.messages=1']],
  [1, { 'flush.messages': '1' }, { replicas: 1 }, []],
  [1, { 'write.caching': 'false' }, { replicas: 1 }, []],
  [1, { 'write.caching': 'true' }, { replicas: 1 }, ['write.caching=false']],
])('on three brokers, %i replicas with %j and the options %j warn of %j', (replicas, given, options, expected) => {
  const shown = { 'cleanup.policy': 'delete', 'max.message.bytes': '1', 'retention.ms': '-1', 'retention.bytes': '-1' }
  const config = new Map(Object.entries({ ...shown, ...given }))
  const found = { name: 'pay', partitions: 6, replicas, brokers: 3, config }
  expect(warningsOf(topicWith(options), found, settingsWith(options))).toEqual(
    expected.map((text): unknown => expect.stringContaining(text)),
  )
})
