import type { ConnectionPool } from '../cluster/connection-pool.js'
import type { ClientRuntime, Deferred } from '../config.js'
import type { Broker, FetchedPartition, FetchRequest, FetchResponse, PartitionRequest } from '../protocol/broker.js'

/**
 * Bounds a shared fetch, because one record ends it for all participants, and the broker's work on the next grows with
 * its partitions.
 */
const MAX_PARTITIONS = 256
/** How long new requests wait for shared fetches that are about to end, so as to merge with their participants. */
const LINGER_MS = 50

interface Participant {
  readonly request: FetchRequest
  readonly deadline: number
  readonly signal: AbortSignal
  readonly response: Deferred<FetchResponse>
}

interface SharedFetch {
  readonly deadline: number
  readonly participants: Participant[]
  readonly partitions: Map<string, PartitionRequest>
}

export function hasRecordsOrError({ errorCode, topics }: FetchResponse): boolean {
  return errorCode !== 0 || topics.some(({ partitions }) => partitions.some((it) => it.errorCode || it.log.length > 0))
}

/**
 * Merges the long polls of idle consumers at one broker into shared fetches. A fetch cannot be changed once it is sent,
 * so a newcomer starts a fetch of its own. Fetches that end at the same time merge in the next round.
 */
export class SharedFetches {
  private waiting: Participant[] = []
  private readonly running = new Set<SharedFetch>()
  private scheduled = false
  private cancelLinger: (() => void) | undefined

  constructor(
    private readonly pool: ConnectionPool,
    private readonly runtime: ClientRuntime,
  ) {}

  /** How many shared fetches are under way. */
  get size(): number {
    return this.running.size
  }

  /** Resolves with this request's part of a response: when that part has records or an error, or else at `deadline`. */
  fetch(request: FetchRequest, deadline: number, signal: AbortSignal): Promise<FetchResponse> {
    const response = this.runtime.deferred<FetchResponse>()
    this.waiting.push({ request, deadline, signal, response })
    this.schedule()
    return this.runtime.unlessAborted(response.promise, signal)
  }

  /** Waits for the event loop's next turn, by when all participants of a fetch that has ended have asked again. */
  private schedule(): void {
    if (this.scheduled) return
    this.scheduled = true
    setImmediate(() => {
      this.scheduled = false
      const now = this.runtime.clock.monotonic()
      const isDue = ({ deadline }: SharedFetch): boolean => deadline <= now && now < deadline + LINGER_MS
      if (this.waiting.length === 0 || ![...this.running].some(isDue)) this.flush()
      else this.cancelLinger ??= this.runtime.clock.after(LINGER_MS, () => this.flush())
    })
  }

  private flush(): void {
    this.cancelLinger?.()
    this.cancelLinger = undefined
    const fetches: SharedFetch[] = []
    for (const participant of this.waiting.splice(0)) {
      if (participant.signal.aborted) continue
      let shared = fetches.find((it) => fits(participant, it))
      if (shared === undefined)
        fetches.push((shared = { deadline: participant.deadline, participants: [], partitions: new Map() }))
      shared.participants.push(participant)
      for (const wanted of participant.request.partitions) shared.partitions.set(keyOf(wanted.topic, wanted), wanted)
    }
    for (const shared of fetches) void this.run(shared)
  }

  private async run(shared: SharedFetch): Promise<void> {
    const { participants, deadline } = shared
    const life = this.runtime.lifetime()
    const abortIfAllLeft = (): void => {
      if (participants.every(({ signal }) => signal.aborted)) life.abort()
    }
    for (const { signal } of participants) signal.addEventListener('abort', abortIfAllLeft)
    const waitMs = (): number => Math.max(0, Math.ceil(deadline - this.runtime.clock.monotonic()))
    const maxBytes = Math.min(...participants.map(({ request }) => request.maxBytes))
    const partitions = [...shared.partitions.values()]
    const request = (broker: Broker): Promise<FetchResponse> =>
      broker.fetch({ maxWaitTime: waitMs(), maxBytes, partitions })
    this.running.add(shared)
    try {
      this.distribute(shared, await this.pool.request(request, waitMs(), life.signal))
    } catch (error) {
      for (const { response } of participants) response.reject(error)
    }
    for (const { signal } of participants) signal.removeEventListener('abort', abortIfAllLeft)
    this.running.delete(shared)
    this.schedule()
  }

  private distribute({ participants, deadline }: SharedFetch, whole: FetchResponse): void {
    const byPartition = new Map<string, FetchedPartition>()
    for (const { topic, partitions } of whole.topics) for (const it of partitions) byPartition.set(keyOf(topic, it), it)
    const endedEarly =
      hasRecordsOrError(whole) && whole.clientSideThrottleTime === 0 && this.runtime.clock.monotonic() < deadline
    for (const participant of participants) {
      const topics = participant.request.partitions.flatMap((wanted) => {
        const fetched = byPartition.get(keyOf(wanted.topic, wanted))
        return fetched === undefined ? [] : { topic: wanted.topic, partitions: [fetched] }
      })
      const response = { ...whole, topics }
      if (endedEarly && !hasRecordsOrError(response)) this.waiting.push(participant)
      else participant.response.resolve(response)
    }
  }
}

/**
 * A fetch names each partition once, so two groups that read one partition can share a fetch only at the same offset.
 */
function fits({ request, deadline }: Participant, shared: SharedFetch): boolean {
  if (deadline !== shared.deadline) return false
  let size = shared.partitions.size
  for (const wanted of request.partitions) {
    const other = shared.partitions.get(keyOf(wanted.topic, wanted))
    if (other === undefined ? ++size > MAX_PARTITIONS : other.from !== wanted.from) return false
  }
  return true
}

function keyOf(topic: string, { partition }: { partition: number }): string {
  return `${topic}/${partition}`
}
