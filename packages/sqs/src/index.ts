export type { SqsOptions } from './options.js'
export { sqs } from './transport.js'
