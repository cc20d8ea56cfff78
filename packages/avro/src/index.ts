export { avro, type AvroCodec, type AvroOptions, type AvroSchema } from './codec.js'
