import { extraHeadersOf } from '@waybill/connect/asyncapi'
import type { Contract } from '@waybill/core'
import { isMessageType, isQuery, REPLY_TYPES, type Transport } from '@waybill/core/internal'
import { jsonSchemaOf } from '@waybill/operator'
import { embed, type Schemas } from './embed.js'

/** One message of an AsyncAPI channel, before it has a key. */
export interface MessageDraft {
  /** Follows the channel's key. Empty where the channel has one message. */
  readonly suffix: string
  /** The type that it names on the wire. */
  readonly name: string
  /** The schemas of the headers that set it apart, by name. */
  readonly headers: Readonly<Record<string, object>>
  /** Its other fields in the document. */
  readonly fields: object
  readonly schemasAt: (key: string) => Schemas
}

type Warn = (problem: string) => void

const REMOTE_ERROR = {
  type: 'object',
  properties: { name: { type: 'string' }, message: { type: 'string' }, code: { type: 'string' } },
  required: ['name', 'message'],
}

/** The JSON Schema of a payload under `key`, and those to which it refers. */
function payloadSchemas(schema: Contract['schema'], key: string, warn: Warn): Schemas {
  return jsonSchemaOf(schema, warn, (root) => embed(root, key, warn))
}

/** Tells a channel's types apart in keys. With no further dot, it never gives the key of another message's definition. */
export function suffixOf(contract: Contract): string {
  if (!isMessageType(contract)) return ''
  return `.${contract.name.slice(contract.channel.name.length + 1).replaceAll(/[^\w-]+/g, '-')}`
}

/** The message of a command, an event, a query or one type of a channel. */
export function messageOf(contract: Contract, broker: Transport, warn: Warn): MessageDraft {
  const schemasAt = (key: string): Schemas => payloadSchemas(contract.schema, key, warn)
  const contentType = contract.codec?.contentType
  if (!isMessageType(contract)) {
    const { headers } = extraHeadersOf(broker, { replyTo: isQuery(contract) })
    return { suffix: '', name: contract.name, headers, fields: { contentType }, schemasAt }
  }
  const { name, type, channel, expiresInMs } = contract
  const { headers, bindings } = extraHeadersOf(broker, { type, typeHeader: channel.typeHeader })
  return {
    suffix: suffixOf(contract),
    name: type,
    headers,
    fields: {
      title: name,
      contentType,
      bindings,
      'x-waybill': expiresInMs === undefined ? undefined : { expiresInMs },
    },
    schemasAt,
  }
}

/** A query's two answers: the reply, and the responder's error. */
export function repliesOf(reply: Contract['schema'], broker: Transport, warn: Warn): MessageDraft[] {
  const draft = (suffix: string, type: string, summary: string, schemasAt: MessageDraft['schemasAt']): MessageDraft => {
    const { headers, bindings } = extraHeadersOf(broker, { type })
    return { suffix, name: type, headers, fields: { summary, bindings }, schemasAt }
  }
  const warnOfReply: Warn = (problem) => warn(`In its reply: ${problem}`)
  return [
    draft('.reply', REPLY_TYPES.reply, 'What the responder returned.', (key) =>
      payloadSchemas(reply, key, warnOfReply),
    ),
    draft('.error', REPLY_TYPES.error, 'Why the responder gave no reply.', (key) => ({ [key]: REMOTE_ERROR })),
  ]
}
