import {
  existingOn,
  parseOptions,
  WaybillError,
  type Channel,
  type ExistingResource,
  type Subscription,
} from 'waybill/transport'
import { z } from 'zod'
import { COMMAND_GROUP_KEY, EVENT_GROUP_KEY_PREFIX, legacyGroupOf, topicOf, TRANSPORT_NAME } from './names.js'

/** Options of {@link kafkaTopic}. */
export interface KafkaTopicOptions {
  /**
   * The consumer group of the service that Waybill replaces. Waybill joins that very group and goes on at its offsets,
   * so Kafka itself keeps the two from running at once.
   *
   * - For a command: the group's id, or `false` if nobody has handled what the topic holds. Without either, a handler
   *   refuses its first start on a topic that is not empty.
   * - For an event: the id for each Waybill group that replaces one, as in `{ receipts: 'legacy-receipts' }`.
   */
  consumerGroup?: string | false | Readonly<Record<string, string>>
}

const topicName = z.string().regex(/^(?!\.\.?$)[\w.-]{1,249}$/, 'expected up to 249 letters, digits, "_", "." or "-"')
const groupId = z.string().min(1).max(255)
const groupIds = z
  .record(z.string().min(1), groupId)
  .refine((ids) => new Set(Object.values(ids)).size === Object.keys(ids).length, 'two groups cannot share one id')
const topicOptions = z.strictObject({
  consumerGroup: z
    .union([groupId, z.literal(false), groupIds], 'expected an id, false, or a different id for each group')
    .optional(),
})

/** Names a topic that someone else made, for a contract's `existing`. */
export function kafkaTopic(name: string, options: KafkaTopicOptions = {}): ExistingResource {
  parseOptions(topicName, name, 'name of a Kafka topic')
  const { consumerGroup = {} } = parseOptions(topicOptions, options, `options for the Kafka topic ${name}`)
  const settings =
    typeof consumerGroup === 'object'
      ? Object.fromEntries(Object.entries(consumerGroup).map(([group, id]) => [EVENT_GROUP_KEY_PREFIX + group, id]))
      : { [COMMAND_GROUP_KEY]: consumerGroup || '' }
  return Object.freeze({ transport: TRANSPORT_NAME, kind: 'topic', name, settings: Object.freeze(settings) })
}

/** The legacy group that a subscription takes over. Two subscriptions in it would each get only some of the partitions. */
export function existingSourceOf(subscription: Subscription): string | undefined {
  const groupId = legacyGroupOf(subscription)
  return groupId ? `the consumer group ${groupId} on the topic ${topicOf(subscription.channel)}` : undefined
}

/**
 * Refuses a `consumerGroup` in an event's form on a command, or the other way round. It would be ignored, and its
 * backlog skipped.
 */
export function checkLegacyGroups(channel: Channel): void {
  const keys = Object.keys(existingOn(channel, TRANSPORT_NAME)?.settings ?? {})
  if (keys.every((key) => (key === COMMAND_GROUP_KEY) === (channel.kind === 'command'))) return
  const form =
    channel.kind === 'command'
      ? "A command has one handler, so write consumerGroup: 'ID'."
      : "Say which of the event's groups takes it over: consumerGroup: { GROUP: 'ID' }."
  throw new WaybillError(
    'INVALID_OPTIONS',
    `The kafkaTopic of "${channel.contract}" has the wrong consumerGroup. ${form}`,
  )
}
