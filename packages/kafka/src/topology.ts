import type { Topology } from '@waybill/core/transport'
import type { Cluster } from './cluster.js'
import { createGroup, deleteGroup, inspectGroup } from './groups.js'
import { planChannel, planSubscription, type GroupResource, type TopicResource } from './plan.js'
import { createTopic, deleteTopic, inspectTopic } from './topics.js'

export function kafkaTopology(cluster: Cluster): Topology<TopicResource | GroupResource> {
  return {
    planChannel: (channel) => planChannel(channel, cluster.settings),
    planSubscription: (subscription) => planSubscription(subscription, cluster.settings),
    inspect: (resource) =>
      resource.kind === 'topic' ? inspectTopic(cluster, resource) : inspectGroup(cluster, resource),
    apply: (resource) => (resource.kind === 'topic' ? createTopic(cluster, resource) : createGroup(cluster, resource)),
    destroy: (resource) =>
      resource.kind === 'topic' ? deleteTopic(cluster, resource.name) : deleteGroup(cluster, resource),
  }
}
