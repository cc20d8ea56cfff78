export { protobuf, type ProtobufCodec, type ProtobufOptions } from './codec.js'
