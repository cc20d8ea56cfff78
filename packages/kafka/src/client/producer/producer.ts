import type { Cluster } from '../cluster/cluster.js'
import type { LogReader } from '../fetching/log-reader.js'
import type { ProduceResult } from './produce-results.js'
import { ProducerIds } from './producer-ids.js'
import { RecordClock } from './record-clock.js'
import { TopicProducer, type ProducerRecord } from './topic-producer.js'

/** The idempotent producer. */
export class Producer {
  /** There must be one for each topic: two would give the same sequence numbers to different records. */
  private readonly topics = new Map<string, TopicProducer>()
  private readonly ids = new ProducerIds()
  private readonly clock: RecordClock

  constructor(
    private readonly cluster: Cluster,
    logs: LogReader,
  ) {
    this.clock = new RecordClock(cluster, logs)
  }

  /**
   * Tries once to write the records, and resolves with a result for each. With `acks` set to `all`, a record that is
   * given again with the same `origin` object after the result `unknown` is stored only once.
   */
  produce(topic: string, acks: 'all' | 'leader', records: readonly ProducerRecord[]): Promise<ProduceResult[]> {
    const name = `${topic} ${acks}`
    const producer = this.topics.get(name) ?? new TopicProducer(this.cluster, this.ids, this.clock, { topic, acks })
    this.topics.set(name, producer)
    return producer.produce(records)
  }

  /** Call it before writing to a topic whose retention goes by the producers' timestamps. See `RecordClock`. */
  checkClock(): Promise<void> {
    return this.clock.check()
  }
}
