/**
 * The two requests that carry records, around batches that `batches.ts` writes and `records.ts` reads, and one that
 * kafkajs cannot spell. A broker that has this version of the fetch has those of the others too.
 */
import { Input } from './decoder.js'
import { Output } from './encoder.js'
import { READ_COMMITTED, type Broker, type Exchange, type FetchedPartition } from './broker.js'

export const FETCH = { apiName: 'Fetch', apiKey: 1, apiVersion: 11 } as const
const PRODUCE = { apiName: 'Produce', apiKey: 0, apiVersion: 7 } as const
const METADATA = { apiName: 'Metadata', apiKey: 3, apiVersion: 4 } as const

const ACKS = { all: -1, leader: 1 }
const NONE = -1
/** More than the fields of a request, or of one of its partitions, take apart from names and records. */
const FIELD_BYTES = 40

type Answer<Method extends 'produce' | 'fetch'> = Awaited<ReturnType<Broker[Method]>> & {
  clientSideThrottleTime: number
}

export function produce({ topic, acks, timeoutMs, batches }: Parameters<Broker['produce']>[0]): Exchange {
  const size = batches.reduce((bytes, { batch }) => bytes + FIELD_BYTES + batch.length, FIELD_BYTES + topic.length)
  const output = new Output(size)
  output.int16(NONE) // transaction
  output.int16(ACKS[acks]).int32(timeoutMs).int32(1).name(topic).int32(batches.length)
  for (const { partition, batch } of batches) output.int32(partition).int32(batch.length).raw(batch)
  return exchange(PRODUCE, output, readProduced)
}

function readProduced(input: Input): Answer<'produce'> {
  const readPartition = (): { partition: number; errorCode: number } => {
    const result = { partition: input.int32(), errorCode: input.int16() }
    input.skip(24) // first offset, time, log start offset
    return result
  }
  const topics = input.array(() => ({ topic: input.name(), partitions: input.array(readPartition) }))
  return { topics, clientSideThrottleTime: input.int32() }
}

/** The broker fills the partitions in the order in which they are asked for. */
export function fetch({ maxWaitTime, maxBytes, partitions }: Parameters<Broker['fetch']>[0]): Exchange {
  const output = new Output(partitions.reduce((bytes, { topic }) => bytes + FIELD_BYTES + topic.length, FIELD_BYTES))
  output.int32(NONE) // replica
  output.int32(maxWaitTime).int32(1).int32(maxBytes).int8(READ_COMMITTED)
  output.int32(0).int32(NONE) // no session
  output.int32(partitions.length)
  for (const { topic, partition, from, maxBytes } of partitions) {
    output.name(topic).int32(1).int32(partition)
    output.int32(NONE) // leader epoch
    output.int64(from).int64(NONE).int32(maxBytes)
  }
  output.int32(0).name('') // forgotten topics, rack
  return exchange(FETCH, output, readFetched)
}

function readFetched(input: Input): Answer<'fetch'> {
  const readPartition = (): FetchedPartition => {
    const partition = input.int32()
    const errorCode = input.int16()
    const highWatermark = input.int64()
    input.skip(8) // last stable offset
    const logStart = input.int64()
    const aborted = input.array(() => ({ producerId: input.bigint(), firstOffset: input.int64() }))
    input.skip(4) // preferred replica
    // A copy, so that a partition that is read slowly does not keep the whole response alive.
    const log = Buffer.from(input.raw(Math.max(0, input.int32())))
    return { partition, errorCode, highWatermark, logStart, aborted, log }
  }
  const clientSideThrottleTime = input.int32()
  const errorCode = input.int16()
  input.skip(4) // session
  const topics = input.array(() => ({ topic: input.name(), partitions: input.array(readPartition) }))
  return { clientSideThrottleTime, errorCode, topics }
}

/** Asks for the metadata of no topic, which takes no permission. For kafkajs, no topic means all. */
export function ping(): Exchange {
  const output = new Output(FIELD_BYTES).int32(0).int8(0) // topics, whether to create them
  return exchange(METADATA, output, () => ({}))
}

export function exchange(
  api: Omit<Exchange['request'], 'encode'>,
  { written }: Output,
  read: (input: Input) => unknown,
): Exchange {
  return {
    // All that kafkajs needs of one of its encoders.
    request: { ...api, encode: () => ({ buf: written, buffer: written }) },
    response: { decode: (payload) => read(new Input(payload)), parse: (decoded) => decoded },
  }
}
