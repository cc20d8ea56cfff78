import type { Clock } from '../config.js'
import { encodeBatch, type OutgoingRecord } from '../protocol/batch-writer.js'
import { isBatchError, isProducerIdError, isSequenceError, STORED, type ProduceResult } from './produce-results.js'
import { Sequence, type ProducerId } from './sequence.js'

/** One record to write. */
export interface Entry {
  readonly record: OutgoingRecord
  /** Identifies the record across calls: the caller gives the same object when it resends the record. */
  readonly origin: object
  /** The record is not written if an earlier record with this key in the same call was not. */
  readonly key?: string | undefined
  /** Whether the record's batch is compressed. */
  readonly gzip?: boolean
  result?: ProduceResult
}

/** Records that the partition stores or refuses as a whole. */
export interface OutgoingBatch {
  readonly writer: PartitionWriter
  readonly entries: readonly Entry[]
  /** Set by the first request. A resend has the same sequence numbers, by which the broker recognises it. */
  sent?: { readonly sequence: Sequence; readonly at: number } | undefined
  stored?: true
}

interface WriterContext {
  readonly clock: Pick<Clock, 'now' | 'monotonic'>
  /** An unacknowledged batch is given up after this long, since no caller waits for it any more. */
  readonly deliveryTimeoutMs: number
  /** By `origin`: the batch of each record whose result was `unknown`. */
  readonly unconfirmed: WeakMap<object, OutgoingBatch>
  /** Makes one request, with the bytes that `encode` gives. Never rejects. */
  request(batch: OutgoingBatch): Promise<ProduceResult>
}

/**
 * Writes to one partition, one batch at a time. An unacknowledged batch is resent, unchanged, before any other, so that
 * the broker stores it once and ahead of what follows.
 */
export class PartitionWriter {
  private last: Promise<void> = Promise.resolve()
  private unacknowledged: OutgoingBatch | undefined
  private readonly sequences = new WeakMap<ProducerId, Sequence>()
  /**
   * The sequence of a batch that was given up and may still arrive. The next batch must use this producer id, even on
   * another socket: only a higher epoch of the same id makes the broker refuse the late batch.
   */
  private fencing: Sequence | undefined

  constructor(
    readonly partition: number,
    private readonly context: WriterContext,
  ) {}

  /** Resolves when each entry has its `result`. */
  append(entries: readonly Entry[]): Promise<void> {
    const done = this.last.then(() => this.writeInOrder(entries))
    this.last = done.catch(() => undefined)
    return done
  }

  /** Without a producer id the batch is not idempotent, and this writer never resends it. */
  encode(batch: OutgoingBatch, producer: ProducerId | undefined): Buffer {
    const { clock } = this.context
    if (producer !== undefined) batch.sent ??= { sequence: this.sequenceFor(producer), at: clock.monotonic() }
    const records = batch.entries.map(({ record }) => record)
    const gzip = batch.entries.some((entry) => entry.gzip)
    return encodeBatch(records, clock.now(), gzip, batch.sent?.sequence)
  }

  private sequenceFor(producer: ProducerId): Sequence {
    if (this.fencing?.producer.retired === false) return this.fencing
    const sequence = this.sequences.get(producer) ?? new Sequence(producer)
    this.sequences.set(producer, sequence)
    return sequence
  }

  private async writeInOrder(entries: readonly Entry[]): Promise<void> {
    let max = Infinity
    for (let rest = entries; rest[0] !== undefined;) {
      const earlier = this.earlierBatchOf(rest[0])
      const end = rest.findIndex((entry, index) => index >= max || this.earlierBatchOf(entry) !== earlier)
      const part = end < 0 ? rest : rest.slice(0, end)
      const batch = earlier ?? { writer: this, entries: part }
      const result = await this.write(batch)
      // A partition refuses a batch as a whole, so halve the batch until the record at fault is alone.
      if ('cause' in result && isBatchError(result.cause) && batch.entries.length > 1) {
        max = Math.ceil(part.length / 2)
        continue
      }
      this.recordResult(part, batch, result)
      rest = rest.slice(part.length)
      if (!('cause' in result)) {
        max *= 2
        continue
      }
      const failedKey = part[0]?.key
      for (const entry of rest) {
        const goesOn = isBatchError(result.cause) && (entry.key === undefined || entry.key !== failedKey)
        if (!goesOn) entry.result = { status: 'unavailable', cause: result.cause }
      }
      rest = rest.filter((entry) => entry.result === undefined)
    }
  }

  private earlierBatchOf({ origin }: Entry): OutgoingBatch | undefined {
    const batch = this.context.unconfirmed.get(origin)
    return batch?.writer === this && (batch.stored || batch === this.unacknowledged) ? batch : undefined
  }

  private recordResult(entries: readonly Entry[], batch: OutgoingBatch, result: ProduceResult): void {
    const { unconfirmed } = this.context
    for (const entry of entries) {
      entry.result = result
      if (batch === this.unacknowledged) unconfirmed.set(entry.origin, batch)
      else if (batch.entries !== entries) unconfirmed.delete(entry.origin)
    }
  }

  private async write(batch: OutgoingBatch): Promise<ProduceResult> {
    const { clock, deliveryTimeoutMs } = this.context
    const ahead = this.unacknowledged
    if (batch.stored) return STORED
    if (ahead?.sent !== undefined && ahead !== batch) {
      if (clock.monotonic() - ahead.sent.at > deliveryTimeoutMs) this.giveUp(ahead)
      else {
        const result = await this.transmit(ahead)
        if (this.unacknowledged !== undefined && 'cause' in result)
          return { status: 'unavailable', cause: result.cause }
      }
    }
    return this.transmit(batch)
  }

  private async transmit(batch: OutgoingBatch): Promise<ProduceResult> {
    const result = await this.context.request(batch)
    if (batch.sent === undefined) return result
    const { sequence } = batch.sent
    if (!('cause' in result)) {
      batch.stored = true
      sequence.advance(batch.entries.length)
      this.unacknowledged = this.fencing = undefined
    } else if (result.status === 'unknown') this.unacknowledged = batch
    else {
      if (isProducerIdError(result.cause)) sequence.producer.retired = true
      const isFinal = result.status === 'refused' || result.status === 'invalid' || isSequenceError(result.cause)
      // If a resend fails with a temporary error, the first request may still have been stored, so keep the batch.
      if (isFinal || batch !== this.unacknowledged) this.giveUp(batch)
    }
    return result
  }

  private giveUp(batch: OutgoingBatch): void {
    batch.sent?.sequence.restart()
    if (batch === this.unacknowledged) this.fencing = batch.sent?.sequence
    this.unacknowledged = undefined
  }
}
