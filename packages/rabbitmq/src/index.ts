export { rabbitmqExchange, rabbitmqQueue, type RabbitmqExchangeOptions } from './topology/existing.js'
export type { RabbitmqOptions } from './options.js'
export { rabbitmq } from './transport.js'
