/** Version 7 of the Metadata request, the first that gives a partition's leader epoch. kafkajs stops at version 6. */
import type { Exchange, Metadata } from './broker.js'
import type { Decoder } from './decoder.js'
import { Encoder } from './encoder.js'
import { exchange } from './requests.js'

const METADATA = { apiName: 'Metadata', apiKey: 3, apiVersion: 7 } as const
const ALL_TOPICS = -1

export function metadata([topic]: [string] | []): Exchange {
  const encoder = new Encoder((topic?.length ?? 0) + 8)
  if (topic === undefined) encoder.int32(ALL_TOPICS)
  else encoder.int32(1).name(topic)
  encoder.int8(0) // whether to create it
  return exchange(METADATA, encoder, readMetadata)
}

function readMetadata(decoder: Decoder): Metadata & { clientSideThrottleTime: number } {
  const skipNullable = (): number => decoder.skip(Math.max(0, decoder.int16()))
  const readNodes = (): number[] => decoder.array(() => decoder.int32())
  const clientSideThrottleTime = decoder.int32()
  const brokers = decoder.array(() => {
    const broker = { nodeId: decoder.int32(), host: decoder.name(), port: decoder.int32() }
    skipNullable() // rack
    return broker
  })
  skipNullable() // cluster id
  const controllerId = decoder.int32()
  const topicMetadata = decoder.array(() => {
    const topicErrorCode = decoder.int16()
    const topic = decoder.name()
    decoder.skip(1) // whether it is internal
    const partitionMetadata = decoder.array(() => {
      decoder.skip(2) // an error code, which the leader -1 says too
      const partition = { partitionId: decoder.int32(), leader: decoder.int32(), leaderEpoch: decoder.int32() }
      const replicas = readNodes()
      readNodes() // in-sync replicas
      readNodes() // offline replicas
      return { ...partition, replicas }
    })
    return { topicErrorCode, topic, partitionMetadata }
  })
  return { clientSideThrottleTime, brokers, controllerId, topicMetadata }
}
