import type { Resource } from 'waybill/transport'

export type Arguments = Readonly<Record<string, string | number | boolean>>

export interface Exchange extends Resource {
  readonly kind: 'exchange'
  readonly existing?: false
  readonly settings: { readonly type: 'direct' | 'fanout'; readonly durable: true; readonly arguments: Arguments }
}

export interface Binding {
  readonly exchange: string
  readonly routingKey: string
  /** Only for a headers exchange. */
  readonly arguments?: Arguments
}

export interface Queue extends Resource {
  readonly kind: 'queue'
  readonly existing?: false
  readonly settings: {
    /** RabbitMQ 4.3 refuses a shared queue that is not durable, even for transient messages. */
    readonly durable: true
    readonly autoDelete?: true
    readonly arguments: Arguments
    /** Part of the queue and not resources of their own, so that a queue is never created again without them. */
    readonly bindings: readonly Binding[]
    /** Takes the messages that this queue drops. It is created and deleted with this queue, which also works without it. */
    readonly dropsQueue?: Pick<Queue, 'name' | 'settings'>
  }
  /** Arguments that Waybill 0.1.0 did not set. No argument can be added later, so a queue without them is no conflict. */
  readonly optionalArguments?: readonly string[]
  /** Only one process ever declares it, so its settings cannot differ. */
  readonly private?: true
}

/** Someone else's queue or exchange. AMQP tells only whether it exists. */
export interface ExistingQueueOrExchange extends Resource {
  readonly kind: 'exchange' | 'queue'
  readonly existing: true
}

export type OwnResource = Exchange | Queue
export type RabbitmqResource = OwnResource | ExistingQueueOrExchange

export function isQuorumQueue({ settings }: OwnResource): boolean {
  return settings.arguments['x-queue-type'] === 'quorum'
}

/** Whether it is a queue of Waybill's that an exchange must route to. */
export function isBound(resource: RabbitmqResource): resource is Queue {
  return resource.existing !== true && resource.kind === 'queue' && resource.settings.bindings.length > 0
}

export const REPLICAS_ARGUMENT = 'x-quorum-initial-group-size'

/**
 * The only argument of an exchange that the broker compares in a redeclaration is its alternate exchange. So that name
 * records the partition count, atomically. No exchange of that name exists, so it routes nothing.
 */
export const PARTITIONS_ARGUMENT = 'alternate-exchange'
export const PARTITIONS_PREFIX = 'waybill.partitions.'
