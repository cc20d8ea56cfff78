/** The first version of the request that tells a partition's leader epoch. kafkajs stops one short of it. */
import type { Input } from './decoder.js'
import { Output } from './encoder.js'
import type { Exchange, Metadata } from './broker.js'
import { exchange } from './requests.js'

const METADATA = { apiName: 'Metadata', apiKey: 3, apiVersion: 7 } as const
const ALL_TOPICS = -1

export function metadata([topic]: [string] | []): Exchange {
  const output = new Output((topic?.length ?? 0) + 8)
  if (topic === undefined) output.int32(ALL_TOPICS)
  else output.int32(1).name(topic)
  output.int8(0) // whether to create it
  return exchange(METADATA, output, readMetadata)
}

function readMetadata(input: Input): Metadata & { clientSideThrottleTime: number } {
  const skipNullable = (): number => input.skip(Math.max(0, input.int16()))
  const readNodes = (): number[] => input.array(() => input.int32())
  const clientSideThrottleTime = input.int32()
  const brokers = input.array(() => {
    const broker = { nodeId: input.int32(), host: input.name(), port: input.int32() }
    skipNullable() // rack
    return broker
  })
  skipNullable() // cluster id
  const controllerId = input.int32()
  const topicMetadata = input.array(() => {
    const topicErrorCode = input.int16()
    skipNullable() // name
    input.skip(1) // whether it is internal
    const partitionMetadata = input.array(() => {
      input.skip(2) // an error code, which the leader -1 says too
      const partition = { partitionId: input.int32(), leader: input.int32(), leaderEpoch: input.int32() }
      const replicas = readNodes()
      const isr = readNodes()
      readNodes() // offline replicas
      return { ...partition, replicas, isr }
    })
    return { topicErrorCode, partitionMetadata }
  })
  return { clientSideThrottleTime, brokers, controllerId, topicMetadata }
}
