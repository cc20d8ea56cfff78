import type { RequestSender } from '../cluster/broker-connection.js'
import type { Cluster } from '../cluster/cluster.js'
import type { Deferred } from '../config.js'
import { ClientError, Code, hasCode, ignoreCodes, isRebalance, throwOnError } from '../errors.js'
import type { JoinResponse } from '../protocol/broker.js'
import {
  assign,
  ASSIGNOR_NAME,
  decodeAssignment,
  decodeSubscription,
  encodeAssignment,
  encodeSubscription,
  type Assignment,
  type MemberSubscription,
} from './assignor.js'
import { commitOffsets, fetchOffsets, type CommittedOffset } from './offsets.js'

/** A member learns of a rebalance only from a heartbeat, so it sends them faster while it expects one. */
const HEARTBEAT_MS = { stable: 1000, rebalancing: 100 }

export interface GroupListener {
  /** Called for each join. */
  memberSubscription(): MemberSubscription
  /** Called at the end of each rebalance. The next join waits until the promise resolves. */
  assigned(assignment: Assignment): Promise<void>
  /** Until this time on the monotonic clock, the coordinator gives this member's partitions to no other. */
  confirmedUntil(time: number): void
  /** Joins or heartbeats fail, and are retried. `undefined` says that they succeed again. */
  report(error: unknown, request: 'join' | 'heartbeat'): void
}

/** One member of a consumer group, under one member id: it joins, sends heartbeats, rebalances and commits offsets. */
export class GroupMember {
  private memberId = ''
  private generation = -1
  private readonly heartbeats: RequestSender
  private readonly joins: RequestSender
  private readonly requests: RequestSender
  private readonly rebalanceTimeoutMs: number
  private joinRequested: Deferred<void>
  private joining = false
  private expectsRebalance = false
  /** Aborting it sends the next heartbeat at once. */
  private heartbeatPause: AbortController | undefined
  /** When the last request left whose response showed no rebalance under way. */
  private stableAt = -Infinity

  /** `staleMemberIds` is shared by all members of one client: see `leave`. */
  constructor(
    private readonly cluster: Cluster,
    private readonly groupId: string,
    private readonly staleMemberIds: Map<string, string>,
    private readonly listener: GroupListener,
    private readonly signal: AbortSignal,
  ) {
    this.heartbeats = cluster.coordinatorOf(groupId, signal, 'heartbeats')
    this.joins = cluster.coordinatorOf(groupId, signal, 'joins')
    this.requests = cluster.coordinatorOf(groupId, signal)
    this.joinRequested = cluster.runtime.deferred()
    // Long enough for the session of a member that has died to run out first.
    this.rebalanceTimeoutMs = 2 * cluster.config.sessionTimeoutMs + cluster.config.requestTimeoutMs
  }

  /** Whether the coordinator has given this member an id. */
  get isKnown(): boolean {
    return this.memberId !== ''
  }

  start(): void {
    const { signal, listener } = this
    const { repeat } = this.cluster.runtime
    this.rejoin()
    void repeat(
      () => this.joinWhenRequested(),
      signal,
      (error) => listener.report(error, 'join'),
    )
    void repeat(
      () => this.heartbeat(),
      signal,
      (error) => listener.report(error, 'heartbeat'),
    )
  }

  /** Starts a rebalance. */
  rejoin(): void {
    this.joinRequested.resolve()
  }

  /** Commits under the generation of this moment, so the coordinator refuses the commit if it has dropped this member. */
  commit(offsets: readonly CommittedOffset[]): Promise<void> {
    const committer = { groupId: this.groupId, memberId: this.memberId, groupGenerationId: this.generation }
    return this.requests.request((broker) => commitOffsets(broker, committer, offsets))
  }

  /** The group's last commit in each of these partitions. */
  async committed(topic: string, partitions: readonly number[]): Promise<CommittedOffset[]> {
    if (partitions.length === 0) return []
    const topics = [{ topic, partitions: partitions.map((partition) => ({ partition })) }]
    return this.requests.request((broker) => fetchOffsets(broker, this.groupId, topics))
  }

  /**
   * Call it after the signal has aborted. It never rejects: if the coordinator is not reached, the id stays in
   * `staleMemberIds`, and this client's next member of the group removes it before joining.
   */
  async leave(): Promise<void> {
    if (!this.isKnown) return
    this.staleMemberIds.set(this.groupId, this.memberId)
    const coordinator = this.cluster.coordinatorOf(this.groupId, this.cluster.runtime.signal)
    const remove = (): Promise<void> => this.removeStaleMember(coordinator)
    // The coordinator may have moved since the last heartbeat, and the second attempt looks it up again.
    await remove()
      .catch((error: unknown) => (hasCode(error, Code.NOT_COORDINATOR) ? remove() : undefined))
      .catch(() => undefined)
  }

  /** Without this, the next rebalance would wait for the stale member's session to run out. */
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
    const { runtime } = this.cluster
    await runtime.unlessAborted(this.joinRequested.promise, this.signal)
    this.joinRequested = runtime.deferred()
    this.joining = true
    try {
      await this.removeStaleMember(this.requests)
      const assignment = await this.sync(await this.join())
      this.expectsRebalance = assignment.unsettled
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
      sessionTimeout: this.cluster.config.sessionTimeoutMs,
      rebalanceTimeout: this.rebalanceTimeoutMs,
      groupProtocols: [{ name: ASSIGNOR_NAME, metadata: encodeSubscription(this.listener.memberSubscription()) }],
    }
    // A join without a member id is answered at once with one, so it need not queue behind joins that wait.
    const coordinator = this.isKnown ? this.joins : this.requests
    const joined = await coordinator.request(async (broker) => {
      const response = await broker.joinGroup(request)
      if (response.errorCode === Code.INCONSISTENT_GROUP_PROTOCOL) throw this.otherProtocolError()
      if (response.errorCode !== Code.MEMBER_ID_REQUIRED) throwOnError(response.errorCode, `group ${this.groupId}`)
      return response
    }, this.rebalanceTimeoutMs)
    this.memberId = joined.memberId
    if (joined.errorCode === Code.MEMBER_ID_REQUIRED) return this.join()
    this.generation = joined.generationId
    return joined
  }

  private async sync({ memberId, generationId, members }: JoinResponse): Promise<Assignment> {
    // Only the group's leader is told who the members are, so the others assign nothing.
    const subscriptions = members.map((member) => [member.memberId, decodeSubscription(member.memberMetadata)] as const)
    const groupAssignment = [...assign(new Map(subscriptions))].map(([id, assignment]) => ({
      memberId: id,
      memberAssignment: encodeAssignment(assignment),
    }))
    const request = { groupId: this.groupId, memberId, generationId, groupAssignment }
    const sentAt = this.cluster.runtime.clock.monotonic()
    const response = await this.joins.request((broker) => broker.syncGroup(request), this.rebalanceTimeoutMs)
    this.confirm(sentAt, true)
    const assignment = decodeAssignment(response.memberAssignment)
    // A group on Kafka 4's own protocol (KIP-848) lets any member in, and the broker assigns the partitions itself.
    if (assignment === undefined) throw this.otherProtocolError()
    return assignment
  }

  /**
   * Heartbeats go on during a join. A join can wait as long as a dead member's session lasts, and confirms this member
   * only when it ends.
   */
  private async heartbeat(): Promise<void> {
    const { config, runtime } = this.cluster
    const usualMs = this.expectsRebalance ? HEARTBEAT_MS.rebalancing : HEARTBEAT_MS.stable
    const intervalMs = Math.min(config.sessionTimeoutMs / 5, usualMs)
    const pause = (this.heartbeatPause = runtime.lifetime(this.signal))
    // All members in a process send their heartbeats at the same moment, since waking up costs more than a request.
    await runtime.sleep(Math.ceil(intervalMs - (runtime.clock.monotonic() % intervalMs)) + 1, pause.signal)
    pause.abort(null)
    const { groupId, memberId, generation } = this
    if (generation < 0) return
    const sentAt = runtime.clock.monotonic()
    try {
      await this.heartbeats.request((broker) => broker.heartbeat({ groupId, memberId, groupGenerationId: generation }))
      this.confirm(sentAt, true)
    } catch (error) {
      if (!isRebalance(error)) throw error
      if (hasCode(error, Code.REBALANCE_IN_PROGRESS)) this.confirm(sentAt, false)
      if (!this.joining && generation === this.generation) this.rejoin()
    }
  }

  /**
   * The coordinator drops a member that has been silent for a session, or that a rebalance has waited too long for.
   * Both limits count here from when the request left, so the member gives up before the coordinator drops it.
   */
  private confirm(sentAt: number, stable: boolean): void {
    if (stable) this.stableAt = Math.max(this.stableAt, sentAt)
    const { sessionTimeoutMs } = this.cluster.config
    this.listener.confirmedUntil(Math.min(sentAt + sessionTimeoutMs, this.stableAt + this.rebalanceTimeoutMs))
  }

  private otherProtocolError(): ClientError {
    return new ClientError(
      'other-group-protocol',
      `Kafka's consumer group ${this.groupId} has members of another client.`,
    )
  }
}
