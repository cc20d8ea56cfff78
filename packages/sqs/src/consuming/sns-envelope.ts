import { z } from 'zod'
import type { RawMessage } from '../client/types.js'

const envelope = z.object({
  Type: z.literal('Notification'),
  MessageId: z.string().min(1),
  TopicArn: z.string().startsWith('arn:'),
  Message: z.string(),
  MessageAttributes: z
    .record(z.string(), z.object({ Type: z.string().default('String'), Value: z.string() }))
    .default({}),
})

/**
 * A message as its publisher sent it, if SNS has wrapped it for a subscription without raw delivery. It takes SNS's id,
 * which stays the same should SNS deliver twice. Any other message is returned as it is.
 */
export function unwrapSnsEnvelope(raw: RawMessage): RawMessage {
  if (raw.Body?.includes('"TopicArn"') !== true) return raw
  try {
    const { MessageId, Message: Body, MessageAttributes: inner } = envelope.parse(JSON.parse(raw.Body))
    const entries = Object.entries(inner).map(
      ([name, { Type: DataType, Value }]) =>
        [
          name,
          DataType.startsWith('Binary')
            ? { DataType, BinaryValue: Buffer.from(Value, 'base64') }
            : { DataType, StringValue: Value },
        ] as const,
    )
    return { ...raw, MessageId, Body, MessageAttributes: { ...raw.MessageAttributes, ...Object.fromEntries(entries) } }
  } catch {
    return raw
  }
}
