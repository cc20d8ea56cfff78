import kafkajs from 'kafkajs'
import { z } from 'zod'

/** Partition numbers by topic. */
export type TopicPartitions = Readonly<Partial<Record<string, readonly number[]>>>

/** What a member says when it joins. */
export interface MemberSubscription {
  /** The topics that it reads, each with its number of partitions. */
  readonly topics: Readonly<Record<string, number>>
  /** The partitions that it has not let go of. */
  readonly owned: TopicPartitions
}

/** What a member is told. It must let go of whatever else it owns, and then join again. */
export interface Assignment {
  readonly partitions: TopicPartitions
  /** Whether some partition waits for its owner to let go, so that another rebalance will follow. */
  readonly unsettled: boolean
}

/** Members of one group must agree on this. A change in the rules needs a new name. */
export const ASSIGNOR_NAME = 'waybill-cooperative-1'

interface AssignedMember {
  readonly id: string
  readonly subscription: MemberSubscription
  readonly partitions: Record<string, number[]>
}

/**
 * Spreads each topic evenly over its readers and moves as little as it can. No member gets a partition that another
 * still owns, so members can keep working through a rebalance.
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

// The standard envelopes let the broker see which offsets are in use, and its tools show who reads what.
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

/** `undefined`: it is not from a Waybill member. */
export function decodeAssignment(bytes: Buffer): Assignment | undefined {
  const decoded = MemberAssignment.decode(bytes)
  // kafkajs's types hide that it may be null.
  const userData = decoded?.userData as Buffer | null | undefined
  if (decoded === null || !userData?.length) return undefined
  return { partitions: decoded.assignment, ...assignmentSchema.parse(JSON.parse(String(userData))) }
}

function toJson(value: object): Buffer {
  return Buffer.from(JSON.stringify(value))
}
