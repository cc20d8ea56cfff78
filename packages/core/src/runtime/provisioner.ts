import { signatureOf, titleOf, type Channel, type Subscription } from '../contracts/channel.js'
import { WaybillError } from '../support/errors.js'
import { messageOf } from '../support/text.js'
import { planOf, type Resource, type Topology } from '../transport/topology.js'

/** Brings the broker's topology in line with contracts, once per connection. It creates, and never alters or deletes. */
export class Provisioner {
  private readonly done = new Map<string, Promise<void>>()

  constructor(
    private readonly topology: Topology,
    private readonly broker: string,
  ) {}

  channel(channel: Channel): Promise<void> {
    return this.once(signatureOf(channel), `"${channel.contract}"`, () => this.topology.planChannel(channel))
  }

  async subscription(subscription: Subscription): Promise<void> {
    await this.channel(subscription.channel)
    await this.once(keyOf(subscription), titleOf(subscription), () => this.topology.planSubscription(subscription))
  }

  /** For a subscription that is only a place to keep letters. */
  deadLettersOnly(subscription: Subscription): Promise<void> {
    const plan = (): Resource[] => planOf(this.topology, subscription).filter(({ role }) => role === 'dead-letters')
    return this.once(keyOf(subscription), titleOf(subscription), plan)
  }

  /** Whether anything of an event's group is on the broker. */
  async knows(subscription: Subscription): Promise<boolean> {
    const own = this.topology.planSubscription(subscription).filter(({ role }) => role !== 'support')
    return (await this.missing(own, titleOf(subscription))).length < own.length
  }

  /** After a failure, which may mean that something was deleted: the next use checks again. */
  forget(channel: Channel, subscription?: Subscription): void {
    this.done.delete(signatureOf(channel))
    if (subscription !== undefined) this.done.delete(keyOf(subscription))
  }

  private once(key: string, title: string, plan: () => Resource[]): Promise<void> {
    const known = this.done.get(key)
    if (known !== undefined) return known
    const work = this.provide(plan, title).catch((cause: unknown) => {
      this.done.delete(key)
      if (cause instanceof WaybillError) throw cause
      throw new WaybillError('BROKER_ERROR', `Cannot set up ${title} on ${this.broker}: ${messageOf(cause)}`, { cause })
    })
    this.done.set(key, work)
    return work
  }

  private async provide(plan: () => Resource[], title: string): Promise<void> {
    const missing = await this.missing(plan(), title)
    for (const resource of missing) await this.topology.apply(resource)
    // A process with another version of the contract may have got there first.
    await this.missing(missing, title)
  }

  /** Throws at a conflict. */
  private async missing(resources: Resource[], title: string): Promise<Resource[]> {
    const inspections = await Promise.all(resources.map((resource) => this.topology.inspect(resource)))
    return resources.filter(({ kind, name }, index) => {
      const inspection = inspections[index]
      if (inspection?.state !== 'conflict') return inspection?.state === 'missing'
      throw new WaybillError(
        'TOPOLOGY_CONFLICT',
        `${title} conflicts with what exists on ${this.broker}: the ${kind} ${name} ${inspection.difference}. ` +
          'Restore the contract, give it a new name, or drain and delete its resources.',
      )
    })
  }
}

function keyOf(subscription: Subscription): string {
  return `${signatureOf(subscription.channel)}/${subscription.name}`
}
