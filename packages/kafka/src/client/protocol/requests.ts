/**
 * The Produce and Fetch requests, which carry the batches of `batch-writer.ts` and `batch-reader.ts`, and a ping that
 * kafkajs cannot encode. A broker that offers this version of Fetch offers the versions of the other two as well.
 */
import {
  READ_COMMITTED,
  type Broker,
  type Exchange,
  type FetchedPartition,
  type FetchRequest,
  type FetchResponse,
} from './broker.js'
import { Decoder } from './decoder.js'
import { Encoder } from './encoder.js'

export const FETCH = { apiName: 'Fetch', apiKey: 1, apiVersion: 11 } as const
const PRODUCE = { apiName: 'Produce', apiKey: 0, apiVersion: 7 } as const
const METADATA = { apiName: 'Metadata', apiKey: 3, apiVersion: 4 } as const

const ACKS = { all: -1, leader: 1 }
const NONE = -1
/** An upper bound on the fixed fields of a request, or of one of its partitions. */
const FIELD_BYTES = 40

type ProduceResponse = Awaited<ReturnType<Broker['produce']>> & {
  clientSideThrottleTime: number
}

export function produce({ topic, acks, timeoutMs, batches }: Parameters<Broker['produce']>[0]): Exchange {
  const size = batches.reduce((bytes, { batch }) => bytes + FIELD_BYTES + batch.length, FIELD_BYTES + topic.length)
  const encoder = new Encoder(size)
  encoder.int16(NONE) // transaction
  encoder.int16(ACKS[acks]).int32(timeoutMs).int32(1).name(topic).int32(batches.length)
  for (const { partition, batch } of batches) encoder.int32(partition).int32(batch.length).raw(batch)
  return exchange(PRODUCE, encoder, readProduced)
}

function readProduced(decoder: Decoder): ProduceResponse {
  const readPartition = (): { partition: number; errorCode: number } => {
    const result = { partition: decoder.int32(), errorCode: decoder.int16() }
    decoder.skip(24) // first offset, time, log start offset
    return result
  }
  const topics = decoder.array(() => ({ topic: decoder.name(), partitions: decoder.array(readPartition) }))
  return { topics, clientSideThrottleTime: decoder.int32() }
}

/** The broker fills its response in the order of `partitions`. */
export function fetch({ maxWaitTime, maxBytes, partitions }: FetchRequest): Exchange {
  const encoder = new Encoder(partitions.reduce((bytes, { topic }) => bytes + FIELD_BYTES + topic.length, FIELD_BYTES))
  encoder.int32(NONE) // replica
  encoder.int32(maxWaitTime).int32(1).int32(maxBytes).int8(READ_COMMITTED)
  encoder.int32(0).int32(NONE) // no session
  encoder.int32(partitions.length)
  for (const { topic, partition, from, maxBytes } of partitions) {
    encoder.name(topic).int32(1).int32(partition)
    encoder.int32(NONE) // leader epoch
    encoder.int64(from).int64(NONE).int32(maxBytes)
  }
  encoder.int32(0).name('') // forgotten topics, rack
  return exchange(FETCH, encoder, readFetched)
}

function readFetched(decoder: Decoder): FetchResponse {
  const readPartition = (): FetchedPartition => {
    const partition = decoder.int32()
    const errorCode = decoder.int16()
    const highWatermark = decoder.int64()
    decoder.skip(8) // last stable offset
    const logStart = decoder.int64()
    const aborted = decoder.array(() => ({ producerId: decoder.bigint(), firstOffset: decoder.int64() }))
    decoder.skip(4) // preferred replica
    // A copy, so that a partition that is read slowly does not keep the whole response alive.
    const log = Buffer.from(decoder.raw(Math.max(0, decoder.int32())))
    return { partition, errorCode, highWatermark, logStart, aborted, log }
  }
  const clientSideThrottleTime = decoder.int32()
  const errorCode = decoder.int16()
  decoder.skip(4) // session
  const topics = decoder.array(() => ({ topic: decoder.name(), partitions: decoder.array(readPartition) }))
  return { clientSideThrottleTime, errorCode, topics }
}

/** Asks for the metadata of no topic, which needs no permission. kafkajs would encode an empty list as all topics. */
export function ping(): Exchange {
  const encoder = new Encoder(FIELD_BYTES).int32(0).int8(0) // topics, whether to create them
  return exchange(METADATA, encoder, () => ({}))
}

export function exchange(
  api: Omit<Exchange['request'], 'encode'>,
  { written }: Encoder,
  read: (decoder: Decoder) => unknown,
): Exchange {
  return {
    // These two fields are all that kafkajs reads of an encoder.
    request: { ...api, encode: () => ({ buf: written, buffer: written }) },
    response: { decode: (payload) => read(new Decoder(payload)), parse: (decoded) => decoded },
  }
}
