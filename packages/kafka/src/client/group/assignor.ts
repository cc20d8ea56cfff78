import kafkajs from 'kafkajs'
import { z } from 'zod'

/** Partition numbers by topic. */
export type TopicPartitions = Readonly<Partial<Record<string, readonly number[]>>>

/** What a member sends with JoinGroup. It travels as JSON, so the names of its fields must not change. */
export interface MemberSubscription {
  /** The topics that the member reads, each with its number of partitions. */
  readonly topics: Readonly<Record<string, number>>
  /** The partitions that the member still owns. */
  readonly owned: TopicPartitions
}

/** What a member gets from SyncGroup. It must give up any other partitions that it owns, and then join again. */
export interface Assignment {
  readonly partitions: TopicPartitions
  /** Whether some partition is unassigned until its owner gives it up, so that another rebalance will follow. */
  readonly unsettled: boolean
}

/** The group protocol's name, on which all members of a group must agree. A change to `assign` needs a new name. */
export const ASSIGNOR_NAME = 'waybill-cooperative-1'

interface AssignedMember {
  readonly id: string
  readonly subscription: MemberSubscription
  readonly partitions: Record<string, number[]>
}

/**
 * The cooperative, sticky assignor: it spreads each topic evenly over its subscribers, and moves as few partitions as
 * it can. No member gets a partition that another still owns, so members can keep working through a rebalance.
 */
export function assign(subscriptions: ReadonlyMap<string, MemberSubscription>): Map<string, Assignment> {
  const members = [...subscriptions]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([id, subscription]): AssignedMember => ({ id, subscription, partitions: {} }))
  let unsettled = false
  for (const topic of new Set(members.flatMap(({ subscription }) => Object.keys(subscription.topics)))) {
    const readers = members
      .filter(({ subscription }) => topic in subscription.topics)
      .map((member) => ({ member, owned: member.subscription.owned[topic] ?? [] }))
      .sort((a, b) => b.owned.length - a.owned.length)
    const count = Math.max(...readers.map(({ member }) => member.subscription.topics[topic] ?? 0))
    const taken = new Set(members.flatMap(({ subscription }) => subscription.owned[topic] ?? []))
    const free = Array.from({ length: count }, (_, partition) => partition).filter((partition) => !taken.has(partition))
    for (const [rank, { member, owned }] of readers.entries()) {
      const quota = Math.floor(count / readers.length) + (rank < count % readers.length ? 1 : 0)
      const kept = owned.slice(0, quota)
      member.partitions[topic] = [...kept, ...free.splice(0, quota - kept.length)]
      unsettled ||= kept.length < owned.length
    }
  }
  return new Map(members.map(({ id, partitions }) => [id, { partitions, unsettled }]))
}

// Kafka's standard encodings let the broker see which topics' offsets are in use, and its tools show who reads what.
const { MemberMetadata, MemberAssignment } = kafkajs.AssignerProtocol

const subscriptionSchema = z.object({
  topics: z.record(z.string(), z.int()),
  owned: z.record(z.string(), z.array(z.int())),
})
const assignmentSchema = z.object({ unsettled: z.boolean() })

export function encodeSubscription(subscription: MemberSubscription): Buffer {
  return MemberMetadata.encode({ version: 0, topics: Object.keys(subscription.topics), userData: toJson(subscription) })
}

export function decodeSubscription(bytes: Buffer): MemberSubscription {
  return subscriptionSchema.parse(JSON.parse(String(MemberMetadata.decode(bytes)?.userData)))
}

export function encodeAssignment({ partitions, unsettled }: Assignment): Buffer {
  const assignment = partitions as Record<string, number[]>
  return MemberAssignment.encode({ version: 0, assignment, userData: toJson({ unsettled }) })
}

/** `undefined`: the assignment was not made by this assignor. */
export function decodeAssignment(bytes: Buffer): Assignment | undefined {
  const decoded = MemberAssignment.decode(bytes)
  // kafkajs's types leave out that `userData` may be null.
  const userData = decoded?.userData as Buffer | null | undefined
  if (decoded === null || !userData?.length) return undefined
  return { partitions: decoded.assignment, ...assignmentSchema.parse(JSON.parse(String(userData))) }
}

function toJson(value: object): Buffer {
  return Buffer.from(JSON.stringify(value))
}
