import { toHeaders, type Transport } from '@waybill/core/internal'

/** The CloudEvents attributes of a first send. */
const ATTRIBUTES = {
  specversion: 'Always 1.0.',
  id: "The message's identity.",
  type: "The contract's name, or which of a channel's types it is.",
  source: 'The service that sent it.',
  time: 'When it was sent, in RFC 3339.',
  partitionkey: 'The key, if the contract is ordered.',
  correlationid: "The chain that it belongs to. If absent, the message's own id.",
  causationid: 'The id of the message whose handler sent it.',
  expirytime: 'After this time no handler starts.',
  waybilldueat: 'Before this time no handler starts.',
}

type Attribute = keyof typeof ATTRIBUTES

const HEADERS = new Map([
  ['Kafka', headers('CloudEvents attributes.', prefixed('ce_'))],
  ['NATS', headers('CloudEvents attributes, percent-encoded.', prefixed('ce-'))],
  [
    'RabbitMQ',
    headers(
      'CloudEvents attributes. The id, type, source and correlation id are the basic properties message_id, type, ' +
        'app_id and correlation_id.',
      prefixed('ce-', ['specversion', 'id', 'type', 'source', 'correlationid']),
    ),
  ],
  [
    'SQS',
    headers('Message attributes.', [
      ['waybill', "A JSON object of the CloudEvents attributes, as `ce-id` and so on, and the sender's own headers."],
    ]),
  ],
])

/** The schema of a message's headers. `undefined` where the wire's form is not known. */
export function headersOf({ name }: Transport): object | undefined {
  return HEADERS.get(name)
}

/** What sets one message apart from the others on its broker. */
interface Marks {
  /** Its type, where its channel has several. */
  readonly type?: string
  readonly typeHeader?: string | undefined
  /** Whether it is a request. */
  readonly replyTo?: boolean
}

/** The brokers on which each attribute is a header of its own. */
const DIALECTS = new Map<string, Parameters<typeof toHeaders>[1]>([
  ['Kafka', { prefix: 'ce_', percentEncoded: false }],
  ['NATS', { prefix: 'ce-', percentEncoded: true }],
  ['RabbitMQ', { prefix: 'ce-', percentEncoded: false }],
])

/** The schemas of the headers that one message has beyond `headersOf`, by name, and its bindings. */
export function extraHeadersOf(
  { name }: Transport,
  { type, typeHeader, replyTo }: Marks,
): { headers: Record<string, object>; bindings?: object } {
  const dialect = DIALECTS.get(name)
  if (dialect === undefined) return { headers: {} }
  if (type === undefined) {
    const schema = { type: 'string', description: 'The process that waits for the reply, and which of its calls.' }
    return { headers: replyTo ? { [`${dialect.prefix}waybillreplyto`]: schema } : {} }
  }
  const attribute = `${dialect.prefix}type`
  const message = { id: '', type, source: '', sentAt: 0, headers: {}, body: new Uint8Array() }
  const schema = { type: 'string', const: toHeaders(message, dialect)[attribute] }
  const own = typeHeader === undefined ? {} : { [typeHeader]: schema }
  if (name === 'RabbitMQ') return { headers: own, bindings: { amqp: { messageType: type } } }
  return { headers: { [attribute]: schema, ...own } }
}

/** None is required, since a plain JSON message from another producer is handled too. */
function headers(description: string, fields: [string, string][]): object {
  const properties = Object.fromEntries(fields.map(([name, text]) => [name, { type: 'string', description: text }]))
  return { type: 'object', description, properties }
}

function prefixed(prefix: string, elsewhere: Attribute[] = []): [string, string][] {
  return Object.entries(ATTRIBUTES)
    .filter(([name]) => !elsewhere.includes(name as Attribute))
    .map(([name, text]) => [prefix + name, text])
}
