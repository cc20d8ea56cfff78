import { messageOf, type Channel, type Clock, type ReceivedMessage } from 'waybill/transport'
import {
  fingerprintOf,
  RecordBuffer,
  splitBatches,
  type Batch,
  type DecompressionBudget,
  type FetchedLog,
  type LogRecord,
} from '../client/index.js'
import { sourceOffsetOf, withSourcePartition } from '../dead-letters/redrives.js'
import { COPY_ALLOWANCE_BYTES } from '../limits.js'
import { isForeign, topicOf } from '../topology/names.js'
import { fromRecord } from '../wire.js'
import type { Checkpoint } from './offsets/checkpoint.js'
import { OffsetTracker } from './offsets/offset-tracker.js'
import { PerKeyQuota, type Verdict } from './per-key-quota.js'

const REFETCH_AFTER_MS = 1000

interface PartitionSpec {
  readonly topic: string
  readonly partition: number
  readonly ordered: boolean
  /** The event's group that reads it. */
  readonly group?: string | undefined
  /** On an addressed channel: the subscription that reads it. Records for any other are passed over. */
  readonly address?: string | undefined
  /** Whether the partition is a delay tier of a wait topic. */
  readonly waiting?: boolean
  /** How long after it was written a record is due. */
  readonly delayMs: number
  /** Whether to skip a record that may have run, and not repeat it. */
  readonly atMostOnce?: boolean
  /** The topic's partition count, if the topic is an existing one where other clients choose a key's partition. */
  readonly foreignPartitions?: number | undefined
  /** In a redrive topic: the contract's partition of the same number. */
  readonly source?: Partition
}

/** Describes one of the `count` partitions of a contract's topic. */
export function specOf(channel: Channel, partition: number, count: number, acksFirst: boolean): PartitionSpec {
  const { ordered } = channel
  const atMostOnce = acksFirst || channel.transient === true
  const foreignPartitions = ordered && isForeign(channel) ? count : undefined
  return { topic: topicOf(channel), partition, ordered, atMostOnce, delayMs: 0, foreignPartitions }
}

/** A record on its way to the core. */
export class TakenRecord {
  constructor(
    readonly message: ReceivedMessage,
    readonly offset: number,
    readonly createdAt: number,
    readonly tracker: OffsetTracker,
    /** Whether it takes the last place in a commit's metadata, so that no record follows until one is settled. */
    readonly fillsCommit: boolean,
  ) {}
}

/**
 * One partition that this process owns: its fetched records, its offsets, and the choice of the record to deliver next.
 */
export class Partition {
  tracker: OffsetTracker
  /** Where the next fetch starts. */
  fetchFrom: number
  /** The first offset that the log still held when the broker last said so. */
  logStart = 0
  /** Which broker gave the last response, when that was applied, and when the log was last known to be unchanged. */
  lastFetch: { readonly node: number; readonly appliedAt: number; readonly verifiedAt: number } | undefined
  /** When records last arrived. */
  filledAt = 0
  /** The time at which `take` may return a record even if nothing is fetched or settled before then. */
  wakeAt = Infinity
  /**
   * No record is delivered until a commit has counted this process as an owner. Otherwise its crash would leave no
   * trace.
   */
  ownerState: 'unregistered' | 'registering' | 'registered' = 'unregistered'
  /**
   * The end offset of `spec.source` when records last arrived here. A redrive does not wait for offsets beyond it,
   * which a truncation removed.
   */
  sourceEnd = 0
  /** The next offset to look at. */
  private cursor: number
  private readonly buffer: RecordBuffer
  /** Why the next batch in the buffer cannot be decoded. It passed its CRC, so fetching it again would not help. */
  private unreadable: Error | undefined
  /** Why the last fetch brought no intact batch. */
  private corruption: Error | undefined
  /** No fetch starts before this time. */
  private refetchAt: number | undefined
  /** The first offset of the last fetched batch, if that batch did not begin at `fetchFrom`. */
  private unexpectedOffset: number | undefined
  private due: { readonly offset: number; readonly at: number } | undefined
  private keyQuota = new PerKeyQuota()

  constructor(
    readonly spec: PartitionSpec,
    checkpoint: Checkpoint,
    private readonly clock: Clock,
    decompressionBudget: DecompressionBudget,
  ) {
    this.buffer = new RecordBuffer(
      decompressionBudget,
      decompressionBudget.limit + (this.isCopyTopic ? COPY_ALLOWANCE_BYTES : 0),
    )
    this.tracker = new OffsetTracker(checkpoint)
    this.cursor = this.fetchFrom = checkpoint.offset
  }

  get label(): string {
    return `partition ${this.spec.partition} of ${this.spec.topic}`
  }

  /** Whether it belongs to a wait or redrive topic. */
  get isCopyTopic(): boolean {
    return this.spec.waiting === true || this.spec.source !== undefined
  }

  get isEmpty(): boolean {
    return this.buffer.isEmpty
  }

  /** The bytes that are fetched and not yet decompressed. A partition that must not be fetched now counts as full. */
  get bufferedBytes(): number {
    return this.refetchAt === undefined ? this.buffer.bytes : Infinity
  }

  /** Why this partition is blocked. Other partitions go on. */
  get error(): Error | undefined {
    return this.unreadable ?? this.corruption
  }

  /** Whether `fetchFrom` may move back at any moment, for a key whose records were skipped. */
  get mayRewind(): boolean {
    return this.keyQuota.skippedKeys > 0
  }

  /** Adds what a fetch from `fetchFrom` brought. */
  fill(fetched: FetchedLog): void {
    const batches: Batch[] = []
    try {
      for (const batch of splitBatches(fetched)) {
        // The CRC does not cover a batch's offset, so an unexpected offset is believed only when two fetches agree on
        // it.
        const confirmed = batch.first === this.fetchFrom || batch.first === this.unexpectedOffset
        this.unexpectedOffset = confirmed ? undefined : batch.first
        if (!confirmed) break
        if (batch.next <= this.fetchFrom) throw new Error('a batch has a corrupt offset')
        this.fetchFrom = batch.next
        this.tracker.addFingerprint(fingerprintOf(batch.bytes))
        batches.push(batch)
      }
    } catch (cause) {
      this.corruption = this.cannotRead(`offset ${this.fetchFrom}`, cause)
      this.refetchAt = this.clock.monotonic() + REFETCH_AFTER_MS
    }
    if (batches.length === 0) return
    this.corruption = undefined
    this.buffer.add(batches)
    this.filledAt = this.clock.monotonic()
  }

  /** Goes on at the oldest record that retention has left. */
  skipTo(logStart: number): void {
    this.fetchFrom = this.logStart = logStart
    this.corruption = undefined
  }

  /** The next record that may be delivered, given the `room` in the prefetch window. */
  take(room: number, now: number): TakenRecord | undefined {
    const { tracker } = this
    if (this.refetchAt !== undefined && now >= this.refetchAt) this.refetchAt = undefined
    this.wakeAt = this.refetchAt ?? Infinity
    for (;;) {
      const record = this.peek(now)
      if (record === undefined && !this.isEmpty) return undefined
      const offset = record?.offset ?? this.fetchFrom
      if (!tracker.hasRoomFor(this.cursor, offset)) return undefined
      // Finish the offsets before this record: nobody will acknowledge transaction markers, or aborted or deleted
      // records.
      tracker.finish(this.cursor, offset)
      this.cursor = offset
      if (record === undefined) return undefined
      const wanted = tracker.needsDelivery(offset)
      if (wanted && !this.isDue(record, now)) return undefined
      const message = wanted ? this.toMessage(record) : undefined
      const key = this.spec.ordered ? message?.key : undefined
      if (wanted && this.spec.source?.isBefore(Math.min(sourceOffsetOf(record), this.sourceEnd), key)) return undefined
      const verdict = key === undefined ? 'deliver' : this.admit(key, message?.onlyGroup, offset, room, now)
      if (typeof verdict === 'number') {
        this.wakeAt = verdict
        return undefined
      }
      this.buffer.pop()
      this.cursor++
      if (message === undefined || verdict === 'skip') continue
      if (this.spec.address !== undefined && message.onlyGroup !== this.spec.address) {
        tracker.finish(offset, offset + 1)
        continue
      }
      tracker.markInFlight(offset)
      const fillsCommit = !tracker.hasRoomFor(this.cursor, this.cursor)
      return new TakenRecord(message, offset, record.createdAt, tracker, fillsCommit)
    }
  }

  /** Whether the next record is not yet due, or cannot be read yet. */
  isWaiting(now: number): boolean {
    this.wakeAt = Infinity
    const record = this.peek(now)
    return record === undefined ? !this.isEmpty : this.tracker.needsDelivery(record.offset) && !this.isDue(record, now)
  }

  settle({ message, offset, tracker }: TakenRecord, finished: boolean): void {
    tracker.settle(offset, finished)
    if (tracker !== this.tracker || message.key === undefined) return
    const skippedFrom = this.keyQuota.settle(message.key, this.clock.monotonic())
    if (skippedFrom !== undefined && skippedFrom < this.cursor) this.seek(skippedFrom)
  }

  /** Call it before the last commit, so that the commit no longer counts this process as an owner. */
  leave(): void {
    this.ownerState = 'unregistered'
    this.tracker.setDelivering(false)
  }

  /** Reads again from the first unfinished record. */
  rewind(): void {
    this.seek(this.tracker.offset)
  }

  /** Recovers from a log that has diverged at `sameBefore`. Every offset from `target` on is unfinished again. */
  startOver(target: number, sameBefore: number): void {
    this.tracker = this.tracker.truncated(target, sameBefore)
    this.ownerState = 'unregistered'
    this.keyQuota = new PerKeyQuota()
    this.due = undefined
    this.logStart = 0
    this.rewind()
  }

  private seek(offset: number): void {
    this.cursor = this.fetchFrom = Math.max(offset, this.tracker.offset)
    this.buffer.clear()
    this.unreadable = this.corruption = this.refetchAt = undefined
    this.wakeAt = Infinity
  }

  /** Returns `undefined` if the buffer is empty, or if its next batch cannot be opened now. */
  private peek(now: number): LogRecord | undefined {
    if (this.unreadable !== undefined) return undefined
    try {
      const next = this.buffer.peek(this.cursor, now)
      if (typeof next !== 'number') return next
      this.wakeAt = next
    } catch (cause) {
      this.buffer.closeBatch()
      const { first = this.cursor, next = first + 1 } = this.buffer.nextBatch ?? {}
      this.unreadable = this.cannotRead(`offsets ${first} to ${next - 1}`, cause)
    }
    return undefined
  }

  private toMessage(record: LogRecord): ReceivedMessage {
    const { partition, foreignPartitions } = this.spec
    const message = fromRecord(record)
    return foreignPartitions === undefined ? message : withSourcePartition(message, partition, foreignPartitions)
  }

  /**
   * A migration takes the arrival of its probe as proof that all earlier records of the partition have been delivered. So
   * a record for another group, as a probe is, stays behind skipped ones. The partition comes back for them all.
   */
  private admit(key: string, onlyGroup: string | undefined, offset: number, room: number, now: number): Verdict {
    const forOthers = onlyGroup !== undefined && onlyGroup !== this.spec.group
    return forOthers && this.keyQuota.hasSkippedBefore(offset) ? 'skip' : this.keyQuota.admit(key, offset, room, now)
  }

  /** Whether a record of this key may still be delivered from before `offset`. A redrive waits until none can. */
  private isBefore(offset: number, key: string | undefined): boolean {
    return this.cursor < offset || (key !== undefined && this.keyQuota.hasSkipped(key))
  }

  private isDue({ offset, writtenAt }: LogRecord, now: number): boolean {
    const { delayMs } = this.spec
    if (delayMs === 0) return true
    // Use the writer's timestamp. By the broker's, a worker whose clock is ahead would find its own copies due at once,
    // and write them again and again. Cap the wait at the tier's delay, in case the writer's clock is ahead.
    if (this.due?.offset !== offset)
      this.due = { offset, at: now + delayMs + Math.min(0, writtenAt - this.clock.now()) }
    if (now < this.due.at) this.wakeAt = this.due.at
    return now >= this.due.at
  }

  private cannotRead(place: string, cause: unknown): Error {
    return new Error(`Cannot read the batch at ${place} of ${this.label}: ${messageOf(cause)}`, { cause })
  }
}
