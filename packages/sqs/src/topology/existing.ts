import {
  existingOn,
  parseOptions,
  WaybillError,
  type Channel,
  type ExistingResource,
  type Subscription,
} from 'waybill/transport'
import { z } from 'zod'
import { addressOf } from './addresses.js'
import { isFifo, TRANSPORT_NAME } from './names.js'

/** Options of `sqsQueue`. */
export interface SqsQueueOptions {
  /**
   * Up to nine string attributes to put on each message, for the filter policies and consumers that read them. A header
   * of the same name takes the place of the value. Default: none, since headers travel inside one attribute.
   */
  attributes?: Readonly<Record<string, string>>
}

/** Options of `snsTopic`. */
export interface SnsTopicOptions extends SqsQueueOptions {
  /** An SNS filter policy on attributes, for the subscriptions that Waybill creates. Default: they get everything. */
  filterPolicy?: Readonly<Record<string, unknown>>
  /**
   * By group, the name, URL or ARN of a queue that is already subscribed to the topic. That group reads it, backlog included.
   * Default: each group gets a queue and a subscription of its own.
   */
  queues?: Readonly<Record<string, string>>
}

function addressIn(service: 'sqs' | 'sns', forms: string, maxLength: number): z.ZodString {
  const isValid = (given: string): boolean => {
    const address = addressOf(given)
    const { name } = address
    return (address.service ?? service) === service && name.length <= maxLength && /^[\w-]+(\.fifo)?$/.test(name)
  }
  const error = `expected ${forms}, or a name of up to ${maxLength} letters, digits, - and _, and maybe .fifo`
  return z.string().trim().max(1024, { abort: true }).refine(isValid, error)
}

/** SQS allows ten attributes, and `waybill` is the tenth. */
const MAX_ATTRIBUTES = 9

const queueName = addressIn('sqs', "a queue's URL or ARN", 80)
const topicName = addressIn('sns', "a topic's ARN", 256)
const attributeName = z
  .string()
  .max(256)
  .regex(/^(?!aws\.|amazon\.|waybill$)[\w-]+(\.[\w-]+)*$/i, 'expected a name that SQS allows, other than waybill')
const queueOptions = z.strictObject({
  attributes: z
    .record(attributeName, z.string().min(1).max(1024))
    .refine((all) => Object.keys(all).length <= MAX_ATTRIBUTES, 'at most nine')
    .default({}),
})
const topicOptions = queueOptions.extend({
  filterPolicy: z.record(z.string(), z.json()).optional(),
  queues: z.record(z.string(), queueName).default({}),
})

/** Prefixes of the keys in a resource's `settings`, which is a flat record of strings. */
const ATTRIBUTE = 'attribute '
const QUEUE = 'queue of '

/** Names a queue in the transport's region, for a command's `existing`. Its URL or ARN can be of another account. */
export function sqsQueue(queue: string, options: SqsQueueOptions = {}): ExistingResource {
  const name = parseOptions(queueName, queue, 'name of an SQS queue')
  const { attributes } = parseOptions(queueOptions, options, `options for the SQS queue ${name}`)
  return { transport: TRANSPORT_NAME, kind: 'queue', name, settings: prefixed(ATTRIBUTE, attributes) }
}

/** Names a topic in the transport's region, for an event's `existing`. Its ARN can be of another account. */
export function snsTopic(topic: string, options: SnsTopicOptions = {}): ExistingResource {
  const name = parseOptions(topicName, topic, 'name of an SNS topic')
  const { attributes, filterPolicy, queues } = parseOptions(topicOptions, options, `options for the SNS topic ${name}`)
  const settings = { ...prefixed(ATTRIBUTE, attributes), ...prefixed(QUEUE, queues) }
  if (filterPolicy !== undefined) settings.filterPolicy = JSON.stringify(filterPolicy)
  return { transport: TRANSPORT_NAME, kind: 'topic', name, settings }
}

/** The foreign queue or topic that a channel's messages are sent to. Throws if it does not suit the contract. */
export function existingTarget(channel: Channel): string | undefined {
  const existing = existingOn(channel, TRANSPORT_NAME)
  if (existing === undefined) return undefined
  if (channel.kind === 'command' && existing.kind !== 'queue') {
    throw refusal(channel, existing.name, 'A command needs sqsQueue(): a topic keeps nothing for its handler.')
  }
  if (channel.kind === 'event' && existing.kind !== 'topic') {
    throw refusal(channel, existing.name, 'An event needs snsTopic(topic, { queues: { group: queue } }).')
  }
  return ofSameOrder(channel, existing.name)
}

/** The foreign queue that a subscription reads. Throws if it does not suit the contract. */
export function existingQueue({ channel, group }: Subscription): string | undefined {
  if (channel.kind === 'command') return existingTarget(channel)
  const queue = group === undefined ? undefined : existingOn(channel, TRANSPORT_NAME)?.settings?.[QUEUE + group]
  return queue === undefined ? undefined : ofSameOrder(channel, queue)
}

/**
 * The names and default values of the attributes that a channel's messages carry beside Waybill's own. The `typeHeader`
 * is one, with an empty default. Throws if SQS could not carry it.
 */
export function attributesOf(channel: Channel): [string, string][] {
  const given = Object.entries(existingOn(channel, TRANSPORT_NAME)?.settings ?? {})
    .filter(([key]) => key.startsWith(ATTRIBUTE))
    .map(([key, value]): [string, string] => [key.slice(ATTRIBUTE.length), value])
  const header = channel.types?.header
  if (header === undefined || given.some(([name]) => name === header)) return given
  const what = `the typeHeader ${header}`
  if (!attributeName.safeParse(header).success) throw refusal(channel, what, 'No attribute can have that name.')
  if (given.length === MAX_ATTRIBUTES) throw refusal(channel, what, 'It needs one of the nine `attributes`.')
  return [...given, [header, '']]
}

/** The SDK's clients serve one region, where a queue of the same name would be another queue. */
export function checkRegion(channel: Channel, name: string, own: string): void {
  const { region = own } = addressOf(name)
  if (region === own) return
  const fix = `Give the contract a route to sqs({ region: '${region}' }).`
  throw refusal(channel, name, `It is in ${region}, and the transport in ${own}. ${fix}`)
}

export function filterPolicyOf(channel: Channel): string | undefined {
  return existingOn(channel, TRANSPORT_NAME)?.settings?.filterPolicy
}

function prefixed(prefix: string, record: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [prefix + key, value]))
}

function ofSameOrder(channel: Channel, name: string): string {
  if (isFifo(name) === channel.ordered) return name
  const problem = channel.ordered
    ? 'It keeps no order. Name a FIFO one, or drop orderBy.'
    : 'It is FIFO, and its order would be lost. Give the contract an orderBy that returns the message group.'
  throw refusal(channel, name, problem)
}

function refusal({ contract }: Channel, name: string, problem: string): WaybillError {
  return new WaybillError('UNSUPPORTED', `"${contract}" cannot use ${name} on SQS. ${problem}`)
}
