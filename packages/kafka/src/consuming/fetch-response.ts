/** Checks one partition's part of a fetch response, and adds its records to the partition. */
import type { Logger } from 'waybill/transport'
import {
  Code,
  divergenceOf,
  fingerprintBefore,
  throwOnError,
  type Divergence,
  type FetchedPartition,
  type LogReader,
} from '../client/index.js'
import type { KafkaContext } from '../context.js'
import type { Partition } from './partition.js'

/** A broker cannot lose the end of a log and serve it again between two responses that were made less than this apart. */
const UNCUT_WITHIN_MS = 200

/** A topic can be made again more quickly. An idle broker with its data in memory needs about three times this. */
const SAME_TOPIC_WITHIN_MS = 20

/** The fetch that the response belongs to. */
interface SentFetch {
  readonly from: number
  readonly node: number
  /** Asks that same node. */
  readonly logs: LogReader
  /** On the monotonic clock, and no later than the request left. */
  readonly sentAt: number
  /** When the consumer last noticed that the topic was made again. */
  readonly topicChangedAt: number
  /** False before Kafka 2.8. */
  readonly hasTopicId: boolean
  /** False once the partition has gone back to an earlier offset or been filled by another fetch, or its topic is new. */
  isCurrent(): boolean
  gap(detail: string): void
  /** Looks at the topic's id, and with `report` emits a gap if the id has changed. */
  checkTopicId(report: boolean): Promise<void>
}

/** No record gets into the partition until the log that it came from is known to be the one that was read so far. */
export async function applyFetchResponse(
  { client, clock, logger }: KafkaContext,
  partition: Partition,
  response: FetchedPartition,
  sent: SentFetch,
): Promise<void> {
  const { spec, tracker, lastFetch: last } = partition
  const { from, node } = sent
  partition.lastFetch = undefined
  const outOfRange = response.errorCode === Code.OFFSET_OUT_OF_RANGE
  if (!outOfRange) throwOnError(response.errorCode, partition.label)

  const now = clock.monotonic()
  const seemsTruncated = outOfRange || tracker.furthest > Math.max(from, response.highWatermark)
  const interrupted = last?.node !== node || sent.sentAt - last.appliedAt > UNCUT_WITHIN_MS
  // A slow response may have been held up on its way, while the log changed. That matters only if it brings records,
  // so an idle consumer makes no extra request.
  const verifiedAt = last?.verifiedAt ?? -Infinity
  // A reply is matched by its id, whatever log it came from. So it waits for no check while fetches follow each other.
  const isSameTopic = spec.address !== undefined || now - verifiedAt <= SAME_TOPIC_WITHIN_MS
  const recent = isSameTopic || (sent.hasTopicId && now - verifiedAt <= UNCUT_WITHIN_MS)
  const verifies =
    seemsTruncated || interrupted || verifiedAt < sent.topicChangedAt || (!recent && response.log.length > 0)
  if (verifies && !(await verifyLog(partition, sent, seemsTruncated ? undefined : response.logStart, logger))) return
  // One request for the id serves all partitions. If it has changed, the next fetch compares the log and reports the loss.
  if (!verifies && recent && !isSameTopic) await sent.checkTopicId(tracker.fingerprints.length === 0)

  if (outOfRange) {
    const start = await sent.logs.offsetAt('beginning', spec.topic, spec.partition)
    if (!sent.isCurrent()) return
    if (start <= from) {
      throw new Error(`Kafka says that offset ${from} of ${partition.label} is out of range, and it is not`)
    }
    sent.gap(`offsets ${from} to ${start - 1} of ${partition.label} are gone`)
    partition.skipTo(start)
    return
  }
  const source = spec.source?.spec
  if (source !== undefined && response.log.length > 0) {
    partition.sourceEnd = await client.logs.offsetAt('end', source.topic, source.partition)
  }
  if (!sent.isCurrent()) return
  partition.logStart = response.logStart
  partition.fill(response)
  // A check covers only earlier records. This response's own records may be as old as its request.
  partition.lastFetch = {
    node,
    appliedAt: clock.monotonic(),
    verifiedAt: verifies || recent ? sent.sentAt : verifiedAt,
  }
}

/**
 * Compares the log with the partition's fingerprints, and returns whether the response may be used. `logStart` is absent
 * if the log seems to end before the position.
 */
async function verifyLog(
  partition: Partition,
  sent: SentFetch,
  logStart: number | undefined,
  logger: Logger,
): Promise<boolean> {
  const { spec, tracker } = partition
  const [fingerprints, furthest] = [[...tracker.fingerprints], Math.max(tracker.furthest, sent.from)]
  const coveredTo = fingerprints.at(-1)?.next ?? 0
  const isCurrent = (): boolean => sent.isCurrent() && partition.tracker === tracker
  if (coveredTo === 0) await sent.checkTopicId(true)
  if (!isCurrent()) return false
  if (logStart === undefined || coveredTo > logStart) {
    const divergence = await divergenceOf(sent.logs, spec, fingerprints, furthest)
    if (!isCurrent()) return false
    if (divergence !== undefined) {
      recover(partition, divergence, sent, logger)
      // If the topic is new, its other partitions must be verified too. The loss has just been reported.
      await sent.checkTopicId(false)
      return false
    }
  }
  // No fingerprint reaches the position if 0.1.0 or a tool committed it, or if the consumer skipped ahead.
  if (logStart !== undefined && furthest > coveredTo && (coveredTo === 0 || furthest > logStart)) {
    const fingerprint = await fingerprintBefore(sent.logs, spec, furthest)
    if (fingerprint !== undefined && isCurrent()) tracker.addFingerprint(fingerprint, true)
  }
  return isCurrent()
}

function recover(partition: Partition, { sameBefore, newFrom }: Divergence, sent: SentFetch, logger: Logger): void {
  const { label, spec } = partition
  const skips = spec.atMostOnce === true
  const resumeAt = skips ? newFrom : sameBefore
  const doubt = `offsets ${sameBefore} to ${newFrom - 1} may be old or new, and are ${skips ? 'not ' : ''}delivered again`
  const detail =
    `${label} no longer holds what was read of it, so its topic was made again or its log was cut. ` +
    `Reading goes on at offset ${Math.min(resumeAt, partition.tracker.offset)}${sameBefore < newFrom ? `: ${doubt}` : ''}`
  logger.warn({ offset: sent.from }, `Kafka's ${detail}.`)
  partition.startOver(resumeAt, sameBefore)
  sent.gap(detail)
}
