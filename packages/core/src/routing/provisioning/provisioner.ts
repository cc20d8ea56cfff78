import { signatureOf, titleOf, type Channel, type Subscription } from '../../contracts/channel.js'
import { WaybillError } from '../../support/errors.js'
import { messageOf } from '../../support/text.js'
import { planOf, type Resource, type Topology } from '../../transport/spi/topology.js'
import { isRequiredAndMissing, refuseMismatch, type Inspected } from './mismatch.js'
import type { RunningGroups } from './running-groups.js'

/** Brings the broker's topology in line with contracts, once per connection. It never alters a resource. */
export class Provisioner {
  private readonly done = new Map<string, Promise<void>>()

  constructor(
    private readonly topology: Topology,
    private readonly broker: string,
    /** If not, what is missing is an error. */
    readonly creates: boolean,
    private readonly running?: RunningGroups,
  ) {}

  channel(channel: Channel): Promise<void> {
    return this.once(signatureOf(channel), `"${channel.contract}"`, () => this.topology.planChannel(channel))
  }

  async subscription(subscription: Subscription): Promise<void> {
    await this.channel(subscription.channel)
    await this.once(keyOf(subscription), titleOf(subscription), () => this.planSubscription(subscription), subscription)
  }

  /** For a subscription that is only a place to keep letters. */
  deadLettersOnly(subscription: Subscription): Promise<void> {
    return this.once(keyOf(subscription), titleOf(subscription), () => deadLettersPlan(this.topology, subscription))
  }

  /** Throws unless something of an event's group is on the broker. A mistyped group must not become a real one. */
  async knownGroup(subscription: Subscription): Promise<void> {
    const title = titleOf(subscription)
    const own = this.ownPlan(subscription).filter(({ role }) => role !== 'support')
    if ((await this.missing(own, title)).length < own.length) return
    throw new WaybillError('UNKNOWN_GROUP', `${title} has never run on ${this.broker}. Check the group's name.`)
  }

  /** Whether some of a subscription's own resources are gone. If not, it counts as set up. */
  async lacks(subscription: Subscription): Promise<boolean> {
    await this.channel(subscription.channel)
    const lacking = (await this.missing(this.ownPlan(subscription), titleOf(subscription))).length > 0
    if (lacking) this.done.delete(keyOf(subscription))
    else this.done.set(keyOf(subscription), Promise.resolve())
    return lacking
  }

  /** For a broadcast subscription, which ends with its bus. */
  async destroy(subscription: Subscription): Promise<void> {
    if (!this.creates) return
    for (const resource of this.ownPlan(subscription).toReversed()) await this.topology.destroy(resource)
  }

  /** After a failure, which may mean that something was deleted: the next use checks again. */
  forget(channel: Channel, subscription?: Subscription): void {
    this.done.delete(signatureOf(channel))
    if (subscription !== undefined) this.done.delete(keyOf(subscription))
  }

  /** The adapter's plan. Throws `UNSUPPORTED` if nobody could make it ahead of time, and this bus may not. */
  planSubscription(subscription: Subscription): Resource[] {
    const plan = this.topology.planSubscription(subscription)
    const own = plan.find(({ existing }) => existing !== true)
    if (this.creates || subscription.broadcast === undefined || own === undefined) return plan
    const problem = `${titleOf(subscription)} needs a new ${own.kind} on ${this.broker} in each process`
    throw new WaybillError('UNSUPPORTED', `${problem}, and provision is false. Subscribe to it on a bus of its own.`)
  }

  inspect(resources: readonly Resource[]): Promise<Inspected[]> {
    return Promise.all(resources.map(async (resource) => ({ ...(await this.topology.inspect(resource)), resource })))
  }

  /** `work` reads on from "Cannot". */
  explain(cause: unknown, work: string): WaybillError {
    if (cause instanceof WaybillError) return cause
    return new WaybillError('BROKER_ERROR', `Cannot ${work} on ${this.broker}: ${messageOf(cause)}`, { cause })
  }

  private ownPlan(subscription: Subscription): Resource[] {
    return this.topology.planSubscription(subscription).filter(({ existing }) => existing !== true)
  }

  private once(key: string, title: string, plan: () => Resource[], subscription?: Subscription): Promise<void> {
    const known = this.done.get(key)
    if (known !== undefined) return known
    const work = this.provide(plan, title, subscription).catch((cause: unknown) => {
      this.done.delete(key)
      throw this.explain(cause, `set up ${title}`)
    })
    this.done.set(key, work)
    return work
  }

  private async provide(plan: () => Resource[], title: string, subscription?: Subscription): Promise<void> {
    const planned = plan()
    const missing = await this.missing(planned, title, this.creates)
    const restart = subscription && this.running?.restartOf(subscription, planned, missing)
    const wanted = restart === undefined ? planned : this.planSubscription(restart.subscription)
    const needed = wanted.filter(({ kind, name }) =>
      missing.some(({ resource }) => resource.kind === kind && resource.name === name),
    )
    for (const resource of needed) await this.topology.apply(resource)
    await this.topology.flush?.()
    // A process with another version of the contract may have got there first.
    await this.missing(needed, title)
    restart?.announce()
  }

  /** Throws at a conflict, and if what is missing is someone else's or may not be missing. */
  private async missing(resources: Resource[], title: string, tolerated = true): Promise<Inspected[]> {
    const inspected = await this.inspect(resources)
    refuseMismatch(title, this.broker, tolerated ? inspected.filter((each) => !isCreatable(each)) : inspected)
    return inspected.filter(isRequiredAndMissing).filter(isCreatable)
  }
}

export function isCreatable({ state, resource }: Inspected): boolean {
  return state === 'missing' && resource.existing !== true
}

export function deadLettersPlan(topology: Topology, subscription: Subscription): Resource[] {
  return planOf(topology, subscription).filter(({ role }) => role === 'dead-letters')
}

function keyOf(subscription: Subscription): string {
  return `${signatureOf(subscription.channel)}/${subscription.name}`
}
