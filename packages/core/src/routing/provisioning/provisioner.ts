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
    /** Whether it may create resources. If not, a missing one is an error. */
    readonly creates: boolean,
    private readonly running?: RunningGroups,
    private readonly beforeFirstSetUp?: (subscription: Subscription) => Promise<void>,
  ) {}

  channel(channel: Channel): Promise<void> {
    return this.once(signatureOf(channel), `"${channel.contract}"`, () => this.topology.planChannel(channel))
  }

  async subscription(subscription: Subscription): Promise<void> {
    await this.channel(subscription.channel)
    await this.once(keyOf(subscription), titleOf(subscription), () => this.planSubscription(subscription), subscription)
  }

  /** Sets up only the dead-letter queue, for a crash log or a marker. */
  deadLettersOnly(subscription: Subscription): Promise<void> {
    return this.once(keyOf(subscription), titleOf(subscription), () => deadLettersPlan(this.topology, subscription))
  }

  /** Throws unless some resource of an event's group is on the broker, so that a mistyped group is never created. */
  async knownGroup(subscription: Subscription): Promise<void> {
    const title = titleOf(subscription)
    const own = this.ownPlan(subscription).filter(({ role }) => role !== 'support')
    if ((await this.missing(own, title)).length < own.length) return
    throw new WaybillError('UNKNOWN_GROUP', `${title} has never run on ${this.broker}. Check the group's name.`)
  }

  /** Whether some of a subscription's own resources are missing. If none is, the subscription counts as set up. */
  async lacks(subscription: Subscription): Promise<boolean> {
    await this.channel(subscription.channel)
    const lacking = (await this.missing(this.ownPlan(subscription), titleOf(subscription))).length > 0
    if (lacking) this.done.delete(keyOf(subscription))
    else this.done.set(keyOf(subscription), Promise.resolve())
    return lacking
  }

  /** Deletes a broadcast subscription's resources, when its bus stops. */
  async destroy(subscription: Subscription): Promise<void> {
    if (!this.creates) return
    for (const resource of this.ownPlan(subscription).toReversed()) await this.topology.destroy(resource)
  }

  /** Makes the next use inspect the resources again. Call it after a failure, which may mean that one was deleted. */
  forget(channel: Channel, subscription?: Subscription): void {
    this.done.delete(signatureOf(channel))
    if (subscription !== undefined) this.done.delete(keyOf(subscription))
  }

  /** The adapter's plan. Throws `UNSUPPORTED` for a broadcast that needs resources, if the bus may not create them. */
  planSubscription(subscription: Subscription): Resource[] {
    const plan = this.topology.planSubscription(subscription)
    const own = plan.find(({ existing }) => existing !== true)
    if (this.creates || subscription.broadcast === undefined || own === undefined) return plan
    const [who, fix] = subscription.channel.addressed
      ? ['A bus that makes requests', 'Make them']
      : [titleOf(subscription), 'Subscribe to it']
    const problem = `${who} needs a new ${own.kind} on ${this.broker} in each process`
    throw new WaybillError('UNSUPPORTED', `${problem}, and provision is false. ${fix} on a bus of its own.`)
  }

  inspect(resources: readonly Resource[]): Promise<Inspected[]> {
    return Promise.all(resources.map(async (resource) => ({ ...(await this.topology.inspect(resource)), resource })))
  }

  /** Wraps a client's error. `work` completes the sentence "Cannot ...". */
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
    const isFirst = missing.length > 0 && missing.length === planned.length && restart === undefined
    if (subscription && isFirst) await this.beforeFirstSetUp?.(subscription)
    const wanted = restart === undefined ? planned : this.planSubscription(restart.subscription)
    const needed = wanted.filter(({ kind, name }) =>
      missing.some(({ resource }) => resource.kind === kind && resource.name === name),
    )
    for (const resource of needed) await this.topology.apply(resource)
    await this.topology.flush?.()
    // Inspect again, since a process with another version of the contract may have created a resource first.
    await this.missing(needed, title)
    restart?.announce()
  }

  /**
   * Returns the resources to create. Throws at a conflict, at a missing `existing` resource, and at any missing one
   * unless `tolerated`.
   */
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
