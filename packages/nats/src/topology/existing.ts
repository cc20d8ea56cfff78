import {
  existingOn,
  parseOptions,
  WaybillError,
  type Channel,
  type ExistingResource,
  type Subscription,
} from 'waybill/transport'
import { z } from 'zod'
import { existingConsumer, existingStream, existingSubject, groupSetting, TRANSPORT_NAME } from './names.js'

/** The existing stream and durable consumers that Waybill reads from, or queue groups if the contract is transient. */
export interface NatsSubjectOptions {
  /**
   * The stream to read, for a mirror, one with sources, or one that stores its messages under other subjects. Sends
   * still go to the subject. Default: the stream that captures the subject.
   */
  stream?: string
  /** For a command: what its handlers read from. Default: one of Waybill's own. */
  consumer?: string
  /** For an event: what each group reads from, by the group's name. Default: every group has one of Waybill's own. */
  consumers?: Readonly<Record<string, string>>
}

/** The server drops a client whose protocol line passes 4,096 bytes. */
const MAX_SUBJECT_BYTES = 1024

const subjectSchema = z
  .string()
  .regex(
    /^(([^\s\p{C}.*>]+|\*)\.)*([^\s\p{C}.*>]+|[*>])$/u,
    'must be words joined by dots, without white space, where "*" or a last ">" may stand for a word',
  )
  .refine((subject) => Buffer.byteLength(subject) <= MAX_SUBJECT_BYTES, `must be at most ${MAX_SUBJECT_BYTES} bytes`)
  .refine((subject) => !/^(\$|_INBOX\.)/.test(subject), "must not reach the server's own subjects")

const consumerSchema = z
  .string()
  .max(255)
  .regex(/^[^\s\p{C}*>]+$/u, 'must be a name without white space, "*" or ">"')

const schema = z
  .object({
    subject: subjectSchema,
    options: z.strictObject({
      stream: consumerSchema.regex(/^[^./\\]+$/, 'must be a name without ".", "/" or "\\"').optional(),
      consumer: consumerSchema.optional(),
      consumers: z.record(z.string(), consumerSchema).default({}),
    }),
  })
  .refine(
    ({ subject, options }) => !/^[*>]/.test(subject) || options.stream !== undefined,
    "a subject that starts with a wildcard needs `stream`, since it also matches the server's own subjects",
  )

/**
 * Names a subject for a contract's `existing`. A durable contract needs a stream that captures it, and a transient one
 * uses it through Core NATS. A subject with wildcards can be read, and not sent to.
 */
export function natsSubject(subject: string, options: NatsSubjectOptions = {}): ExistingResource {
  const { stream, consumer, consumers } = parseOptions(
    schema,
    { subject, options },
    'arguments of natsSubject()',
  ).options
  const settings = Object.fromEntries(Object.entries(consumers).map(([group, name]) => [groupSetting(group), name]))
  if (consumer !== undefined) settings.consumer = consumer
  if (stream !== undefined) settings.stream = stream
  return { transport: TRANSPORT_NAME, kind: 'subject', name: subject, settings }
}

/** Throws if the contract asks for something that its existing subject cannot give. */
export function checkExisting(channel: Channel): void {
  const existing = existingOn(channel, TRANSPORT_NAME)
  const problem = existing && problemOf(channel, existing.settings ?? {})
  if (problem === undefined) return
  throw new WaybillError('UNSUPPORTED', `"${channel.contract}" cannot use an existing NATS subject: ${problem}.`)
}

function problemOf(
  { kind, ordered, transient }: Channel,
  { stream, ...settings }: Record<string, string>,
): string | undefined {
  if (transient && stream !== undefined) return 'a transient contract reads no stream. Remove `stream`'
  if (ordered) return 'orderBy needs a subject for each partition. Remove orderBy or existing'
  if (Object.keys(settings).some((setting) => (setting === 'consumer') !== (kind === 'command'))) {
    return 'natsSubject() takes `consumer` for a command, and `consumers` for an event'
  }
  const mismatch = transient ? undefined : Object.values(settings).find((name) => /[./\\]/.test(name))
  if (mismatch !== undefined) return `no JetStream consumer can have the name ${mismatch}`
  const names = Object.values(settings)
  return new Set(names).size < names.length ? 'two groups with one consumer would each miss events' : undefined
}

/** Two contracts that shared an existing consumer or queue group would each get some of the other's messages. */
export function existingSource(subscription: Subscription): string | undefined {
  const { channel } = subscription
  const [consumer, stream] = [existingConsumer(subscription), existingStream(channel)]
  const owner = stream === undefined ? `subject ${String(existingSubject(channel))}` : `stream ${stream}`
  return consumer && `the consumer ${consumer} of the ${owner}`
}
