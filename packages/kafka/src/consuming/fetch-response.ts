/** What a consumer does with one partition's part of a fetch's answer. */
import type { Cluster } from '../client/cluster/cluster.js'
import { fingerprintBefore, divergenceOf, type Divergence } from '../client/fetching/divergence.js'
import { throwOnError, Code } from '../client/errors.js'
import type { RequestSender } from '../client/cluster/broker-connection.js'
import type { Partition } from './partition.js'
import type { FetchedPartition } from '../client/protocol/broker.js'

/** A log is taken to be unchanged between two answers of one broker that were made less than this apart. */
const UNCHANGED_WITHIN_MS = 200

/** The fetch that was answered. */
interface SentFetch {
  readonly from: number
  readonly node: number
  /** To that node, for requests that do not wait. */
  readonly connection: RequestSender
  /** By the monotonic clock, and no later than the request left. */
  readonly sentAt: number
  /** False once the partition has gone back, or been filled by another fetch. */
  isCurrent(): boolean
  gap(detail: string): void
}

/** No record gets into the partition before the log that it came from is known to be the one that was read so far. */
export async function applyFetchResponse(
  cluster: Cluster,
  partition: Partition,
  response: FetchedPartition,
  fetched: SentFetch,
): Promise<void> {
  const { clock } = cluster.context
  const { spec, tracker, lastFetch: last } = partition
  const { from, node, connection } = fetched
  partition.lastFetch = undefined
  const outOfRange = response.errorCode === Code.OFFSET_OUT_OF_RANGE
  if (!outOfRange) throwOnError(response.errorCode, partition.label)

  const now = clock.monotonic()
  const short = outOfRange || tracker.furthest > Math.max(from, response.highWatermark)
  const interrupted = last?.node !== node || fetched.sentAt - last.takenAt > UNCHANGED_WITHIN_MS
  // A request that waited may have waited on the way. That matters only once records come, so idling costs nothing.
  const knownAt = last?.knownAt ?? -Infinity
  const recent = now - knownAt <= UNCHANGED_WITHIN_MS
  const verifies = short || interrupted || (!recent && response.log.length > 0)
  if (verifies && !(await verifyLog(cluster, partition, fetched, short ? undefined : response.logStart))) return

  if (outOfRange) {
    const start = await cluster.offsetAt('beginning', spec.topic, spec.partition, connection)
    if (!fetched.isCurrent()) return
    if (start <= from)
      throw new Error(`Kafka says that offset ${from} of ${partition.label} is out of range, and it is not`)
    fetched.gap(`offsets ${from} to ${start - 1} of ${partition.label} are gone`)
    partition.skipTo(start)
    return
  }
  const source = spec.source?.spec
  if (source !== undefined && response.log.length > 0) {
    partition.sourceEnd = await cluster.offsetAt('end', source.topic, source.partition)
  }
  if (!fetched.isCurrent()) return
  partition.logStart = response.logStart
  partition.fill(response)
  partition.lastFetch = {
    node,
    takenAt: clock.monotonic(),
    knownAt: verifies ? now : recent ? fetched.sentAt : knownAt,
  }
}

/** Whether the answer may be used. `logStart` is absent if the log seems shorter than the position. */
async function verifyLog(
  cluster: Cluster,
  partition: Partition,
  fetched: SentFetch,
  logStart: number | undefined,
): Promise<boolean> {
  const { spec, tracker } = partition
  const log = { topic: spec.topic, partition: spec.partition, connection: fetched.connection }
  const [fingerprints, furthest] = [[...tracker.fingerprints], Math.max(tracker.furthest, fetched.from)]
  const coveredTo = fingerprints.at(-1)?.next ?? 0
  const isCurrent = (): boolean => fetched.isCurrent() && partition.tracker === tracker
  if (logStart === undefined || coveredTo > logStart) {
    const divergence = await divergenceOf(cluster, log, fingerprints, furthest)
    if (!isCurrent()) return false
    if (divergence !== undefined) {
      recover(cluster, partition, divergence, fetched)
      return false
    }
  }
  // An older release, a tool or a skip has left a position that no anchor reaches.
  if (logStart !== undefined && furthest > coveredTo && (coveredTo === 0 || furthest > logStart)) {
    const fingerprint = await fingerprintBefore(cluster, log, furthest)
    if (fingerprint !== undefined && isCurrent()) tracker.fingerprint(fingerprint, true)
  }
  return isCurrent()
}

function recover(cluster: Cluster, partition: Partition, divergence: Divergence, fetched: SentFetch): void {
  const { sameBefore, newFrom } = divergence
  const { label, spec } = partition
  const skips = spec.atMostOnce === true
  const resumeAt = skips ? newFrom : sameBefore
  const doubt = `offsets ${sameBefore} to ${newFrom - 1} may be old or new, and are ${skips ? 'not ' : ''}delivered again`
  const detail =
    `${label} no longer holds what was read of it, so its topic was made again or its log was cut. ` +
    `Reading goes on at offset ${Math.min(resumeAt, partition.tracker.offset)}${sameBefore < newFrom ? `: ${doubt}` : ''}`
  cluster.context.logger.warn({ offset: fetched.from }, `Kafka's ${detail}.`)
  partition.startOver(resumeAt, sameBefore)
  fetched.gap(detail)
}
