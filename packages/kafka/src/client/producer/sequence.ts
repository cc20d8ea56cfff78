/** Both of Kafka's counters are signed. */
const MAX_EPOCH = 2 ** 15 - 1
const SEQUENCES = 2 ** 31

/** What a broker gave out for idempotent writes. */
export interface ProducerId {
  readonly id: bigint
  readonly epoch: number
  /** The broker has turned it away, or one partition has used up its epochs. New batches need another id. */
  retired: boolean
}

/** Numbers one producer id's records in one partition. The broker drops a batch whose numbers it has just stored. */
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
   * For a batch that is given up. Other records under its numbers could be dropped as its duplicate, so the numbers
   * start again in a new epoch. Once the broker has a batch of that epoch, it refuses any late one of the old (KIP-360).
   */
  restart(): void {
    this.next = 0
    if (++this.epoch === MAX_EPOCH) this.producer.retired = true
  }
}
