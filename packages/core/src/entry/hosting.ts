/** What a framework's module is written against. It is not published. */
export { createHostedBus } from '../bus/create-bus.js'
export { stopOptions } from '../bus/options.js'
export type { HostedBus } from '../bus/types.js'
export { isContract } from '../contracts/contract.js'
export { escapeUnits } from '../support/text.js'
export type { Standalone } from '../bus/handler-types.js'
