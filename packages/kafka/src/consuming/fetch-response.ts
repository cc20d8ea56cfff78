/** What a consumer does with one partition's part of a fetch's answer. */
import type { Cluster } from '../client/cluster/cluster.js'
import { anchorBefore, divergenceOf, type Divergence } from '../client/fetching/divergence.js'
import { check, Code } from '../client/errors.js'
import type { Line } from '../client/cluster/broker-connection.js'
import type { Partition } from './partition.js'
import type { FetchedPartition } from '../client/protocol/broker.js'

/** A log is taken to be unchanged between two answers of one broker that were made less than this apart. */
const UNCHANGED_WITHIN_MS = 200

/** The fetch that was answered. */
interface Fetched {
  readonly from: number
  readonly node: number
  /** To that node, for requests that do not wait. */
  readonly line: Line
  /** By the monotonic clock, and no later than the request left. */
  readonly sentAt: number
  /** False once the partition has gone back, or been filled by another fetch. */
  isCurrent(): boolean
  gap(detail: string): void
}

/** No record gets into the partition before the log that it came from is known to be the one that was read so far. */
export async function takeAnswer(
  cluster: Cluster,
  partition: Partition,
  answer: FetchedPartition,
  fetched: Fetched,
): Promise<void> {
  const { clock } = cluster.context
  const { spec, ledger, lastFetch: last } = partition
  const { from, node, line } = fetched
  partition.lastFetch = undefined
  const outOfRange = answer.errorCode === Code.OFFSET_OUT_OF_RANGE
  if (!outOfRange) check(answer.errorCode, partition.title)

  const now = clock.monotonic()
  const short = outOfRange || ledger.furthest > Math.max(from, answer.highWatermark)
  const interrupted = last?.node !== node || fetched.sentAt - last.takenAt > UNCHANGED_WITHIN_MS
  // A request that waited may have waited on the way. That matters only once records come, so idling costs nothing.
  const knownAt = last?.knownAt ?? -Infinity
  const recent = now - knownAt <= UNCHANGED_WITHIN_MS
  const compares = short || interrupted || (!recent && answer.log.length > 0)
  if (compares && !(await compare(cluster, partition, fetched, short ? undefined : answer.logStart))) return

  if (outOfRange) {
    const start = await cluster.offsetAt('beginning', spec.topic, spec.partition, line)
    if (!fetched.isCurrent()) return
    if (start <= from)
      throw new Error(`Kafka says that offset ${from} of ${partition.title} is out of range, and it is not`)
    fetched.gap(`offsets ${from} to ${start - 1} of ${partition.title} are gone`)
    partition.skipTo(start)
    return
  }
  const source = spec.source?.spec
  if (source !== undefined && answer.log.length > 0) {
    partition.sourceEnd = await cluster.offsetAt('end', source.topic, source.partition)
  }
  if (!fetched.isCurrent()) return
  partition.logStart = answer.logStart
  partition.fill(answer)
  partition.lastFetch = {
    node,
    takenAt: clock.monotonic(),
    knownAt: compares ? now : recent ? fetched.sentAt : knownAt,
  }
}

/** Whether the answer may be used. `logStart` is absent if the log seems shorter than the position. */
async function compare(
  cluster: Cluster,
  partition: Partition,
  fetched: Fetched,
  logStart: number | undefined,
): Promise<boolean> {
  const { spec, ledger } = partition
  const log = { topic: spec.topic, partition: spec.partition, line: fetched.line }
  const [anchors, furthest] = [[...ledger.anchors], Math.max(ledger.furthest, fetched.from)]
  const anchoredTo = anchors.at(-1)?.next ?? 0
  const isCurrent = (): boolean => fetched.isCurrent() && partition.ledger === ledger
  if (logStart === undefined || anchoredTo > logStart) {
    const divergence = await divergenceOf(cluster, log, anchors, furthest)
    if (!isCurrent()) return false
    if (divergence !== undefined) {
      recover(cluster, partition, divergence, fetched)
      return false
    }
  }
  // An older release, a tool or a skip has left a position that no anchor reaches.
  if (logStart !== undefined && furthest > anchoredTo && (anchoredTo === 0 || furthest > logStart)) {
    const anchor = await anchorBefore(cluster, log, furthest)
    if (anchor !== undefined && isCurrent()) ledger.anchor(anchor, true)
  }
  return isCurrent()
}

function recover(cluster: Cluster, partition: Partition, divergence: Divergence, fetched: Fetched): void {
  const { sameBefore, newFrom } = divergence
  const { title, spec } = partition
  const skips = spec.atMostOnce === true
  const resumeAt = skips ? newFrom : sameBefore
  const doubt = `offsets ${sameBefore} to ${newFrom - 1} may be old or new, and are ${skips ? 'not ' : ''}delivered again`
  const detail =
    `${title} no longer holds what was read of it, so its topic was made again or its log was cut. ` +
    `Reading goes on at offset ${Math.min(resumeAt, partition.ledger.offset)}${sameBefore < newFrom ? `: ${doubt}` : ''}`
  cluster.context.logger.warn({ offset: fetched.from }, `Kafka's ${detail}.`)
  partition.startOver(resumeAt, sameBefore)
  fetched.gap(detail)
}
