/** How AsyncAPI describes each of Waybill's own brokers, for `waybill asyncapi`. */
export { extraHeadersOf, headersOf } from './headers.js'
export { placeOf } from './places.js'
export { serverOf, serversOf } from './servers.js'
