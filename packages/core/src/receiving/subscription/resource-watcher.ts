import { titleOf, type Subscription } from '../../contracts/channel.js'
import type { Link, Session } from '../../routing/link.js'
import type { RunningGroup } from '../../routing/provisioning/running-groups.js'
import type { Runtime } from '../../runtime/runtime.js'
import { ignore, promiseTry, within } from '../../support/async.js'
import { sleep } from '../../support/clock.js'
import { redactError } from '../../support/logger.js'
import { planOf, type Resource, type ResourceWatch } from '../../transport/spi/topology.js'

/** While a resource is known to be missing, its subscription is checked at least this often. */
const RECHECK_MS = 10_000

/** What the watcher needs of one subscription. */
export interface WatchedSubscription {
  readonly subscription: Subscription
  /** Ends the watch. */
  readonly signal: AbortSignal
  /** Whether the subscription's resources should exist now. */
  isActive(): boolean
  readonly group: RunningGroup
}

/**
 * Finds and restores resources whose deletion gives a consumer no error. One watcher serves all subscriptions of a
 * link.
 */
export class ResourceWatcher {
  /** Resolves when the next check of any subscription may start. */
  private turn: Promise<void> = Promise.resolve()

  constructor(
    private readonly link: Link,
    private readonly runtime: Runtime,
  ) {}

  /** Ends when the signal aborts, or at once if the subscription has nothing to watch. Never rejects. */
  async follow(watched: WatchedSubscription, { connection: { topology } }: Session): Promise<void> {
    const { subscription, signal } = watched
    const { clock, logger } = this.runtime
    if (topology.watch === undefined) return
    const { intervalMs } = topology.watch
    const resources = planOf(topology, subscription).filter((resource) => resource.watched === true)
    let gone: Resource | undefined
    let restarts = 0
    while (resources.length > 0 && !signal.aborted) {
      const longestMs = gone === undefined ? intervalMs : Math.min(intervalMs, RECHECK_MS)
      await sleep(clock, (longestMs * (1 + (clock.jitter ?? Math.random()))) / 2, signal, 'routine')
      try {
        const session = await this.link.next(signal)
        if (gone === undefined) restarts = watched.group.restarts
        const missing = await this.firstMissing(resources, watched, session)
        gone ??= missing
        if (gone === undefined) continue
        if (watched.isActive() && missing !== undefined) await this.restore(resources, subscription, session)
        this.report(subscription, undefined)
        // If the provisioner has restored the subscription meanwhile, it has already emitted the gap.
        if (watched.isActive() && watched.group.restarts === restarts) this.announce(gone, watched)
        gone = undefined
      } catch (error) {
        // A check that fails, as when it is throttled, says nothing of the resource.
        if (watched.isActive() && gone !== undefined) this.report(subscription, error)
        else logger.debug({ err: redactError(error) }, 'A check for deleted resources failed')
      }
    }
  }

  /** Checks the remaining resources after a check that fails, and rejects only if none is missing. */
  private async firstMissing(
    resources: Resource[],
    watched: WatchedSubscription,
    session: Session,
  ): Promise<Resource | undefined> {
    const failures: unknown[] = []
    for (const resource of resources) {
      const state = await this.check(resource, watched, session).catch((error: unknown) => void failures.push(error))
      if (state === 'missing') return resource
    }
    if (failures.length > 0) throw failures[0]
    return undefined
  }

  private check(
    resource: Resource,
    watched: WatchedSubscription,
    { connection, signal }: Session,
  ): Promise<string | undefined> {
    const { clock } = this.runtime
    const { requestTimeoutMs } = this.link.transport.timing
    const watch = connection.topology.watch as ResourceWatch
    const ask = (): Promise<string> => promiseTry(() => watch.check(resource))
    const isActive = (): boolean => watched.isActive() && !signal.aborted
    const answer = this.turn.then(() => (isActive() ? within(ask(), requestTimeoutMs, { clock, signal }) : undefined))
    const rest = async (): Promise<void> => {
      if (isActive()) await sleep(clock, watch.spacingMs, watched.signal, 'routine')
    }
    this.turn = answer.then(ignore, ignore).then(rest)
    // A check that was skipped because the connection ended must not count as `present`.
    return answer.finally(() => signal.throwIfAborted())
  }

  /** Throws `TOPOLOGY_MISSING` if the bus may not create what is gone. */
  private async restore(resources: Resource[], subscription: Subscription, session: Session): Promise<void> {
    session.provisioner.forget(subscription.channel, subscription)
    await session.provisioner.subscription(subscription)
    // Whatever depended on the deleted resource went with it, as a queue's binding goes with its exchange.
    for (const resource of resources) await session.connection.topology.mend?.(resource)
  }

  private announce({ kind, name }: Resource, watched: WatchedSubscription): void {
    const { channel, group } = watched.subscription
    this.runtime.logger.warn({ contract: channel.contract, group, kind, name }, 'A deleted resource is back')
    // A durable command has no gap, since its sender gets an error when it reaches no queue.
    if (channel.kind === 'command' && channel.transient !== true) return
    watched.group.gap(
      `nothing reached the ${kind} ${name} for a time, because it or what feeds it was deleted or changed`,
    )
  }

  private report(subscription: Subscription, error: unknown): void {
    this.runtime.health.report(this.link.component(`The resources of ${titleOf(subscription)}`), error)
  }
}
