import { logOnce, refuseMismatch, type Inspection, type Topology } from 'waybill/transport'
import type { KafkaContext } from '../context.js'
import { rethrow } from '../errors.js'
import { existingSourceOf } from './existing.js'
import { createGroup, inspectGroup } from './groups.js'
import { TRANSPORT_NAME } from './names.js'
import { planChannel, planSubscription } from './plan.js'
import type { GroupResource, TopicResource } from './resources.js'
import { TopicCreator } from './topic-creator.js'
import { createTopic, inspectMarker, inspectTopic, offsetsWarningOf } from './topics.js'

export function kafkaTopology(context: KafkaContext): Topology<TopicResource | GroupResource> {
  const { client, logger, settings } = context
  const creator = new TopicCreator(context)
  const log = logOnce(logger)
  let offsetsWarning: Promise<string | undefined> | undefined

  async function inspect(topic: TopicResource): Promise<Inspection> {
    const inspection = await (topic.markerOf
      ? inspectMarker(client, topic, topic.markerOf.topic)
      : inspectTopic(context, topic))
    for (const warning of inspection.state === 'present' ? (inspection.warnings ?? []) : []) {
      log('warn', topic.name, `The Kafka topic ${topic.name} ${warning}`)
    }
    return inspection
  }

  async function inspectWithOffsets(group: GroupResource): Promise<Inspection> {
    const inspection = await inspectGroup(client, group)
    if (inspection.state !== 'present' || group.subscription.channel.transient) return inspection
    const warning = await (offsetsWarning ??= offsetsWarningOf(client))
    if (warning === undefined) return inspection
    // Only `info`: the risk is repeats and not loss, and it holds for every stock broker on a developer's machine.
    log('info', group.name, `Each Kafka consumer group ${warning}`)
    return { ...inspection, warnings: [warning] }
  }

  async function apply(topic: TopicResource): Promise<void> {
    const created = await createTopic(client, creator, topic)
    if (created || topic.markerOf === undefined) return
    // Another process created the marker first. If that was the other version of the contract, stop before creating its
    // topic.
    const found = await inspect(topic)
    if (found.state !== 'conflict') return
    refuseMismatch(`"${topic.markerOf.contract}"`, TRANSPORT_NAME, [{ ...found, resource: topic }])
  }

  return {
    planChannel: (channel) => planChannel(channel, settings),
    planSubscription: (subscription) => planSubscription(subscription, settings),
    existingSource: existingSourceOf,
    inspect: (resource) =>
      (resource.kind === 'topic' ? inspect(resource) : inspectWithOffsets(resource)).catch(rethrow),
    apply: (resource) => (resource.kind === 'topic' ? apply(resource) : createGroup(client, resource)).catch(rethrow),
    destroy: ({ kind, name }) =>
      (kind === 'topic' ? client.admin.deleteTopic(name) : client.admin.deleteGroup(name)).catch(rethrow),
  }
}
