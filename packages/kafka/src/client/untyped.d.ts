// What the client uses of modules that come without types. The paths inside kafkajs are safe because its version is
// pinned.

declare module 'kafkajs/src/broker/index.js' {
  const Broker: new (options: object) => import('./protocol/broker.js').Broker
  export default Broker
}

declare module 'kafkajs/src/network/connectionPool.js' {
  const KafkajsPool: new (options: object) => import('./protocol/broker.js').KafkajsPool
  export default KafkajsPool
}

declare module 'kafkajs/src/protocol/recordBatch/crc32C/index.js' {
  export default function crc32c(bytes: Buffer): number
}

declare module 'kafkajs/src/protocol/error.js' {
  const errors: { createErrorFromCode(code: number): Error }
  export default errors
}

declare module 'lz4js' {
  const lz4: { decompressBlock(from: Uint8Array, to: Uint8Array, start: number, length: number, at: number): number }
  export default lz4
}

declare module 'snappyjs' {
  const snappy: { uncompress(compressed: Buffer): Buffer }
  export default snappy
}
