export type { RedisClient } from './client.js'
export { redisDedupe, type RedisDedupeOptions } from './dedupe.js'
