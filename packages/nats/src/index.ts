export type { NatsOptions } from './options.js'
export { nats } from './transport.js'
