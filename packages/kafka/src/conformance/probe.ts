import type { BrokerUrl, Probe } from 'waybill/transport'
import { settingsFromUrl } from '../options.js'
import { topicOf } from '../topology/names.js'
import { clientFor, foreignTopic, send, using } from './foreign.js'
import { readBack } from './read-back.js'

const NATIVE = [
  'commands',
  'events',
  'stored',
  'acknowledgement',
  'order',
  'leases',
  'restart',
  'failover',
  'power-cut-safest',
  'power-cut-cluster',
  'partition',
  'full-disk',
  'replay',
  'caps',
  'existing',
]

const NOTES = {
  stored: 'acks=all: on two brokers, or synced to the disk of one',
  'power-cut': 'Only on topics that Waybill creates, with flush.messages=1',
  'power-cut-safest': 'log.flush.interval.messages=1',
  'full-disk': 'With a restart once there is space',
  'clock-skew': 'Delays, retries and expiry shift by as much as the clocks differ',
  order: 'Keyed partitions',
  'key-isolation': 'Until 10,000 of that key wait',
  retries: 'Delay topics',
  'dead-letters': 'A compacted topic',
  leases: "The group's session",
  delay: 'Delay topics',
  replay: "The group's offsets",
  caps: '`maxBytes` on events, in whole segments',
  transient: 'acks=1, and no commits',
  broadcast: 'A reader with no group',
  existing: 'A topic, and its consumer group',
}

export function createProbe(url: BrokerUrl): Probe {
  const settings = settingsFromUrl(url)
  return {
    native: NATIVE,
    notes: NOTES,
    clientPackage: 'kafkajs',
    textOnly: false,
    // A broker applies retention every five minutes by default.
    trimsLater: true,
    // A batch of one bare record takes 72 bytes more than its value, and 74 once the two lengths need another byte.
    maxRawBytes: settings.maxMessageBytes - (settings.maxMessageBytes > 2 ** 20 ? 74 : 72),
    sendRaw: async (channel, body) => send(await clientFor(settings), topicOf(channel), body),
    existing: async (kind, name) => foreignTopic(await clientFor(settings), kind, name),
    readBack: async (resource) => readBack(await clientFor(settings), resource),
    expire: async (channel) =>
      using((await clientFor(settings)).admin(), async (admin) => {
        const topic = topicOf(channel)
        await admin.deleteTopicRecords({ topic, partitions: await admin.fetchTopicOffsets(topic) })
      }),
  }
}
