import { crashLogOf, type Channel, type Subscription } from '../../contracts/channel.js'
import { hasCode } from '../../support/errors.js'
import type { Resource, Topology } from '../../transport/spi/topology.js'
import type { Inspected } from './mismatch.js'
import { deadLettersPlan, type Provisioner } from './provisioner.js'
import { sharedSourceCheck } from './shared-sources.js'

/** A channel that a bus sends on, or one of its subscriptions. */
export interface Requirement {
  readonly channel: Channel
  readonly subscription?: Subscription
  /** Whether the subscription needs a crash log. */
  readonly crashLog?: boolean
  /** Set in place of `subscription` for a queue of the core's own records, whose channel has no resources. */
  readonly records?: Subscription
  /** Set on the channel of a bus's replies: where a process would listen, and the query that it asks. */
  readonly replies?: { readonly listener: Subscription; readonly query: string }
}

/** The contract and group that a requirement belongs to. */
export interface Owner {
  readonly contract: string
  readonly group?: string
}

/** Something that an application asks for, and that a transport will not give. */
export interface Refusal extends Owner {
  readonly message: string
}

/** One resource, how the broker compares with it, and the first of the contracts and groups that need it. */
export type ResourceDiff = Inspected &
  Owner & {
    /** The bus creates the resource when it first needs it, so its absence is no fault. */
    readonly onFirstUse: boolean
  }

export function ownerOf({ channel, subscription, replies }: Requirement): Owner {
  const contract = replies?.query ?? channel.contract
  return subscription?.group === undefined ? { contract } : { contract, group: subscription.group }
}

/**
 * Compares every required resource with the broker, in the order of creation. It changes nothing, and lists every
 * fault.
 */
export async function diffTopology(
  requirements: readonly Requirement[],
  topology: Topology,
  provisioner: Provisioner,
): Promise<{ resourceDiffs: ResourceDiff[]; refusals: Refusal[] }> {
  const resourceDiffs: ResourceDiff[] = []
  const refusals: Refusal[] = []
  const checkSource = sharedSourceCheck(topology)
  const seen = new Set<string>()
  // Resources are compared whole, since two definitions of one contract can want different settings under one name.
  const isNew = (resource: Resource): boolean => seen.size < seen.add(JSON.stringify(resource)).size

  async function inspect(requirement: Requirement, plan: Resource[], onFirstUse: boolean): Promise<void> {
    const inspected = await provisioner.inspect(plan.filter(isNew))
    resourceDiffs.push(...inspected.map((each) => ({ ...each, ...ownerOf(requirement), onFirstUse })))
  }

  for (const requirement of requirements) {
    const { channel, subscription, crashLog, records, replies } = requirement
    try {
      if (records !== undefined) {
        await inspect(requirement, deadLettersPlan(topology, records), false)
        continue
      }
      // The plan is only asked for its refusal, since a listener's resources have new names in each process.
      if (replies !== undefined) provisioner.planSubscription(replies.listener)
      if (subscription !== undefined) checkSource(subscription)
      const own = subscription === undefined ? [] : provisioner.planSubscription(subscription)
      // A broadcast's resources have new names in each process.
      await inspect(requirement, [...topology.planChannel(channel), ...(subscription?.broadcast ? [] : own)], false)
      if (subscription && crashLog)
        await inspect(requirement, deadLettersPlan(topology, crashLogOf(subscription)), provisioner.creates)
    } catch (error) {
      if (!hasCode(error, 'UNSUPPORTED')) throw provisioner.explain(error, `inspect "${channel.contract}"`)
      refusals.push({ ...ownerOf(requirement), message: error.message })
    }
  }
  return { resourceDiffs, refusals }
}
