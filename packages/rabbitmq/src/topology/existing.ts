import { existingOn, parseOptions, WaybillError, type Channel, type ExistingResource } from 'waybill/transport'
import { z } from 'zod'
import { shortString } from '../options.js'
import { TRANSPORT_NAME } from './names.js'

/** How an event travels through an exchange that someone else made. */
export interface RabbitmqExchangeOptions {
  /** The routing key of what Waybill publishes. For a fanout or headers exchange, `''`. */
  routingKey: string
  /** The keys or patterns with which Waybill binds the queues that it creates. Default: `routingKey`. */
  bindingKey?: string | readonly string[]
  /**
   * For a headers exchange: Waybill puts these on what it publishes, and binds its queues to the messages that have
   * them all. Default: none, and such an exchange gives its queues every message.
   */
  headers?: Readonly<Record<string, string>>
  /**
   * By group, an existing queue that is bound to the exchange already. The group takes it over, with its backlog.
   * Default: each group gets a new queue.
   */
  queues?: Readonly<Record<string, string>>
}

/** `ExistingResource.settings` is flat, so a group's queue is stored under this prefix and the group's name. */
const QUEUE_OF = 'queue of '

const HEADER = 'header '
const FURTHER_KEY = 'bindingKey '

const resourceName = shortString.min(1)

/** The management tools show the default exchange, whose name is empty, by these names. */
const exchangeName = shortString.refine(
  (name) => !['', 'amq.default', '(AMQP default)'].includes(name),
  'the default exchange takes no bindings, and delivers to the queue that the routing key names. Give a command ' +
    'rabbitmqQueue() with that name',
)

const headerName = resourceName.regex(/^(?!ce-|x-match$)/i, 'expected a name other than x-match or ce-*')

const exchangeOptions = z.strictObject({
  routingKey: shortString,
  bindingKey: z.union([shortString, z.array(shortString).min(1)], 'expected a key, or a list of keys').optional(),
  headers: z.record(headerName, shortString).default({}),
  queues: z
    .record(z.string(), resourceName)
    .refine((queues) => new Set(Object.values(queues)).size === Object.keys(queues).length, 'groups cannot share one')
    .default({}),
})

/** For a command's `existing`: a classic or quorum queue that someone else made. */
export function rabbitmqQueue(name: string): ExistingResource {
  return { transport: TRANSPORT_NAME, kind: 'queue', name: parseOptions(resourceName, name, 'name of a queue') }
}

/** For an event's `existing`: an exchange that someone else made. */
export function rabbitmqExchange(name: string, options: RabbitmqExchangeOptions): ExistingResource {
  parseOptions(exchangeName, name, 'name of an exchange')
  const parsed = parseOptions(exchangeOptions, options, `options for the exchange "${name}"`)
  const { routingKey, headers, queues } = parsed
  const [bindingKey = routingKey, ...furtherKeys] = [parsed.bindingKey ?? []].flat()
  const settings: Record<string, string> = { routingKey, bindingKey }
  for (const [index, key] of furtherKeys.entries()) settings[FURTHER_KEY + String(index)] = key
  for (const [header, value] of Object.entries(headers)) settings[HEADER + header] = value
  for (const [group, queue] of Object.entries(queues)) settings[QUEUE_OF + group] = queue
  return { transport: TRANSPORT_NAME, kind: 'exchange', name, settings }
}

/** The queue of a command, or the exchange of an event. */
interface ExistingSettings {
  readonly name: string
  readonly routingKey: string
  readonly bindingKeys: readonly string[]
  /** Absent if there are none. */
  readonly headers: Readonly<Record<string, string>> | undefined
  /** The existing queue that a group reads. */
  queueOf(group: string): string | undefined
}

/** The existing resource that a channel names on RabbitMQ. Throws if it cannot give what the contract promises. */
export function existingOf(channel: Channel): ExistingSettings | undefined {
  const existing = existingOn(channel, TRANSPORT_NAME)
  if (existing === undefined) return undefined
  const { kind, name, settings = {} } = existing
  const reason = whyUnsupported(channel, kind)
  if (reason !== undefined) {
    throw new WaybillError(
      'UNSUPPORTED',
      `"${channel.contract}" cannot use the ${kind} "${name}" on RabbitMQ: ${reason}.`,
    )
  }
  const { routingKey = '', bindingKey = '' } = settings
  const under = (prefix: string): [string, string][] =>
    Object.entries(settings).flatMap(([key, value]) =>
      key.startsWith(prefix) ? [[key.slice(prefix.length), value]] : [],
    )
  const headers = under(HEADER)
  return {
    name,
    routingKey,
    bindingKeys: [bindingKey, ...under(FURTHER_KEY).map(([, key]) => key)],
    headers: headers.length > 0 ? Object.fromEntries(headers) : undefined,
    queueOf: (group) => settings[QUEUE_OF + group],
  }
}

function whyUnsupported({ kind, ordered }: Channel, resourceKind: string): string | undefined {
  if (ordered) return 'order needs the partition queues that Waybill creates. Remove orderBy or existing'
  if (kind === 'command' && resourceKind !== 'queue') return 'a command waits in one queue. Use rabbitmqQueue()'
  if (kind === 'event' && resourceKind !== 'exchange') return 'an event reaches every group. Use rabbitmqExchange()'
  return undefined
}
