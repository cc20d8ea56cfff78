import { deferred, lifetime, onAbort, type Clock, type Deferred } from '@waybill/core/transport'
import type { Pool } from '../cluster/connection-pool.js'
import type { Broker, FetchedPartition } from '../protocol/broker.js'

export type FetchRequest = Parameters<Broker['fetch']>[0]
export type FetchResponse = Awaited<ReturnType<Broker['fetch']>>
type Wanted = FetchRequest['partitions'][number]

/** A record for one member ends the poll for all, and the broker's work on the next grows with its partitions. */
const MAX_PARTITIONS = 256
/** How long requests wait for the polls that are due, so as to go out together with their members. */
const GATHER_MS = 50

interface Member {
  readonly request: FetchRequest
  readonly deadline: number
  readonly signal: AbortSignal
  readonly response: Deferred<FetchResponse>
}

interface Poll {
  readonly deadline: number
  readonly members: Member[]
  readonly partitions: Map<string, Wanted>
}

/** Whether an answer holds records or an error. */
export function hasNews({ errorCode, topics }: FetchResponse): boolean {
  return errorCode !== 0 || topics.some(({ partitions }) => partitions.some((it) => it.errorCode || it.log.length > 0))
}

/**
 * Joins the long polls of idle feeds at one broker. A fetch cannot be called back, so a newcomer goes out at once in a
 * poll of its own. Polls that end at the same time become one in the next round.
 */
export class SharedPolls {
  private waiting: Member[] = []
  private readonly running = new Set<Poll>()
  private scheduled = false
  private cancelGathering: (() => void) | undefined

  constructor(
    private readonly pool: Pool,
    private readonly clock: Clock,
  ) {}

  /** How many polls are under way. */
  get size(): number {
    return this.running.size
  }

  /** Resolves with this request's part of an answer: when there is news for it, or else at `deadline`. */
  fetch(request: FetchRequest, deadline: number, signal: AbortSignal): Promise<FetchResponse> {
    const response = deferred<FetchResponse>()
    const cancel = onAbort(signal, () => response.reject(signal.reason))
    this.waiting.push({ request, deadline, signal, response })
    this.schedule()
    return response.promise.finally(cancel)
  }

  /** By the event loop's next turn, all the members of a poll that has ended have asked again. */
  private schedule(): void {
    if (this.scheduled) return
    this.scheduled = true
    setImmediate(() => {
      this.scheduled = false
      const now = this.clock.monotonic()
      const isDue = ({ deadline }: Poll): boolean => deadline <= now && now < deadline + GATHER_MS
      if (this.waiting.length === 0 || ![...this.running].some(isDue)) this.flush()
      else this.cancelGathering ??= this.clock.after(GATHER_MS, () => this.flush())
    })
  }

  private flush(): void {
    this.cancelGathering?.()
    this.cancelGathering = undefined
    const polls: Poll[] = []
    for (const member of this.waiting.splice(0)) {
      if (member.signal.aborted) continue
      let poll = polls.find((it) => fits(member, it))
      if (poll === undefined) polls.push((poll = { deadline: member.deadline, members: [], partitions: new Map() }))
      poll.members.push(member)
      for (const wanted of member.request.partitions) poll.partitions.set(keyOf(wanted.topic, wanted), wanted)
    }
    for (const poll of polls) void this.run(poll)
  }

  private async run(poll: Poll): Promise<void> {
    const { members, deadline } = poll
    const life = lifetime()
    let left = members.length
    const leave = (): void => {
      if (--left === 0) life.abort()
    }
    // A closure for each, since the feeds of one subscription share a signal, which keeps a callback only once.
    const cancels = members.map(({ signal }) => onAbort(signal, () => leave()))
    const waitMs = (): number => Math.max(0, Math.ceil(deadline - this.clock.monotonic()))
    const maxBytes = Math.min(...members.map(({ request }) => request.maxBytes))
    const partitions = [...poll.partitions.values()]
    const request = (broker: Broker): Promise<FetchResponse> =>
      broker.fetch({ maxWaitTime: waitMs(), maxBytes, partitions })
    this.running.add(poll)
    try {
      this.distribute(poll, await this.pool.ask(request, waitMs(), life.signal))
    } catch (error) {
      for (const { response } of members) response.reject(error)
    }
    for (const cancel of cancels) cancel()
    this.running.delete(poll)
    this.schedule()
  }

  private distribute({ members, deadline }: Poll, whole: FetchResponse): void {
    const answers = new Map<string, FetchedPartition>()
    for (const { topic, partitions } of whole.topics) for (const it of partitions) answers.set(keyOf(topic, it), it)
    const cutShort = hasNews(whole) && whole.clientSideThrottleTime === 0 && this.clock.monotonic() < deadline
    for (const member of members) {
      const topics = member.request.partitions.flatMap((wanted) => {
        const answer = answers.get(keyOf(wanted.topic, wanted))
        return answer === undefined ? [] : { topic: wanted.topic, partitions: [answer] }
      })
      const response = { ...whole, topics }
      if (cutShort && !hasNews(response)) this.waiting.push(member)
      else member.response.resolve(response)
    }
  }
}

/** A fetch names a partition once, so two groups that read one topic can share it only at the same offset. */
function fits({ request, deadline }: Member, poll: Poll): boolean {
  if (deadline !== poll.deadline) return false
  let size = poll.partitions.size
  for (const wanted of request.partitions) {
    const other = poll.partitions.get(keyOf(wanted.topic, wanted))
    if (other === undefined ? ++size > MAX_PARTITIONS : other.from !== wanted.from) return false
  }
  return true
}

function keyOf(topic: string, { partition }: { partition: number }): string {
  return `${topic}/${partition}`
}
