/**
 * A topic with `CreateTime` expires records by their writers' timestamps, so a slow clock shortens their lives. Kafka
 * has no request for its time, but the brokers date each commit in their offsets topic, which gives a lower bound.
 */
import type { Clock } from '@waybill/core/transport'
import type { Cluster } from '../cluster/cluster.js'
import { OFFSETS_TOPIC } from '../../topology/names.js'
import { firstTimeOf } from '../fetching/log-reader.js'

/** A clock that is behind by less is left alone. */
const TOLERANCE_MS = 60_000
const MAX_PARTITIONS_READ = 3

const checks = new WeakMap<Cluster, Promise<void>>()
/** Added to the monotonic clock, it gives a time that the brokers have passed. */
const epochs = new WeakMap<Cluster, number>()

/** The clock that dates records: the process's own, unless `checkClock` has found it to be behind. */
export function recordClockOf(cluster: Cluster): Clock {
  const { clock } = cluster.context
  return {
    now: () => Math.max(clock.now(), clock.monotonic() + (epochs.get(cluster) ?? -Infinity)),
    monotonic: () => clock.monotonic(),
    after: (...timer) => clock.after(...timer),
  }
}

/** Once for each connection. It never rejects: many accounts may not read that topic, and some services have none. */
export function checkClock(cluster: Cluster): Promise<void> {
  const { clock, logger } = cluster.context
  const correct = (time: number): void => {
    const behindMs = time - clock.now()
    if (behindMs <= TOLERANCE_MS) return
    epochs.set(cluster, time - clock.monotonic())
    const problem = `This process's clock is at least ${Math.floor(behindMs / 1000)} s behind Kafka's.`
    logger.warn({}, `${problem} Records get the later time, so that they do not expire early. Set the clock.`)
  }
  const throwOnError =
    checks.get(cluster) ??
    laterCommitTime(cluster, clock.now() + TOLERANCE_MS).then(correct, (err: unknown) =>
      logger.debug({ err }, "Cannot compare this process's clock with Kafka's"),
    )
  checks.set(cluster, throwOnError)
  return throwOnError
}

/** The time of a commit that was made after `time`, or 0 if there is none. */
async function laterCommitTime(cluster: Cluster, time: number): Promise<number> {
  const topic = OFFSETS_TOPIC
  // Unlike the calls below, this does not wait for a topic that is missing.
  await cluster.lookUp(topic)
  const firsts = await cluster.offsetsAt(time, topic)
  const ends = await cluster.offsetsAt('end', topic)
  const later = ends.flatMap((end, partition) =>
    (firsts[partition] ?? end) < end ? { topic, partition, from: end - 1, end } : [],
  )
  // The last records, and not the latest-dated ones: a broker's clock may once have been ahead.
  const times = await Promise.all(later.slice(0, MAX_PARTITIONS_READ).map((last) => firstTimeOf(cluster, last)))
  return times.length === 0 ? 0 : Math.min(...times.map((each) => each ?? 0))
}
