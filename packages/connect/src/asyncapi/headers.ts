import type { Transport } from '@waybill/core/internal'

/** The CloudEvents attributes of a first send. */
const ATTRIBUTES = {
  specversion: 'Always 1.0.',
  id: "The message's identity.",
  type: "The contract's name.",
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
