import { ignore } from 'waybill/transport'
import type { KafkaContext } from '../context.js'
import type { Partition } from './partition.js'

const INTERVAL_MS = 5000

/**
 * Deletes the finished records at the start of each partition of a subscription's wait and redrive topics. Kafka can
 * forget a group's offsets, but not where a log starts, so a group that has lost its offsets finds only the copies that
 * still wait.
 */
export class LogTrimmer {
  private running = Promise.resolve()
  private queued: Promise<void> | undefined
  private cancel: (() => void) | undefined
  private refused = false

  constructor(
    private readonly context: KafkaContext,
    private readonly owned: () => readonly Partition[],
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => this.cancel?.())
  }

  /** Trims within a few seconds, and again until nothing is left to trim. */
  trimSoon(): void {
    if (this.cancel !== undefined || this.untrimmed().length === 0) return
    this.cancel = this.context.clock.after(INTERVAL_MS, () => {
      this.cancel = undefined
      void this.trimNow()
    })
  }

  /** Trims all that is committed now. Never rejects: after a failure it tries again later. */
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
    const outcome = await this.context.client.admin.deleteRecords(topic, partition, offset, fingerprint)
    if (outcome === 'deleted') owned.logStart = offset
    else if (outcome === 'forbidden') this.refuse(topic)
  }

  private refuse(topic: string): void {
    if (this.refused) return
    this.refused = true
    const text =
      `Kafka does not let this account delete the finished records of ${topic}. Allow it Delete on that topic, ` +
      "or they cannot be told from waiting ones if Kafka forgets the group's offsets."
    this.context.logger.warn({ topic }, text)
  }
}
