import kafkajs, { type Kafka } from 'kafkajs'
import type { Resource, ResourceFacts } from 'waybill/transport'

export async function readBack(client: Kafka, { kind, name }: Resource): Promise<ResourceFacts> {
  const admin = client.admin()
  try {
    await admin.connect()
    if (kind !== 'topic') {
      // Only a group that exists has offsets.
      const topics = await admin.fetchOffsets({ groupId: name })
      return { count: topics.length > 0 ? 1 : 0, retentionMs: Infinity }
    }
    const { topics } = await admin.fetchTopicMetadata({ topics: [name] })
    const { resources } = await admin.describeConfigs({
      resources: [{ type: kafkajs.ConfigResourceTypes.TOPIC, name }],
      includeSynonyms: false,
    })
    const setting = (wanted: string): string => {
      const entry = resources[0]?.configEntries.find(({ configName }) => configName === wanted)
      if (entry === undefined) throw new Error(`Kafka does not show the ${wanted} of the topic ${name}`)
      return entry.configValue
    }
    const retentionMs = setting('cleanup.policy').includes('delete') ? Number(setting('retention.ms')) : -1
    return {
      count: topics.length,
      partitions: topics[0]?.partitions.length,
      retentionMs: retentionMs < 0 ? Infinity : retentionMs,
    }
  } finally {
    await admin.disconnect()
  }
}
