/** `waybill/transport`, and what this repository's stores, test kit, suite, command and tests need beyond it. Not published. */
export * from './transport.js'
export { channelOf, crashLogOf, subscriptionOf } from '../contracts/channel.js'
export type { WaitKind } from '../support/clock.js'
export type { Harness } from '../transport/spi/harness.js'
export { planOf } from '../transport/spi/topology.js'
export { isQuery } from '../contracts/query.js'
export { replyChannelOf, replySubscriptionOf, REPLY_TYPES } from '../contracts/replies.js'
export { isChannel, isMessageType, wholeOf } from '../contracts/shared-channel.js'
