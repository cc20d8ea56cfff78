import type { Subscription } from '../../contracts/channel.js'
import { existingOn } from '../../contracts/existing.js'
import type { Resource } from '../../transport/spi/topology.js'
import type { Transport } from '../../transport/spi/transport.js'
import type { Inspected } from './mismatch.js'

/** One of this bus's subscriptions. */
export interface RunningGroup {
  readonly atMostOnce: boolean
  /** Whether this bus has set the subscription up before. */
  started: boolean
  /** How often its resources were created again, each time with a `gap` event. */
  restarts: number
  gap(detail: string): void
}

/** How to set up a subscription again that has lost resources. */
interface Restart {
  readonly subscription: Subscription
  /** Emits the gap. Call when the resources are back. */
  announce(): void
}

/** Tells a subscription that was deleted from one that is new, which look the same on the broker. */
export class RunningGroups {
  private readonly groups = new Map<string, RunningGroup>()

  constructor(private readonly transport: Pick<Transport, 'name' | 'capabilities'>) {}

  add({ name, channel, broadcast }: Subscription, group: RunningGroup): void {
    if (!channel.transient && broadcast === undefined) this.groups.set(name, group)
  }

  /** `undefined`: the subscription is new, or what is missing of its `plan` has cost it no message. */
  restartOf(subscription: Subscription, plan: readonly Resource[], missing: readonly Inspected[]): Restart | undefined {
    const group = this.groups.get(subscription.name)
    const { channel, from = 'beginning' } = subscription
    const { name, capabilities } = this.transport
    const lost = missing.find((each) => each.state === 'missing' && each.deleted === true)?.resource
    const gone = lost ?? (group?.started ? this.firstLoss(plan, missing) : undefined)
    if (group === undefined || gone === undefined) return undefined
    // A new group starts at the end of the log, which would skip the events published since the deletion.
    const replays = capabilities.replay && channel.kind === 'event' && !group.atMostOnce && !existingOn(channel, name)
    const outcome = replays ? 'the group reads again from the oldest event' : 'messages may have been missed'
    return {
      subscription: replays ? { ...subscription, from } : subscription,
      announce() {
        group.restarts++
        group.gap(`the ${gone.kind} ${gone.name} was deleted or changed and is back, so ${outcome}`)
      },
    }
  }

  /**
   * The first missing resource that has cost messages. On a log that takes the loss of all of a group's resources,
   * since the adapter recognises the group by any that is left, and reads again for it.
   */
  private firstLoss(plan: readonly Resource[], missing: readonly Inspected[]): Resource | undefined {
    const gone = missing.map(({ resource }) => resource)
    const holders = plan.filter(({ role, existing }) => role !== 'support' && existing !== true)
    if (holders.every((resource) => gone.includes(resource))) return holders[0]
    return this.transport.capabilities.replay
      ? undefined
      : gone.find(({ role, watched }) => role === 'source' || watched)
  }
}
