/** The OffsetCommit and OffsetFetch requests, with flat lists in place of the protocol's nesting by topic. */
import type { Broker } from '../protocol/broker.js'

/** The topic in which the brokers store all commits. */
export const OFFSETS_TOPIC = '__consumer_offsets'

export interface CommittedOffset {
  readonly topic: string
  readonly partition: number
  /** -1 where the group has committed nothing. */
  readonly offset: number
  readonly metadata: string | null
}

interface Committer {
  readonly groupId: string
  readonly memberId: string
  readonly groupGenerationId: number
}

export async function commitOffsets(
  broker: Broker,
  committer: Committer,
  offsets: readonly CommittedOffset[],
): Promise<void> {
  const topics = [...new Set(offsets.map(({ topic }) => topic))].map((topic) => ({
    topic,
    partitions: offsets.filter((entry) => entry.topic === topic),
  }))
  await broker.offsetCommit({ ...committer, topics })
}

/** An empty list of `topics` asks for every topic in which the group has commits. */
export async function fetchOffsets(
  broker: Broker,
  groupId: string,
  topics: Parameters<Broker['offsetFetch']>[0]['topics'],
): Promise<CommittedOffset[]> {
  const { responses } = await broker.offsetFetch({ groupId, topics })
  return responses.flatMap(({ topic, partitions }) =>
    partitions.map(({ partition, offset, metadata }) => ({ topic, partition, offset: Number(offset), metadata })),
  )
}
