import type { KafkaClient } from '../client/index.js'

/**
 * The id that each topic of a subscription had when this process last looked. A topic that is made again gets another
 * id. In a partition from which nothing was read, that is the only sign of the change.
 */
export class TopicIds {
  private readonly ids = new Map<string, string>()

  /** Notes the ids that are not known yet. Call it before any position in these topics is looked up. */
  async learn(client: KafkaClient, topics: readonly string[]): Promise<void> {
    await Promise.all(topics.filter((topic) => !this.ids.has(topic)).map((topic) => this.refresh(client, topic)))
  }

  /** Notes a topic's present id, so that no later `update` returns true for a change that was already reported. */
  async refresh(client: KafkaClient, topic: string): Promise<void> {
    this.update(topic, await client.retry(() => client.logs.topicId(topic)))
  }

  /** Notes a topic's id, and returns whether it had another one before. */
  update(topic: string, id: string | undefined): boolean {
    if (id === undefined) return false
    const before = this.ids.get(topic) ?? id
    this.ids.set(topic, id)
    return id !== before
  }
}
