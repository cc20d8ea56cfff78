import { deferred, ignore, lifetime, repeat, sleep, unlessAborted } from '@waybill/core/transport'
import {
  assign,
  decodeClaim,
  decodeGrant,
  encodeClaim,
  encodeGrant,
  PROTOCOL,
  type Claim,
  type Grant,
} from './assignor.js'
import type { Cluster } from '../cluster/cluster.js'
import { check, Code, except, hasCode, isRebalance, occupied } from '../errors.js'
import type { Line } from '../cluster/broker-connection.js'
import type { Joined } from '../protocol/broker.js'

/** A member learns of a rebalance only from a heartbeat. */
const HEARTBEAT_MS = { settled: 1000, unsettled: 100 }

export interface Member {
  claim(): Claim
  /** The next join waits for this. */
  granted(grant: Grant): Promise<void>
  /** `undefined`: that source is well again. */
  trouble(source: string, error: unknown): void
  /** The coordinator may have given this member's partitions to others. */
  expired(error: Error): void
}

/** One stay in a consumer group, under one member id, until `signal` aborts. */
export class Membership {
  memberId = ''
  generation = -1
  private readonly beats: Line
  private readonly joins: Line
  private readonly requests: Line
  private readonly rebalanceTimeoutMs: number
  private wanted = deferred()
  private joining = false
  private unsettled = false
  private rest: AbortController | undefined
  private stableAt = -Infinity
  private lease = { until: -Infinity, cancel: ignore }

  /** `strays` holds, by group, a member id that may still be in it though its consumer has ended. */
  constructor(
    private readonly cluster: Cluster,
    readonly groupId: string,
    private readonly strays: Map<string, string>,
    private readonly member: Member,
    private readonly signal: AbortSignal,
  ) {
    this.beats = cluster.coordinatorOf(groupId, signal, 'heartbeats')
    this.joins = cluster.coordinatorOf(groupId, signal, 'joins')
    this.requests = cluster.coordinatorOf(groupId, signal)
    // Long enough for the session of a member that has died to run out first.
    this.rebalanceTimeoutMs = 2 * cluster.settings.leaseMs + cluster.settings.requestTimeoutMs
  }

  start(): void {
    const { signal, member } = this
    const { clock } = this.cluster.context
    signal.addEventListener('abort', () => this.lease.cancel())
    this.rejoin()
    void repeat(() => this.joinWhenWanted(), { clock, signal, report: (error) => member.trouble('join', error) })
    void repeat(() => this.beat(), { clock, signal, report: (error) => member.trouble('heartbeat', error) })
  }

  rejoin(): void {
    this.wanted.resolve()
  }

  /** Call after the signal has aborted. If the coordinator is not reached, the group's next consumer tells it. */
  async leave(): Promise<void> {
    if (this.memberId === '') return
    this.strays.set(this.groupId, this.memberId)
    const { cluster } = this
    const coordinator = cluster.coordinatorOf(this.groupId, cluster.context.signal)
    // The coordinator may have moved since the last heartbeat, and the second try looks for it afresh.
    await this.dismissStray(coordinator)
      .catch((error: unknown) => (hasCode(error, Code.NOT_COORDINATOR) ? this.dismissStray(coordinator) : undefined))
      .catch(ignore)
  }

  /** Without this, the group would wait for the stray's session to run out. */
  private async dismissStray(coordinator: Line): Promise<void> {
    const { groupId } = this
    const memberId = this.strays.get(groupId)
    if (memberId === undefined) return
    await coordinator.ask((broker) => broker.leaveGroup({ groupId, memberId })).catch(except(Code.UNKNOWN_MEMBER_ID))
    if (this.strays.get(groupId) === memberId) this.strays.delete(groupId)
  }

  private async joinWhenWanted(): Promise<void> {
    await unlessAborted(this.wanted.promise, this.signal)
    this.wanted = deferred()
    this.joining = true
    try {
      await this.dismissStray(this.requests)
      const grant = await this.sync(await this.join())
      this.unsettled = grant.unsettled
      await this.member.granted(grant)
      this.rest?.abort()
    } catch (error) {
      this.rejoin()
      if (!isRebalance(error)) throw error
    } finally {
      this.joining = false
    }
  }

  private async join(): Promise<Joined> {
    const request = {
      groupId: this.groupId,
      memberId: this.memberId,
      sessionTimeout: this.cluster.settings.leaseMs,
      rebalanceTimeout: this.rebalanceTimeoutMs,
      groupProtocols: [{ name: PROTOCOL, metadata: encodeClaim(this.member.claim()) }],
    }
    // A join without a member id is answered at once with one, so it need not queue behind joins that wait.
    const coordinator = this.memberId === '' ? this.requests : this.joins
    const joined = await coordinator.ask(async (broker) => {
      const answer = await broker.joinGroup(request)
      if (answer.errorCode === Code.INCONSISTENT_GROUP_PROTOCOL) throw occupied(this.groupId)
      if (answer.errorCode !== Code.MEMBER_ID_REQUIRED) check(answer.errorCode, `group ${this.groupId}`)
      return answer
    }, this.rebalanceTimeoutMs)
    this.memberId = joined.memberId
    if (joined.errorCode === Code.MEMBER_ID_REQUIRED) return this.join()
    this.generation = joined.generationId
    return joined
  }

  private async sync({ memberId, generationId, members }: Joined): Promise<Grant> {
    // Only the leader is told who the members are.
    const grants = assign(new Map(members.map((member) => [member.memberId, decodeClaim(member.memberMetadata)])))
    const groupAssignment = [...grants].map(([id, grant]) => ({ memberId: id, memberAssignment: encodeGrant(grant) }))
    const request = { groupId: this.groupId, memberId, generationId, groupAssignment }
    const sentAt = this.cluster.context.clock.monotonic()
    const { memberAssignment } = await this.joins.ask((broker) => broker.syncGroup(request), this.rebalanceTimeoutMs)
    this.renew(sentAt, true)
    const grant = decodeGrant(memberAssignment)
    // A group on Kafka 4's own protocol lets any member in, and the broker deals out the partitions itself.
    if (grant === undefined) throw occupied(this.groupId)
    return grant
  }

  /** Beats go on during a join, which can take as long as a dead member's session, and is no sign of life until it ends. */
  private async beat(): Promise<void> {
    const { settings, context } = this.cluster
    const intervalMs = Math.min(settings.leaseMs / 5, HEARTBEAT_MS[this.unsettled ? 'unsettled' : 'settled'])
    const rest = (this.rest = lifetime(this.signal))
    // All members in a process beat in step, since waking up costs more than a request does.
    await sleep(context.clock, Math.ceil(intervalMs - (context.clock.monotonic() % intervalMs)) + 1, rest.signal)
    rest.abort(null)
    const { groupId, memberId, generation } = this
    if (generation < 0) return
    const sentAt = context.clock.monotonic()
    try {
      await this.beats.ask((broker) => broker.heartbeat({ groupId, memberId, groupGenerationId: generation }))
      this.renew(sentAt, true)
    } catch (error) {
      if (!isRebalance(error)) throw error
      if (hasCode(error, Code.REBALANCE_IN_PROGRESS)) this.renew(sentAt, false)
      if (!this.joining && generation === this.generation) this.rejoin()
    }
  }

  /**
   * The coordinator drops a member when it has been silent for a session, or when a rebalance has waited too long for
   * it. Both are counted from when a request left, so the lease ends here before it does there.
   */
  private renew(sentAt: number, stable: boolean): void {
    const { settings, context } = this.cluster
    if (stable) this.stableAt = Math.max(this.stableAt, sentAt)
    const until = Math.min(sentAt + settings.leaseMs, this.stableAt + this.rebalanceTimeoutMs)
    if (until <= this.lease.until || this.signal.aborted) return
    this.lease.cancel()
    const expire = (): void =>
      this.member.expired(new Error(`Kafka has not confirmed membership of ${this.groupId} for ${settings.leaseMs} ms`))
    this.lease = { until, cancel: context.clock.after(until - context.clock.monotonic(), expire) }
  }
}
