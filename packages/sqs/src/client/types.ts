import type { Message as SqsMessage, MessageSystemAttributeName, QueueAttributeName } from '@aws-sdk/client-sqs'

export type { MessageSystemAttributeName, QueueAttributeName, SqsMessage }

export type QueueAttributes = Partial<Record<QueueAttributeName, string>>

/** A message as a receive returns it. The SDK's type leaves optional what SQS always sends. */
export type RawMessage = SqsMessage & { readonly MessageId: string; readonly ReceiptHandle: string }
