import type { Topology } from '@waybill/core/transport'
import type { Cluster } from './cluster.js'
import { consumerGroup, createGroup, deleteGroup, inspectGroup, type GroupResource } from './groups.js'
import {
  channelTopic,
  createTopic,
  deadTopic,
  deleteTopic,
  inspectTopic,
  waitTopic,
  type TopicResource,
} from './topics.js'

export function kafkaTopology(cluster: Cluster): Topology<TopicResource | GroupResource> {
  const { maxMessageBytes } = cluster.settings
  return {
    planChannel: (channel) => [channelTopic(channel, maxMessageBytes)],
    // The group comes first: `inspectGroup` takes the topics as proof of it.
    planSubscription: (subscription) => [
      consumerGroup(subscription),
      ...(subscription.channel.ordered ? [] : [waitTopic(subscription, maxMessageBytes)]),
      deadTopic(subscription, maxMessageBytes),
    ],
    inspect: (resource) =>
      resource.kind === 'topic' ? inspectTopic(cluster, resource) : inspectGroup(cluster, resource),
    apply: (resource) => (resource.kind === 'topic' ? createTopic(cluster, resource) : createGroup(cluster, resource)),
    destroy: (resource) =>
      resource.kind === 'topic' ? deleteTopic(cluster, resource.name) : deleteGroup(cluster, resource),
  }
}
