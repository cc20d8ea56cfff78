import { ignore } from '@waybill/core/transport'
import type { Cluster } from '../client/cluster/cluster.js'
import { startsWithBatch } from '../client/fetching/divergence.js'
import { Code, ignoreCodes, hasCode } from '../client/errors.js'
import { fetchOne } from '../client/fetching/log-reader.js'
import type { Partition } from './partition.js'
import type { Broker } from '../client/protocol/broker.js'

const INTERVAL_MS = 5000

const DELETE_RECORDS = 21

/**
 * Deletes the finished start of each partition of a subscription's wait and redrive topics. Kafka forgets a group's
 * offsets, but not where a log starts, so a group that has lost them finds only the copies that still wait.
 */
export class LogTrimmer {
  private running = Promise.resolve()
  private queued: Promise<void> | undefined
  private cancel: (() => void) | undefined
  private refused = false

  constructor(
    private readonly cluster: Cluster,
    private readonly owned: () => readonly Partition[],
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => this.cancel?.())
  }

  /** Trims within a few seconds, and again until nothing is left to trim. */
  trimSoon(): void {
    if (this.cancel !== undefined || this.untrimmed().length === 0) return
    this.cancel = this.cluster.context.clock.after(INTERVAL_MS, () => {
      this.cancel = undefined
      void this.trimNow()
    })
  }

  /** Trims all that is committed now. Never rejects: a failure costs only another try. */
  trimNow(): Promise<void> {
    return (this.queued ??= this.running =
      this.running.then(async () => {
        this.queued = undefined
        await Promise.all(this.untrimmed().map((partition) => this.trim(partition).catch(ignore)))
        this.trimSoon()
      }))
  }

  private untrimmed(): Partition[] {
    if (this.refused || this.signal.aborted) return []
    return this.owned().filter(({ isCopyTopic, tracker, logStart }) => isCopyTopic && tracker.storedOffset > logStart)
  }

  private async trim(owned: Partition): Promise<void> {
    const { topic, partition } = owned.spec
    const { storedOffset: offset, fingerprints } = owned.tracker
    const fingerprint = fingerprints.find(({ next }) => next >= offset)
    if (fingerprint === undefined) return
    await this.cluster.requestLeader(topic, partition, async (broker) => {
      // In a log that has diverged, the same offsets are copies that have not run. Both requests share one socket.
      const response = await fetchOne(broker, { topic, partition, from: fingerprint.next - 1, maxBytes: 1 })
      if (response === undefined || !startsWithBatch(response, fingerprint)) return
      if (await deleteBefore(broker, topic, partition, offset)) owned.logStart = offset
      else this.refuse(topic)
    })
  }

  private refuse(topic: string): void {
    if (this.refused) return
    this.refused = true
    const text =
      `Kafka does not let this account delete the finished records of ${topic}. Allow it Delete on that topic, ` +
      "or they cannot be told from waiting ones if Kafka forgets the group's offsets."
    this.cluster.context.logger.warn({ topic }, text)
  }
}

/** Whether this account can trim a topic. It deletes nothing. */
export function mayTrim(cluster: Cluster, topic: string): Promise<boolean> {
  return cluster.retry(() => cluster.requestLeader(topic, 0, (broker) => deleteBefore(broker, topic, 0, 0)))
}

/** False if the broker forbids it. */
async function deleteBefore(broker: Broker, topic: string, partition: number, offset: number): Promise<boolean> {
  if (broker.versions[DELETE_RECORDS] === undefined) return false
  try {
    // The leader deletes at once. Waiting for its followers would hold up the socket's other requests.
    await broker
      .deleteRecords({ topics: [{ topic, partitions: [{ partition, offset }] }], timeout: 0 })
      .catch((error: unknown) => {
        throw (error as { partitions?: { error: unknown }[] }).partitions?.[0]?.error ?? error
      })
      .catch(ignoreCodes(Code.REQUEST_TIMED_OUT))
    return true
  } catch (error) {
    if (hasCode(error, Code.TOPIC_AUTHORIZATION_FAILED, Code.POLICY_VIOLATION)) return false
    throw error
  }
}
