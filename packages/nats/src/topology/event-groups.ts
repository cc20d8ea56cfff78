import { isResourceName, mayBeBroadcastName, WaybillError, type Channel } from 'waybill/transport'
import type { Client } from '../client/client.js'
import { callApi } from '../client/jetstream.js'
import { Code, tolerating } from '../errors.js'
import { findDurable } from './durables.js'
import { existingSubject } from './names.js'

/** A durable adds a partition to its subscription's name, and a rewind's bookmark adds a word. 12 digits are a hash. */
const DURABLE_SUFFIX = /(?:_\d{1,11})?(?:_bookmark)?$/

interface NamesPage {
  readonly total: number
  readonly consumers: readonly string[] | null
}

/** Finds the groups of events among the consumers of their streams. */
export class EventGroups {
  /** By stream: the broadcasts that the last call found, whose durables need not be looked at again. */
  private readonly broadcasts = new Map<string, ReadonlySet<string>>()

  constructor(private readonly client: Client) {}

  async of(channel: Channel): Promise<string[]> {
    if (existingSubject(channel) !== undefined) {
      const problem = `The groups of "${channel.contract}" on an existing subject cannot be listed.`
      throw new WaybillError('UNSUPPORTED', problem)
    }
    const stream = channel.name
    const durables = (await tolerating(this.consumerNames(stream), Code.streamNotFound)) ?? []
    const owners = new Map(durables.map((durable) => [ownerOf(durable), durable]))
    const known = this.broadcasts.get(stream)
    const broadcasts = new Set<string>()
    const classify = async ([owner, name]: [string, string]): Promise<void> => {
      if (!mayBeBroadcastName(owner)) return
      if (known?.has(owner) || (await findDurable(this.client, { stream, name }))?.config.inactive_threshold)
        broadcasts.add(owner)
    }
    await Promise.all([...owners].map(classify))
    this.broadcasts.set(stream, broadcasts)
    return [...owners.keys()].filter((owner) => !broadcasts.has(owner))
  }

  /**
   * The server sorts the names, and pages them by position. A deletion between two pages would hide a name, so each page
   * must begin with the last name of the one before.
   */
  private async consumerNames(stream: string): Promise<string[]> {
    const names: string[] = []
    for (;;) {
      const last = names.pop()
      const request = { offset: names.length }
      const { total, consumers } = await callApi<NamesPage>(this.client, `CONSUMER.NAMES.${stream}`, request)
      const page = consumers ?? []
      names.push(...page)
      const complete = names.length >= total
      if ((last !== undefined && page[0] !== last) || (!complete && page.length < 2))
        throw new Error(`the consumers of ${stream} changed while they were listed`)
      if (complete) return names
    }
  }
}

/** The name of a durable's subscription. Someone else's durable goes by its own name. */
function ownerOf(durable: string): string {
  const stem = durable.replace(DURABLE_SUFFIX, '')
  return isResourceName(stem) ? stem : durable
}
