/** The protocol's epochs and sequence numbers are signed integers. */
const MAX_EPOCH = 2 ** 15 - 1
const SEQUENCES = 2 ** 31

/** What InitProducerId returned. */
export interface ProducerId {
  readonly id: bigint
  readonly epoch: number
  /** The broker has refused the id, or one partition has used up its epochs. New batches need another id. */
  retired: boolean
}

/**
 * The sequence numbers of one producer id in one partition. The broker drops a batch whose numbers it has just stored.
 */
export class Sequence {
  epoch: number
  next = 0

  constructor(readonly producer: ProducerId) {
    this.epoch = producer.epoch
  }

  advance(records: number): void {
    this.next = (this.next + records) % SEQUENCES
  }

  /**
   * Call it when a batch is given up. New records under that batch's numbers could be dropped as duplicates, so the
   * numbers start again in a new epoch. Once the broker has a batch of the new epoch, it refuses late ones of the old
   * (KIP-360).
   */
  restart(): void {
    this.next = 0
    if (++this.epoch === MAX_EPOCH) this.producer.retired = true
  }
}
