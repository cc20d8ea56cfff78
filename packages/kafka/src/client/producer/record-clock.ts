import type { Cluster } from '../cluster/cluster.js'
import type { LogReader } from '../fetching/log-reader.js'
import { OFFSETS_TOPIC } from '../group/offsets.js'

/** A clock that is behind by less is not corrected. */
const TOLERANCE_MS = 60_000
const MAX_PARTITIONS_READ = 3

/**
 * Gives records their timestamps. A topic with `CreateTime` expires records by those, so a slow clock shortens their
 * retention. Kafka has no request for its time, but the brokers date each commit in their offsets topic, which gives
 * a lower bound.
 */
export class RecordClock {
  private checking: Promise<void> | undefined
  /** Added to the monotonic clock, this gives a time that the brokers' clocks have already passed. */
  private brokerEpoch = -Infinity

  constructor(
    private readonly cluster: Cluster,
    private readonly logs: LogReader,
  ) {}

  /** The process's own time, unless `check` has found that to be behind. */
  now(): number {
    return Math.max(this.cluster.runtime.clock.now(), this.monotonic() + this.brokerEpoch)
  }

  monotonic(): number {
    return this.cluster.runtime.clock.monotonic()
  }

  /** Compares the clocks once. It never rejects: many accounts may not read the offsets topic, and some services have none. */
  check(): Promise<void> {
    const { clock, logger } = this.cluster.runtime
    return (this.checking ??= this.commitTimeAfter(clock.now() + TOLERANCE_MS).then(
      (time) => this.correct(time),
      (err: unknown) => logger.debug({ err }, "Cannot compare this process's clock with Kafka's"),
    ))
  }

  private correct(brokerTime: number): void {
    const { clock, logger } = this.cluster.runtime
    const behindMs = brokerTime - clock.now()
    if (behindMs <= TOLERANCE_MS) return
    this.brokerEpoch = brokerTime - clock.monotonic()
    const problem = `This process's clock is at least ${Math.floor(behindMs / 1000)} s behind Kafka's.`
    logger.warn({}, `${problem} Records get the later time, so that they do not expire early. Set the clock.`)
  }

  /** The time of a commit that was made after `time`, or 0 if there is none. */
  private async commitTimeAfter(time: number): Promise<number> {
    const topic = OFFSETS_TOPIC
    // This rejects at once for a missing topic, where the calls below would retry.
    await this.cluster.lookUp(topic)
    const firsts = await this.logs.offsetsAt(time, topic)
    const ends = await this.logs.offsetsAt('end', topic)
    // Read each partition's last record, and not its latest-dated one: a broker's clock may once have been ahead.
    const lasts = ends.flatMap((end, partition) =>
      (firsts[partition] ?? end) < end ? { topic, partition, from: end - 1, end } : [],
    )
    const times = await Promise.all(lasts.slice(0, MAX_PARTITIONS_READ).map((last) => this.logs.firstTimestamp(last)))
    return times.length === 0 ? 0 : Math.min(...times.map((each) => each ?? 0))
  }
}
