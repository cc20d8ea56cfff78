export { confluent, type ConfluentOptions } from './codec.js'
export { schemaRegistry, type SchemaRegistryOptions } from './http.js'
export type { RegistrySchema, SchemaReference, SchemaRegistry, SchemaVersion } from './registry.js'
