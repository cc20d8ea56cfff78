import { groupNamePrefix, limitConcurrency, mayBeGroupName, WaybillError, type Channel } from 'waybill/transport'
import { Code, hasCode, ignoreCodes } from '../client/index.js'
import type { KafkaContext } from '../context.js'
import { isForeign } from './names.js'

/** For how long to remember what costs too much to ask at each call: all topics, and the commits of all groups. */
const MAX_AGE_MS = 60_000
const MAX_OFFSET_REQUESTS = 8

interface Cached<T> {
  readonly value: Promise<T>
  readonly until: number
}

/**
 * Finds the groups of events. Kafka does not list a topic's groups, so this lists all groups and reads their commits.
 * A group whose offsets have expired is known only by the name of its own topics.
 */
export class EventGroups {
  private readonly limit = limitConcurrency(MAX_OFFSET_REQUESTS)
  /** By group: the topics in which it has commits. */
  private readonly committed = new Map<string, Cached<string[]>>()
  private topics: (Cached<Set<string>> & { readonly brokers: string }) | undefined
  /** By channel: the last result, which may have groups that are newer than `topics`. */
  private readonly found = new Map<string, readonly string[]>()

  constructor(private readonly context: KafkaContext) {}

  async of(channel: Channel): Promise<string[]> {
    const { client, clock } = this.context
    if (isForeign(channel)) {
      throw new WaybillError(
        'UNSUPPORTED',
        `The groups of "${channel.contract}" on an existing topic cannot be listed.`,
      )
    }
    if (await client.retry(() => client.metadata.isMissing(channel.name))) return []
    const now = clock.monotonic()
    for (const [group, { until }] of this.committed) if (until < now) this.committed.delete(group)
    if (!this.found.has(channel.name)) await this.checkRights(channel)
    const { groups, brokers } = await client.admin.listGroups()
    const listed = new Set(groups)
    const topics = await this.allTopics(brokers.join())
    const suffix = suffixOf(channel)
    const owners = [...topics].filter((topic) => topic.endsWith(suffix)).map((topic) => topic.slice(0, -suffix.length))
    const unlisted = [...owners, ...(this.found.get(channel.name) ?? [])].filter((name) =>
      mayBeGroupName(name, channel.name),
    )
    const candidates = [...new Set([...groups, ...unlisted])]
    const reads = await Promise.all(
      candidates.map(async (group) => {
        const committed = listed.has(group) ? await this.topicsOf(group, channel) : []
        if (committed.includes(channel.name)) return true
        // Another contract's names can have the same slug. A command's group is named as its topic.
        if (!mayBeGroupName(group, channel.name) || topics.has(group)) return false
        if (committed.some((topic) => !topic.startsWith(`${group}-`))) return false
        return !(await client.retry(() => client.metadata.isMissing(group + suffix)))
      }),
    )
    const found = candidates.filter((_, index) => reads[index])
    this.found.set(channel.name, found)
    return found
  }

  /** Kafka leaves out of its lists what the account may not describe. It does refuse a request that names such a thing. */
  private async checkRights(channel: Channel): Promise<void> {
    const { client } = this.context
    const prefix = groupNamePrefix(channel.name)
    const anyGroup = `${prefix}_000000000000`
    try {
      await client.admin.groupOffsets(anyGroup)
      await client.retry(() => client.metadata.exists(anyGroup + suffixOf(channel)))
    } catch (cause) {
      if (!hasCode(cause, Code.GROUP_AUTHORIZATION_FAILED, Code.TOPIC_AUTHORIZATION_FAILED)) throw cause
      const problem = `Kafka does not let this account see every group of "${channel.contract}".`
      const fix = `Allow it Describe on the groups and topics whose names start with ${prefix}.`
      throw new WaybillError('BROKER_ERROR', `${problem} ${fix}`, { cause })
    }
  }

  /** Asks again when the brokers change, because a broker that is down lists none of its groups. */
  private allTopics(brokers: string): Promise<Set<string>> {
    const { client, clock } = this.context
    if (this.topics?.brokers === brokers && clock.monotonic() <= this.topics.until) return this.topics.value
    const value = client.admin.listTopics().then((names) => new Set(names))
    this.topics = { value, brokers, until: clock.monotonic() + MAX_AGE_MS }
    value.catch(() => (this.topics = undefined))
    return value
  }

  /** Someone else's group counts as having no commits if the account may not read them. */
  private async topicsOf(group: string, channel: Channel): Promise<string[]> {
    const { client, clock } = this.context
    const { committed } = this
    let cached = committed.get(group)
    if (cached === undefined) {
      const offsets = this.limit(() => client.admin.groupOffsets(group)).catch(ignoreCodes(Code.GROUP_ID_NOT_FOUND))
      const value = offsets.then((all = []) => [...new Set(all.map(({ topic }) => topic))])
      committed.set(group, (cached = { value, until: clock.monotonic() + MAX_AGE_MS }))
    }
    try {
      const topics = await cached.value
      // A new group of this event may be about to commit.
      if (mayBeGroupName(group, channel.name) && topics.every((topic) => topic.startsWith(`${group}-`)))
        committed.delete(group)
      return topics
    } catch (error) {
      if (hasCode(error, Code.GROUP_AUTHORIZATION_FAILED) && !mayBeGroupName(group, channel.name)) return []
      committed.delete(group)
      throw error
    }
  }
}

/** The suffix of the first topic that is created for a group, which proves that the group has been set up. */
function suffixOf({ ordered }: Channel): string {
  return ordered ? '-dead' : '-wait'
}
