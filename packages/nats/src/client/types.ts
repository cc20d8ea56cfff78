/** What the rest of the adapter needs of the `nats` package: the types and constants of JetStream's API. */
export { AckPolicy, DeliverPolicy, DiscardPolicy, RetentionPolicy, StorageType } from 'nats'
export type { AccountLimits, ConsumerConfig, ConsumerInfo, StreamConfig, StreamInfo } from 'nats'
