import type { Instance } from '../instance.js'

/** A Kafka partition, a RabbitMQ queue or a NATS stream, as its cluster describes it. */
export interface Replicated {
  /** A partition is `TOPIC/NUMBER`. */
  readonly name: string
  /** False for the resources in which Waybill keeps dead letters and delayed messages. */
  readonly live: boolean
  /** The node that leads it, if one does. */
  readonly leader: string | undefined
  /** How many nodes should hold a copy. */
  readonly replicas: number
  /** How many of those nodes are in sync. RabbitMQ tells only which are online. */
  readonly current: number
}

/** Some or all of a cluster's nodes. */
export type Nodes = readonly [Instance, ...Instance[]]

/** Asks the running nodes of one kind of cluster. Both calls may reject while a node starts. */
export interface Inspector {
  /** Whether these nodes have all joined one cluster, which takes requests. */
  isFormed(nodes: Nodes): Promise<boolean>
  resources(nodes: Nodes): Promise<Replicated[]>
}
