export { snsTopic, sqsQueue, type SnsTopicOptions, type SqsQueueOptions } from './topology/existing.js'
export type { SqsOptions } from './options.js'
export { sqs } from './transport.js'
