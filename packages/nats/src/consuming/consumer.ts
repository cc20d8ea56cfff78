import { lifetime, type Consumer, type Intake, type Subscription } from 'waybill/transport'
import type { Client } from '../client/client.js'
import type { Incoming } from '../client/message.js'
import { DelayedNakBatcher } from '../delays/delayed-naks.js'
import { copyToDue, sweepWaiting } from '../delays/early-delivery.js'
import { DUE, type DelayTier } from '../delays/tiers.js'
import { LONGEST_DURATION_MS } from '../limits.js'
import type { Durable } from '../topology/names.js'
import { withSentAt, decode, originOf } from '../wire.js'
import { Lease } from './acks.js'
import { NatsDelivery, type DeliveryOwner } from './delivery.js'
import { recoverHeaders } from './header-recovery.js'
import { Leases } from './leases.js'
import { answerPresenceChecks } from './presence.js'
import { PullLoop, ORPHANED_PULL_MS, type PullContext } from './pull-loop.js'
import { PullWindow } from './pull-window.js'
import { findSources, type Sources } from './sources.js'

/** The time that an unsubscribe may take to reach the server behind a leaf node. */
const UNSUBSCRIBE_MS = 400

const RECOVERY_RETRY_MS = 1000

type Receive = (incoming: Incoming, lease: Lease) => void

export async function consume(client: Client, subscription: Subscription, intake: Intake): Promise<Consumer> {
  const life = lifetime(client.context.signal)
  try {
    // Subscribe first, so that the server knows of this worker once it has answered the requests that follow.
    answerPresenceChecks(client, subscription, life.signal, (denial) => {
      life.abort(denial)
      intake.fail(denial)
    })
    const sources = await findSources(client, subscription, intake)
    life.signal.throwIfAborted()
    return new NatsConsumer(client, subscription, intake, life, sources)
  } catch (error) {
    life.abort()
    throw error
  }
}

class NatsConsumer implements Consumer {
  /** Aborts the deliveries' leases. It also aborts with `life`. */
  private readonly handling: AbortController
  /** Stops the pulls. It also aborts with `handling`. */
  private readonly pulling: AbortController
  private readonly owner: DeliveryOwner
  private readonly leases: Leases
  private pullsEnded: Promise<unknown> = Promise.resolve()
  /** With leaf nodes, pulls take longer to end than a stop may wait. Released messages are delayed until this time. */
  private pullsEndBy = 0

  constructor(
    private readonly client: Client,
    private readonly subscription: Subscription,
    private readonly intake: Intake,
    private readonly life: AbortController,
    private readonly sources: Sources,
  ) {
    const { channel, live, tiers, ackWaitMs } = sources
    this.handling = lifetime(this.life.signal)
    this.pulling = lifetime(this.handling.signal)
    const window = new PullWindow(intake.window, client.context.clock)
    this.leases = new Leases(client, {
      ackWaitMs,
      waiter: intake.acksFirst ? 'handler' : channel.ordered ? 'partition' : 'none',
      signal: this.life.signal,
      report: (error) => intake.report(error, 'leases'),
      lost: (error) => {
        this.life.abort(error)
        intake.fail(error)
      },
    })
    this.owner = {
      window,
      leases: this.leases,
      signal: this.handling.signal,
      oneAtATime: channel.ordered,
      release: (lease) => this.release(lease),
    }
    const shared: PullContext = {
      window,
      oneAtATime: channel.ordered,
      signal: this.pulling.signal,
    }
    client.budget.join(live.length + tiers.length, this.pulling.signal)
    const loops = [
      ...live.map((durable) => this.openLive(durable, shared)),
      ...tiers.map(({ durable, tier }) => this.openTier(durable, shared, tier)),
    ]
    if (intake.takesWaiting && tiers.length > 0)
      sweepWaiting(client, subscription, this.pulling.signal, (error) => intake.report(error, 'sweep'))
    this.pulling.signal.addEventListener('abort', () => {
      if (client.server.hasLeafNodes)
        this.pullsEndBy = client.context.clock.monotonic() + ORPHANED_PULL_MS + UNSUBSCRIBE_MS
      this.pullsEnded = Promise.all(loops.map((loop) => loop.stop()))
    })
  }

  pause(): void {
    this.pulling.abort()
  }

  async close(): Promise<void> {
    this.handling.abort(new Error('the consumer closed'))
    if (this.pullsEndInMs > 0) await this.leases.releaseAll(this.pullsEndInMs)
    await this.pullsEnded
    await this.leases.releaseAll()
    this.life.abort()
  }

  /**
   * Releases a message only once the pulls have ended, or it could come straight back here. Also, if its redelivery met
   * an abandoned pull, 2.9 and early 2.10 servers would hold it for `ack_wait` and repeat another message.
   */
  private release(lease: Lease): void {
    const { gaps, live } = this.sources
    if (lease.durable === live[0]) gaps?.recordRelease(originOf(lease.subject))
    if (this.pullsEndInMs > 0) this.leases.release(lease, this.pullsEndInMs)
    else void this.pullsEnded.then(() => this.leases.release(lease))
  }

  private get pullsEndInMs(): number {
    return this.pullsEndBy === 0 ? 0 : this.pullsEndBy - this.client.context.clock.monotonic()
  }

  private openLive(durable: Durable, shared: PullContext): PullLoop {
    return this.open(durable, shared, (incoming, lease) => {
      const message = withSentAt(decode(incoming, this.client.server.maxPayload), lease.subject)
      this.intake.deliver(new NatsDelivery(message, lease, incoming.size, 0, this.owner))
    })
  }

  private openTier(durable: Durable, shared: PullContext, tier: DelayTier): PullLoop {
    const { clock } = this.client.context
    const naks = new DelayedNakBatcher(tier, this.leases, clock, this.pulling.signal)
    return this.open(durable, shared, (incoming, lease) => {
      const message = decode(incoming, this.client.server.maxPayload)
      const { dueAt } = message
      // Nothing waits in the tier `due`, where a migration would not look for it.
      const waits = tier !== DUE && dueAt !== undefined && dueAt > clock.now()
      if (waits && this.intake.takesWaiting) {
        void this.moveEarly(incoming, lease, dueAt)
        return
      }
      // Only a first delivery is delayed with a nak. For one that comes back early the core stores a new copy, so that
      // waiting never raises the delivery count to that of a poison message.
      if (waits && originOf(lease.subject).deliveries === 1) {
        naks.add(lease, dueAt)
        return
      }
      const delayedNaks = tier === DUE || dueAt === undefined ? 0 : 1
      this.intake.deliver(new NatsDelivery(message, lease, incoming.size, delayedNaks, this.owner))
    })
  }

  /** Delivering the message here could repeat it, since any worker's sweep may be moving it too. */
  private async moveEarly(incoming: Incoming, lease: Lease, dueAt: number): Promise<void> {
    const { window } = this.owner
    window.enter(incoming.size)
    try {
      await copyToDue(this.client, this.subscription, originOf(lease.subject).streamSequence, incoming)
      await this.leases.acknowledge(lease)
    } catch {
      // The sweep tries again, and reports a failure that lasts.
      const leftMs = dueAt - this.client.context.clock.now()
      this.leases.release(lease, Math.min(Math.max(1, leftMs), LONGEST_DURATION_MS))
    } finally {
      window.leave(incoming.size)
    }
  }

  private open(durable: Durable, shared: PullContext, receive: Receive): PullLoop {
    return new PullLoop(this.client, durable, shared, {
      receive: (incoming) => {
        const lease = new Lease(durable, incoming.reply)
        if (!this.leases.take(lease)) return
        if (this.pulling.signal.aborted) {
          this.release(lease)
          return
        }
        if (durable === this.sources.live[0]) this.sources.gaps?.follow(originOf(lease.subject))
        if (incoming.hasUnreadableHeaders) void this.receiveAfterRecovery(incoming, lease, receive)
        else receive(incoming, lease)
      },
      report: (error) => this.intake.report(error, durable),
      fail: (error) => {
        this.pause()
        this.intake.fail(error)
      },
    })
  }

  private async receiveAfterRecovery(incoming: Incoming, lease: Lease, receive: Receive): Promise<void> {
    const { window } = this.owner
    window.enter(incoming.size)
    const recovered = await recoverHeaders(this.client, incoming)
    if (this.pulling.signal.aborted) this.release(lease)
    else if (recovered === undefined) this.leases.release(lease, RECOVERY_RETRY_MS)
    else if (this.leases.intact()) receive(recovered, lease)
    window.leave(incoming.size)
  }
}
