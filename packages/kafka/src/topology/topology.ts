import { refuseMismatch, type Inspection, type Topology } from '@waybill/core/transport'
import type { Cluster } from '../client/cluster/cluster.js'
import { createGroup, deleteGroup, inspectGroup } from './groups.js'
import { TRANSPORT_NAME } from './names.js'
import { planChannel, planSubscription, type GroupResource, type TopicResource } from './plan.js'
import { TopicCreator } from './topic-creator.js'
import { createTopic, deleteTopic, inspectMarker, inspectTopic, offsetsWarningOf } from './topics.js'

export function kafkaTopology(cluster: Cluster): Topology<TopicResource | GroupResource> {
  const { logger } = cluster.context
  const creator = new TopicCreator(cluster)
  const logged = new Set<string>()
  let offsetsWarning: Promise<string | undefined> | undefined

  function logOnce(level: 'info' | 'warn', resource: string, message: string): void {
    if (!logged.has(message)) logger[level]({ resource }, message)
    logged.add(message)
  }

  async function inspect(topic: TopicResource): Promise<Inspection> {
    const inspection = await (topic.markerOf
      ? inspectMarker(cluster, topic, topic.markerOf)
      : inspectTopic(cluster, topic))
    for (const warning of inspection.state === 'present' ? (inspection.warnings ?? []) : []) {
      logOnce('warn', topic.name, `The Kafka topic ${topic.name} ${warning}`)
    }
    return inspection
  }

  async function inspectWithOffsets(group: GroupResource): Promise<Inspection> {
    const inspection = await inspectGroup(cluster, group)
    if (inspection.state !== 'present' || group.subscription.channel.transient) return inspection
    const warning = await (offsetsWarning ??= offsetsWarningOf(cluster))
    if (warning === undefined) return inspection
    // It costs repeats and no messages, and it is true of every stock broker on a developer's machine.
    logOnce('info', group.name, `Each Kafka consumer group ${warning}`)
    return { ...inspection, warnings: [warning] }
  }

  async function apply(topic: TopicResource): Promise<void> {
    const created = await createTopic(cluster, creator, topic)
    if (created || topic.markerOf === undefined) return
    // The loser of a race must stop here, or it could create the contract's topic to its own plan.
    const found = await inspect(topic)
    if (found.state !== 'conflict') return
    refuseMismatch(`"${topic.markerOf.contract}"`, TRANSPORT_NAME, [{ ...found, resource: topic }])
  }

  return {
    planChannel: (channel) => planChannel(channel, cluster.settings),
    planSubscription: (subscription) => planSubscription(subscription, cluster.settings),
    inspect: (resource) => (resource.kind === 'topic' ? inspect(resource) : inspectWithOffsets(resource)),
    apply: (resource) => (resource.kind === 'topic' ? apply(resource) : createGroup(cluster, resource)),
    destroy: (resource) =>
      resource.kind === 'topic' ? deleteTopic(cluster, resource.name) : deleteGroup(cluster, resource),
  }
}
