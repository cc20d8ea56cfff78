import type { Clock } from 'waybill/transport'
import type { KafkaClient } from '../client/index.js'

/** A consumer looks at a topic's id at least this often, since an idle fetch shows no sign of a new topic. */
const LOOK_EVERY_MS = 60_000

interface KnownId {
  readonly id: string | undefined
  readonly lookedAt: number
  readonly changedAt: number
}

/** The id that each topic of a subscription had when this process last looked. A topic that is made again gets another. */
export class TopicIds {
  private readonly known: Map<string, KnownId>

  /** It copies `previous`, so that a consumer that fails to start leaves a change for the next one to report. */
  constructor(
    private readonly clock: Clock,
    previous?: TopicIds,
  ) {
    this.known = new Map(previous?.known)
  }

  /** When this process last noticed that the topic was made again, on the monotonic clock. */
  changedAt(topic: string): number {
    return this.known.get(topic)?.changedAt ?? -Infinity
  }

  has(topic: string): boolean {
    return this.known.get(topic)?.id !== undefined
  }

  isDue(topic: string): boolean {
    return this.clock.monotonic() - (this.known.get(topic)?.lookedAt ?? -Infinity) > LOOK_EVERY_MS
  }

  /** As `update`, with the id that any broker gives. */
  async refresh(client: KafkaClient, topic: string): Promise<boolean> {
    return this.update(topic, await client.retry(() => client.logs.topicId(topic)))
  }

  /** Notes a topic's id, if the broker gave one, and returns whether the topic had another before. */
  update(topic: string, id: string | undefined): boolean {
    const [now, before] = [this.clock.monotonic(), this.known.get(topic)?.id]
    const changed = id !== undefined && before !== undefined && id !== before
    this.known.set(topic, { id: id ?? before, lookedAt: now, changedAt: changed ? now : this.changedAt(topic) })
    return changed
  }
}

/** The detail of the gap for a topic whose id has changed. */
export function newTopicDetail(topic: string): string {
  return `Kafka has a new id for ${topic}, so the topic was made again, and its unread records are gone`
}
