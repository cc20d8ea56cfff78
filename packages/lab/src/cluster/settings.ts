import { host } from '../catalog.js'
import type { Instance, Membership } from '../instance.js'

type Ports = Instance['ports']

/** A broker of which the lab can start a cluster. */
export type ClusterKind = 'kafka' | 'rabbitmq' | 'nats'

/** The number of nodes in a cluster. */
export const clusterSize = 3

/** What a broker calls the node with these ports. */
export function nodeName(kind: ClusterKind, { client }: Ports): string {
  return { kafka: String(client), rabbitmq: `rabbit-${client}@localhost`, nats: `nats-${client}` }[kind]
}

/** Where a node of a Kafka cluster differs from a single one. */
export function kafkaNodeProperties(ports: Ports, { nodes }: Membership): Record<string, string> {
  return {
    'node.id': nodeName('kafka', ports),
    'controller.quorum.voters': nodes.map((node) => `${nodeName('kafka', node)}@${host}:${node.control}`).join(),
    // Kafka 4 has no setting of its own for the offsets topic. Other topics may set theirs.
    'min.insync.replicas': '2',
    'offsets.topic.replication.factor': '3',
    'transaction.state.log.replication.factor': '3',
    'transaction.state.log.min.isr': '2',
  }
}

/** The lines with which RabbitMQ's nodes find each other. */
export function rabbitmqNodeConfig({ nodes }: Membership): string[] {
  return [
    'cluster_formation.peer_discovery_backend = classic_config',
    ...nodes.map((node, n) => `cluster_formation.classic_config.nodes.${n + 1} = ${nodeName('rabbitmq', node)}`),
  ]
}

/** The arguments that make a NATS server a node of a cluster, with its monitoring on the `control` port. */
export function natsNodeArguments(ports: Ports, { id, nodes }: Membership): string[] {
  const route = ({ peer }: Ports): string => `nats://${host}:${peer}`
  return [
    `--server_name=${nodeName('nats', ports)}`,
    `--cluster_name=${id}`,
    `--cluster=${route(ports)}`,
    `--routes=${nodes.map(route).join()}`,
    `--http_port=${ports.control}`,
  ]
}
