export { natsSubject, type NatsSubjectOptions } from './topology/existing.js'
export type { NatsOptions } from './options.js'
export { nats } from './transport.js'
