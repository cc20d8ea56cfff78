export type { MemoryOptions } from './options.js'
export { memory } from './transport.js'
