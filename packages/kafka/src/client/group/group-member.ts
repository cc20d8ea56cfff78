import { deferred, ignore, lifetime, repeat, sleep, unlessAborted } from '@waybill/core/transport'
import {
  assign,
  decodeSubscription,
  decodeAssignment,
  encodeSubscription,
  encodeAssignment,
  ASSIGNOR_NAME,
  type MemberSubscription,
  type Assignment,
} from './assignor.js'
import type { Cluster } from '../cluster/cluster.js'
import { throwOnError, Code, ignoreCodes, hasCode, isRebalance, otherProtocolError } from '../errors.js'
import type { RequestSender } from '../cluster/broker-connection.js'
import type { JoinResponse } from '../protocol/broker.js'

/** A member learns of a rebalance only from a heartbeat. */
const HEARTBEAT_MS = { stable: 1000, rebalancing: 100 }

export interface GroupListener {
  memberSubscription(): MemberSubscription
  /** The next join waits for this. */
  assigned(assignment: Assignment): Promise<void>
  /** `undefined`: that source is well again. */
  report(source: string, error: unknown): void
  /** The coordinator may have given this member's partitions to others. */
  expired(error: Error): void
}

/** One stay in a consumer group, under one member id, until `signal` aborts. */
export class GroupMember {
  memberId = ''
  generation = -1
  private readonly heartbeats: RequestSender
  private readonly joins: RequestSender
  private readonly requests: RequestSender
  private readonly rebalanceTimeoutMs: number
  private joinRequested = deferred()
  private joining = false
  private unsettled = false
  private heartbeatPause: AbortController | undefined
  private stableAt = -Infinity
  private lease = { until: -Infinity, cancel: ignore }

  /** `strays` holds, by group, a member id that may still be in it though its consumer has ended. */
  constructor(
    private readonly cluster: Cluster,
    readonly groupId: string,
    private readonly staleMemberIds: Map<string, string>,
    private readonly listener: GroupListener,
    private readonly signal: AbortSignal,
  ) {
    this.heartbeats = cluster.coordinatorOf(groupId, signal, 'heartbeats')
    this.joins = cluster.coordinatorOf(groupId, signal, 'joins')
    this.requests = cluster.coordinatorOf(groupId, signal)
    // Long enough for the session of a member that has died to run out first.
    this.rebalanceTimeoutMs = 2 * cluster.settings.leaseMs + cluster.settings.requestTimeoutMs
  }

  start(): void {
    const { signal, listener } = this
    const { clock } = this.cluster.context
    signal.addEventListener('abort', () => this.lease.cancel())
    this.rejoin()
    void repeat(() => this.joinWhenRequested(), { clock, signal, report: (error) => listener.report('join', error) })
    void repeat(() => this.heartbeat(), { clock, signal, report: (error) => listener.report('heartbeat', error) })
  }

  rejoin(): void {
    this.joinRequested.resolve()
  }

  /** Call after the signal has aborted. If the coordinator is not reached, the group's next consumer tells it. */
  async leave(): Promise<void> {
    if (this.memberId === '') return
    this.staleMemberIds.set(this.groupId, this.memberId)
    const { cluster } = this
    const coordinator = cluster.coordinatorOf(this.groupId, cluster.context.signal)
    // The coordinator may have moved since the last heartbeat, and the second try looks for it afresh.
    await this.removeStaleMember(coordinator)
      .catch((error: unknown) =>
        hasCode(error, Code.NOT_COORDINATOR) ? this.removeStaleMember(coordinator) : undefined,
      )
      .catch(ignore)
  }

  /** Without this, the group would wait for the stray's session to run out. */
  private async removeStaleMember(coordinator: RequestSender): Promise<void> {
    const { groupId } = this
    const memberId = this.staleMemberIds.get(groupId)
    if (memberId === undefined) return
    await coordinator
      .request((broker) => broker.leaveGroup({ groupId, memberId }))
      .catch(ignoreCodes(Code.UNKNOWN_MEMBER_ID))
    if (this.staleMemberIds.get(groupId) === memberId) this.staleMemberIds.delete(groupId)
  }

  private async joinWhenRequested(): Promise<void> {
    await unlessAborted(this.joinRequested.promise, this.signal)
    this.joinRequested = deferred()
    this.joining = true
    try {
      await this.removeStaleMember(this.requests)
      const assignment = await this.sync(await this.join())
      this.unsettled = assignment.unsettled
      await this.listener.assigned(assignment)
      this.heartbeatPause?.abort()
    } catch (error) {
      this.rejoin()
      if (!isRebalance(error)) throw error
    } finally {
      this.joining = false
    }
  }

  private async join(): Promise<JoinResponse> {
    const request = {
      groupId: this.groupId,
      memberId: this.memberId,
      sessionTimeout: this.cluster.settings.leaseMs,
      rebalanceTimeout: this.rebalanceTimeoutMs,
      groupProtocols: [{ name: ASSIGNOR_NAME, metadata: encodeSubscription(this.listener.memberSubscription()) }],
    }
    // A join without a member id is answered at once with one, so it need not queue behind joins that wait.
    const coordinator = this.memberId === '' ? this.requests : this.joins
    const joined = await coordinator.request(async (broker) => {
      const response = await broker.joinGroup(request)
      if (response.errorCode === Code.INCONSISTENT_GROUP_PROTOCOL) throw otherProtocolError(this.groupId)
      if (response.errorCode !== Code.MEMBER_ID_REQUIRED) throwOnError(response.errorCode, `group ${this.groupId}`)
      return response
    }, this.rebalanceTimeoutMs)
    this.memberId = joined.memberId
    if (joined.errorCode === Code.MEMBER_ID_REQUIRED) return this.join()
    this.generation = joined.generationId
    return joined
  }

  private async sync({ memberId, generationId, members }: JoinResponse): Promise<Assignment> {
    // Only the leader is told who the members are.
    const assignments = assign(new Map(members.map((it) => [it.memberId, decodeSubscription(it.memberMetadata)])))
    const groupAssignment = [...assignments].map(([id, assignment]) => ({
      memberId: id,
      memberAssignment: encodeAssignment(assignment),
    }))
    const request = { groupId: this.groupId, memberId, generationId, groupAssignment }
    const sentAt = this.cluster.context.clock.monotonic()
    const { memberAssignment } = await this.joins.request(
      (broker) => broker.syncGroup(request),
      this.rebalanceTimeoutMs,
    )
    this.renew(sentAt, true)
    const assignment = decodeAssignment(memberAssignment)
    // A group on Kafka 4's own protocol lets any member in, and the broker deals out the partitions itself.
    if (assignment === undefined) throw otherProtocolError(this.groupId)
    return assignment
  }

  /** Beats go on during a join, which can take as long as a dead member's session, and is no sign of life until it ends. */
  private async heartbeat(): Promise<void> {
    const { settings, context } = this.cluster
    const intervalMs = Math.min(settings.leaseMs / 5, HEARTBEAT_MS[this.unsettled ? 'rebalancing' : 'stable'])
    const heartbeatPause = (this.heartbeatPause = lifetime(this.signal))
    // All members in a process beat in step, since waking up costs more than a request does.
    await sleep(
      context.clock,
      Math.ceil(intervalMs - (context.clock.monotonic() % intervalMs)) + 1,
      heartbeatPause.signal,
    )
    heartbeatPause.abort(null)
    const { groupId, memberId, generation } = this
    if (generation < 0) return
    const sentAt = context.clock.monotonic()
    try {
      await this.heartbeats.request((broker) => broker.heartbeat({ groupId, memberId, groupGenerationId: generation }))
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
      this.listener.expired(
        new Error(`Kafka has not confirmed membership of ${this.groupId} for ${settings.leaseMs} ms`),
      )
    this.lease = { until, cancel: context.clock.after(until - context.clock.monotonic(), expire) }
  }
}
