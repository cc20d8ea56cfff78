import { randomUUID } from 'node:crypto'
import { ListTopicsCommand, PublishCommand, SNSClient } from '@aws-sdk/client-sns'
import { GetQueueUrlCommand, SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs'
import type { BrokerUrl, Probe } from '@waybill/core/transport'
import { liveName, siblingArn } from './names.js'
import { settingsFromUrl } from './options.js'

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
  gaps: 'SQS deletes expired messages without notice',
}

export function createProbe(url: BrokerUrl): Probe {
  const { region, endpoint, credentials, maxMessageBytes, requestTimeoutMs } = settingsFromUrl(url)
  const requestHandler = { requestTimeout: requestTimeoutMs, throwOnRequestTimeout: true }
  const config = { region, endpoint, credentials, requestHandler, maxAttempts: 1 }
  return {
    native: NATIVE,
    notes: NOTES,
    clientPackage: '@aws-sdk/client-sqs',
    // One address for both SQS and SNS is never AWS's own.
    emulator: endpoint !== undefined,
    textOnly: true,
    maxRawBytes: maxMessageBytes,
    async sendRaw({ kind, name: stem, ordered }, body) {
      const name = liveName(stem, ordered)
      const text = Buffer.from(body).toString()
      const fifo = ordered ? { MessageGroupId: 'foreign', MessageDeduplicationId: randomUUID() } : {}
      const [sqs, sns] = [new SQSClient({ ...config, useQueueUrlAsEndpoint: false }), new SNSClient(config)]
      try {
        if (kind === 'command') {
          const { QueueUrl } = await sqs.send(new GetQueueUrlCommand({ QueueName: name }))
          await sqs.send(new SendMessageCommand({ QueueUrl, MessageBody: text, ...fifo }))
        } else {
          const { Topics } = await sns.send(new ListTopicsCommand())
          const TopicArn = siblingArn(Topics?.[0]?.TopicArn ?? '', 'sns', name)
          await sns.send(new PublishCommand({ TopicArn, Message: text, ...fifo }))
        }
      } finally {
        sqs.destroy()
        sns.destroy()
      }
    },
  }
}
