export type { KafkaClientOptions } from './client-options.js'
export { kafkaTopic, type KafkaTopicOptions } from './topology/existing.js'
export type { KafkaOptions } from './options.js'
export { kafka } from './transport.js'
