import { WaybillError, messageOf, type Channel, type Clock, type ReceivedMessage } from '@waybill/core/transport'
import type { Checkpoint } from './checkpoint.js'
import { Ledger } from './ledger.js'
import { isForeign, topicOf } from './names.js'
import type { FetchedPartition } from './protocol.js'
import { recordsOf, splitBatches, type Batch, type LogRecord } from './records.js'
import { placeOf, withOrigin } from './redrives.js'
import { KeyShares } from './shares.js'
import { fromRecord } from './wire.js'

interface PartitionSpec {
  readonly topic: string
  readonly partition: number
  readonly ordered: boolean
  /** Whether it is a tier of a wait topic. */
  readonly waiting?: boolean
  /** How long after it was written a record is due. */
  readonly delayMs: number
  readonly transient?: boolean | undefined
  /** The size of the topic, if other clients choose a key's partition in it. */
  readonly foreignPartitions?: number | undefined
  /** In a redrive topic: the partition that this one goes with. */
  readonly source?: Partition
}

/** For one of the `count` partitions of a contract's topic. */
export function specOf(channel: Channel, partition: number, count: number): PartitionSpec {
  const { ordered, transient } = channel
  const foreignPartitions = ordered && isForeign(channel) ? count : undefined
  return { topic: topicOf(channel), partition, ordered, transient, delayMs: 0, foreignPartitions }
}

/** A record on its way to the core. */
export interface Taken {
  readonly message: ReceivedMessage
  readonly offset: number
  readonly createdAt: number
  readonly ledger: Ledger
}

/** One partition that this process owns: what was fetched of it, and which record may be delivered next. */
export class Partition {
  ledger: Ledger
  /** Where the next fetch starts. */
  fetchFrom: number
  /** How much is fetched and not yet opened. */
  bufferedBytes = 0
  /** When records last arrived. */
  filledAt = 0
  /** The time at which `take` may have something though nothing arrived or settled. */
  wakeAt = Infinity
  /** No record goes out before a commit has counted this owner in, or its crash would leave no trace. */
  presence: 'absent' | 'announcing' | 'present' = 'absent'
  /** Where `spec.source` ended when records last arrived. A redrive does not wait for offsets that were cut off. */
  sourceEnd = 0
  /** The next offset to look at. */
  private cursor: number
  /** Both lists end with what comes next. */
  private batches: Batch[] = []
  private records: LogRecord[] = []
  private due: { readonly offset: number; readonly at: number } | undefined
  private shares = new KeyShares()

  constructor(
    readonly spec: PartitionSpec,
    checkpoint: Checkpoint,
    private readonly clock: Clock,
  ) {
    this.ledger = new Ledger(checkpoint)
    this.cursor = this.fetchFrom = checkpoint.offset
  }

  get title(): string {
    return `partition ${this.spec.partition} of ${this.spec.topic}`
  }

  get isEmpty(): boolean {
    return this.batches.length === 0 && this.records.length === 0
  }

  /** Whether `fetchFrom` may jump back at any moment. */
  get mayRewind(): boolean {
    return this.shares.owed > 0
  }

  /** Adds what a fetch from `fetchFrom` brought. */
  fill(fetched: Pick<FetchedPartition, 'log' | 'aborted'>): void {
    const batches = this.read(() => splitBatches(fetched)).reverse()
    if (batches[0] === undefined) return
    this.fetchFrom = Math.max(this.fetchFrom, batches[0].next)
    for (const { bytes } of batches) this.bufferedBytes += bytes.length
    this.batches = batches.concat(this.batches)
    this.filledAt = this.clock.monotonic()
  }

  /** The next record that may go to the core, given the `room` in its window. */
  take(room: number, now: number): Taken | undefined {
    const { ledger } = this
    this.wakeAt = Infinity
    for (;;) {
      const record = this.peek()
      const offset = record?.offset ?? this.fetchFrom
      if (!ledger.admits(this.cursor, offset)) return undefined
      // Markers, aborted records and deleted ones leave offsets that nobody will acknowledge.
      ledger.finish(this.cursor, offset)
      this.cursor = offset
      if (record === undefined) return undefined
      const wanted = ledger.wants(offset)
      if (wanted && !this.isDue(record, now)) return undefined
      const message = wanted ? this.messageOf(record) : undefined
      const key = this.spec.ordered ? message?.key : undefined
      if (wanted && this.spec.source?.isBefore(Math.min(placeOf(record), this.sourceEnd), key)) return undefined
      const verdict = key === undefined ? 'deliver' : this.shares.admit(key, offset, room, now)
      if (typeof verdict === 'number') {
        this.wakeAt = verdict
        return undefined
      }
      this.records.pop()
      this.cursor++
      if (message === undefined || verdict === 'skip') continue
      ledger.hold(offset)
      return { message, offset, createdAt: record.createdAt, ledger }
    }
  }

  /** Whether the next record has still to wait for its time. */
  isWaiting(now: number): boolean {
    this.wakeAt = Infinity
    const record = this.peek()
    return record !== undefined && this.ledger.wants(record.offset) && !this.isDue(record, now)
  }

  settle({ message, offset, ledger }: Taken, finished: boolean): void {
    ledger.settle(offset, finished)
    if (ledger !== this.ledger || message.key === undefined) return
    const skippedFrom = this.shares.settle(message.key, this.clock.monotonic())
    if (skippedFrom !== undefined && skippedFrom < this.cursor) this.seek(skippedFrom)
  }

  /** For the last commit before the partition is given up. */
  leave(): void {
    this.presence = 'absent'
    this.ledger.setPresent(false)
  }

  /** Reads again from the first unfinished record. */
  rewind(): void {
    this.seek(this.ledger.offset)
  }

  /** The log is shorter than what was read of it, so all that is known of its offsets is void. */
  startOver(offset: number): void {
    this.ledger = new Ledger({ offset, finished: [] })
    this.ledger.changed = true
    this.presence = 'absent'
    this.shares = new KeyShares()
    this.seek(offset)
  }

  private seek(offset: number): void {
    this.cursor = this.fetchFrom = Math.max(offset, this.ledger.offset)
    this.batches = []
    this.records = []
    this.bufferedBytes = 0
    this.wakeAt = Infinity
  }

  private peek(): LogRecord | undefined {
    while (this.records.length === 0) {
      const batch = this.batches.pop()
      if (batch === undefined) break
      this.bufferedBytes -= batch.bytes.length
      // A fetch returns whole batches, which may begin before the offset that it asked for.
      this.records = this.read(() => recordsOf(batch))
        .filter(({ offset }) => offset >= this.cursor)
        .reverse()
    }
    return this.records.at(-1)
  }

  private messageOf(record: LogRecord): ReceivedMessage {
    const { partition, foreignPartitions } = this.spec
    const message = fromRecord(record)
    return foreignPartitions === undefined ? message : withOrigin(message, partition, foreignPartitions)
  }

  /** Whether a record of this key may still be delivered from before `offset`. */
  private isBefore(offset: number, key: string | undefined): boolean {
    return this.cursor < offset || (key !== undefined && this.shares.owes(key))
  }

  private isDue({ offset, createdAt }: LogRecord, now: number): boolean {
    const { delayMs } = this.spec
    if (delayMs === 0) return true
    // A writer whose clock is ahead must not hold up the tier for longer than its delay.
    if (this.due?.offset !== offset)
      this.due = { offset, at: now + delayMs + Math.min(0, createdAt - this.clock.now()) }
    if (now < this.due.at) this.wakeAt = this.due.at
    return now >= this.due.at
  }

  private read<T>(decode: () => T): T {
    try {
      return decode()
    } catch (cause) {
      const what = `${this.title} after offset ${this.cursor}`
      throw new WaybillError('BROKER_ERROR', `Cannot read ${what}: ${messageOf(cause)}`, { cause })
    }
  }
}
