import { randomUUID } from 'node:crypto'
import type { BrokerUrl, Probe } from 'waybill/transport'
import { createAgents } from '../client/agents.js'
import { settingsFromUrl } from '../options.js'
import { siblingArn } from '../topology/names.js'
import { targetOf } from '../topology/queues.js'
import { foreignResource, withClients } from './foreign.js'
import { readBack } from './read-back.js'

const NATIVE = [
  'commands',
  'events',
  'stored',
  'acknowledgement',
  'order',
  'key-isolation',
  'restart',
  'failover',
  'dedup',
]

const NOTES = {
  events: 'SNS, and a queue per group',
  order: 'FIFO groups',
  retries: 'Delayed copies',
  leases: 'Extends visibility, up to 12 h',
  delay: 'Message timers, and a wait queue for more than 15 min',
  replay: 'A queue keeps nothing that was handled',
  caps: 'A queue has no size limit',
  transient: 'Stored as usual, with no dead-letter queue',
  broadcast: 'A queue per process, deleted by the others after a crash',
  existing: 'A queue, a topic, or a queue on a topic',
  restart: 'Not killed in a container, where the emulator is only cut off from the network',
  'clock-skew': "Delays, retries and expiry shift by as much as the clocks differ. AWS also checks a signature's time",
  batches: 'The emulator gives one message of a key at a time, and AWS up to ten',
  gaps: 'SQS deletes expired messages without notice',
}

export function createProbe(url: BrokerUrl): Probe {
  const { region, endpoint, credentials, tls, maxMessageBytes, requestTimeoutMs } = settingsFromUrl(url)
  const agents = createAgents(tls, new AbortController().signal)
  const requestHandler = { ...(tls && agents), requestTimeout: requestTimeoutMs, throwOnRequestTimeout: true }
  const config = { region, endpoint, credentials, requestHandler, maxAttempts: 1 }
  return {
    native: NATIVE,
    notes: NOTES,
    clientPackage: '@aws-sdk/client-sqs',
    // One address for both SQS and SNS is never AWS's own.
    emulator: endpoint !== undefined,
    textOnly: true,
    maxRawBytes: maxMessageBytes,
    existing: (kind, name) => foreignResource(config, kind, name),
    readBack: (resource) => withClients(config, (sqs) => readBack(sqs, resource)),
    sendRaw: (channel, body) =>
      withClients(config, async (sqs, sns) => {
        const name = targetOf(channel)
        const text = Buffer.from(body).toString()
        const fifo = channel.ordered ? { MessageGroupId: 'foreign', MessageDeduplicationId: randomUUID() } : {}
        if (channel.kind === 'command') {
          const { QueueUrl } = await sqs.getQueueUrl({ QueueName: name })
          await sqs.sendMessage({ QueueUrl, MessageBody: text, ...fifo })
        } else {
          const { Topics } = await sns.listTopics()
          const TopicArn = siblingArn(Topics?.[0]?.TopicArn ?? '', 'sns', name)
          await sns.publish({ TopicArn, Message: text, ...fifo })
        }
      }),
  }
}
