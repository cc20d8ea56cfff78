/** Compares a position's anchors with what a partition holds now. */
import { addAnchor, anchorOf, type Anchor } from '../../consuming/offsets/fingerprints.js'
import { furthestOf, type Checkpoint } from '../../consuming/offsets/checkpoint.js'
import type { Cluster } from '../cluster/cluster.js'
import { check, Code, errorFor } from '../errors.js'
import type { Line } from '../cluster/broker-connection.js'
import { fetchOne } from './log-reader.js'
import type { FetchedPartition } from '../protocol/broker.js'
import { AT, splitBatches } from '../protocol/batch-reader.js'

/** A partition, and the line to ask it on. Default: the shared one to its leader. */
interface Log {
  readonly topic: string
  readonly partition: number
  readonly line?: Line
}

/** The records between the two offsets may be ones that were read, or new ones. */
export interface Divergence {
  /** All before this offset is as it was read. */
  readonly sameBefore: number
  /** All from this offset on is new. */
  readonly newFrom: number
}

/** `undefined`: the log is the one that was read, as far as it can still show. Rejects if it cannot tell now. */
export async function divergenceOf(
  cluster: Cluster,
  log: Log,
  anchors: readonly Anchor[],
  furthest: number,
): Promise<Divergence | undefined> {
  const { topic, partition, line } = log
  const newest = anchors.at(-1)
  if (newest !== undefined && newest.next >= furthest && holds(await batchAt(cluster, log, newest.next - 1), newest)) {
    return undefined
  }
  // A former leader still answers fetches, from a log that may be behind, and so does a new one. Both refuse these.
  const start = await cluster.offsetAt('beginning', topic, partition, line)
  const end = await cluster.offsetAt('end', topic, partition, line)
  // An open transaction holds `end` back, and another client may have committed an offset beyond it.
  const short = end < furthest && isOutOfRange(await batchAt(cluster, log, furthest))
  let [sameBefore, newFrom] = [start, short ? end : Infinity]
  for (const anchor of anchors.toReversed()) {
    if (anchor.next <= start) break
    if (anchor.next <= end && (await stillHolds(cluster, log, anchor))) {
      sameBefore = anchor.next
      break
    }
    newFrom = Math.min(anchor.first, end)
  }
  return newFrom === Infinity ? undefined : { sameBefore, newFrom: Math.max(sameBefore, newFrom) }
}

/** An anchor for a position that was not reached by reading. `undefined`: the log shows no sound batch there. */
export async function anchorBefore(cluster: Cluster, log: Log, offset: number): Promise<Anchor | undefined> {
  const answer = await batchAt(cluster, log, offset - 1)
  if (isOutOfRange(answer)) {
    const start = await cluster.offsetAt('beginning', log.topic, log.partition, log.line)
    return start >= offset ? { first: offset, next: offset, hash: 0 } : undefined
  }
  try {
    const [batch] = splitBatches(answer)
    return batch && anchorOf(batch.bytes)
  } catch {
    // The batch lies before the position, so its damage must not stop the reader.
    return undefined
  }
}

/** The positions in a topic's partitions, each with an anchor at its end. */
export function anchored(cluster: Cluster, topic: string, checkpoints: readonly Checkpoint[]): Promise<Checkpoint[]> {
  return Promise.all(
    checkpoints.map(async (checkpoint, partition) => {
      const [anchors, furthest] = [[...(checkpoint.anchors ?? [])], furthestOf(checkpoint)]
      if (anchors.length > 0 || furthest === 0) return checkpoint
      const anchor = await cluster.patiently(() => anchorBefore(cluster, { topic, partition }, furthest))
      if (anchor !== undefined) addAnchor(anchors, anchor)
      return { ...checkpoint, anchors }
    }),
  )
}

/** Whether the answer to a fetch of the anchor's last offset begins with that batch. */
export function holds({ log }: FetchedPartition, anchor: Anchor): boolean {
  if (log.length < AT.records) return false
  const found = anchorOf(log)
  return found.next === anchor.next && found.hash === anchor.hash
}

/** For an offset that the log is known to hold. Only a sound batch counts as another one. */
async function stillHolds(cluster: Cluster, log: Log, anchor: Anchor): Promise<boolean> {
  const answer = await batchAt(cluster, log, anchor.next - 1)
  if (holds(answer, anchor)) return true
  if (splitBatches(answer).length > 0) return false
  throw errorFor(Code.LEADER_NOT_AVAILABLE, `partition ${log.partition} of ${log.topic}`)
}

function isOutOfRange({ errorCode }: FetchedPartition): boolean {
  return errorCode === Code.OFFSET_OUT_OF_RANGE
}

/** Waits out a quota, since giving up would waste the fetch that this one vouches for, and spend the quota again. */
async function batchAt(cluster: Cluster, { topic, partition, line }: Log, from: number): Promise<FetchedPartition> {
  const throttled = new Error(`Kafka returned nothing at offset ${from} of ${topic}`)
  const request = { topic, partition, from, maxBytes: 1 }
  const ask = async (): Promise<FetchedPartition> => {
    const answer = await cluster.askLeader(
      topic,
      partition,
      async (broker) => {
        const answer = await fetchOne(broker, request)
        if (answer !== undefined && !isOutOfRange(answer)) check(answer.errorCode, `partition ${partition} of ${topic}`)
        return answer
      },
      line && ((): Line => line),
    )
    if (answer === undefined) throw throttled
    return answer
  }
  return cluster.patiently(ask, (error) => error === throttled)
}
