import type { Resource, Subscription } from 'waybill/transport'

export interface TopicResource extends Resource {
  readonly kind: 'topic'
  /** Absent: as many as `partitionsAs` has, or else any number. */
  readonly partitions?: number | undefined
  /** On a redrive topic: the contract's topic, whose partition count it must have. */
  readonly partitionsAs?: string
  readonly maxMessageBytes: number
  /** On a topic for copies, such as retries and dead letters: the size of the largest message that is copied. */
  readonly originalBytes?: number
  /** Absent: the topic is compacted, and time removes nothing. */
  readonly retentionMs?: number
  /** For each partition. Absent: any value is accepted. */
  readonly retentionBytes?: number | undefined
  /** On an existing topic: it holds commands, of which neither a cap nor compaction may remove one. */
  readonly holdsCommands?: boolean
  /** Only on a contract's own topic. */
  readonly ordered?: boolean
  readonly transient?: boolean | undefined
  /** On an order marker: the contract and the topic that it describes. */
  readonly markerOf?: { readonly contract: string; readonly topic: string }
}

/** A consumer group with committed offsets. */
export interface GroupResource extends Resource {
  readonly kind: 'consumer group'
  readonly subscription: Subscription
}
