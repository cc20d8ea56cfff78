import { ignore, Window, type Clock, type Intake } from '@waybill/core/transport'
import type { Partition, Taken } from './partition.js'

/** The most deliveries in one turn. Quick handlers finish them before the next, so few outlive a garbage collection. */
const SLICE = 128

/** Keeps the ledgers for the consumer that comes next. */
export interface Bookkeeping {
  /** Resolves when it will know that this one has begun to deliver. */
  announce(): Promise<void>
  /** Resolves when it will deliver nothing that is finished now. */
  commit(partition?: Partition): Promise<void>
  /** Tells `health()` why a partition cannot be read. `undefined`: it can again. */
  trouble(source: string, error: unknown): void
}

interface DispatcherOwner extends Bookkeeping {
  readonly lease: AbortSignal
  /** Some partition may have room for another fetch. */
  drained(): void
  fail(error: unknown): void
}

/** Hands fetched records to the core, from each partition in turn, as far as its window allows. */
export class Dispatcher {
  private readonly window: Window
  private partitions: readonly Partition[] = []
  private readonly faults = new Map<Partition, Error>()
  private turn = 0
  private scheduled = false
  private alarm = { at: Infinity, cancel: ignore }

  constructor(
    private readonly intake: Intake,
    private readonly clock: Clock,
    private readonly owner: DispatcherOwner,
  ) {
    this.window = new Window(intake.window)
  }

  /** Sets the partitions to deliver from. With none it holds no timer. */
  serve(partitions: readonly Partition[]): void {
    this.partitions = partitions
    for (const partition of this.faults.keys()) if (!partitions.includes(partition)) this.report(partition, undefined)
    this.setAlarm(Infinity)
    this.wake()
  }

  /** Waits for the event loop's next turn, so that a backlog of quick handlers cannot starve the heartbeats. */
  wake(): void {
    if (this.scheduled || this.partitions.length === 0) return
    this.scheduled = true
    setImmediate(() => {
      this.scheduled = false
      try {
        this.dispatch()
      } catch (error) {
        this.owner.fail(error)
      }
    })
  }

  private dispatch(): void {
    const now = this.clock.monotonic()
    let { room } = this.window
    let budget = SLICE
    let drained = false
    for (let idle = 0; idle < this.partitions.length && room > 0 && budget > 0;) {
      this.turn = (this.turn + 1) % this.partitions.length
      const partition = this.partitions[this.turn] as Partition
      const buffered = partition.bufferedBytes
      const taken = this.mayTake(partition, now) ? partition.take(room, now) : undefined
      drained ||= partition.bufferedBytes < buffered
      idle = taken === undefined ? idle + 1 : 0
      if (taken === undefined) continue
      this.deliver(partition, taken)
      room = this.window.room
      budget--
    }
    for (const partition of this.partitions) this.report(partition, partition.fault)
    if (budget === 0) this.wake()
    if (drained) this.owner.drained()
    if (this.partitions.some(({ ledger }) => ledger.changed)) void this.owner.commit()
    // With a full window, the next record to settle wakes us.
    const wakeAt = this.partitions.reduce((earliest, { wakeAt }) => Math.min(earliest, wakeAt), Infinity)
    this.setAlarm(room > 0 ? wakeAt : Infinity)
  }

  private report(partition: Partition, fault: Error | undefined): void {
    if (fault === this.faults.get(partition)) return
    if (fault === undefined) this.faults.delete(partition)
    else this.faults.set(partition, fault)
    this.owner.trouble(partition.title, fault)
    // The user sees the last trouble that was told, and this one may have hidden another.
    if (fault === undefined) for (const [{ title }, other] of this.faults) this.owner.trouble(title, other)
  }

  private mayTake(partition: Partition, now: number): boolean {
    // Nothing can go out, but the ledger has to pass what retention has removed.
    if (partition.isEmpty) return true
    // A crash while a record only waits must not count against it.
    if (partition.presence === 'absent' && !partition.isWaiting(now)) {
      partition.presence = 'announcing'
      partition.ledger.setPresent(true)
      this.owner.announce().then(() => {
        if (partition.presence === 'announcing') partition.presence = 'present'
        this.wake()
      }, ignore)
    }
    return partition.presence === 'present'
  }

  private deliver(partition: Partition, taken: Taken): void {
    const { message, offset, createdAt } = taken
    this.window.enter(message.body.length)
    this.intake.deliver({
      message,
      // With the time, because a topic that is created again counts from 0 again.
      brokerId: `${partition.spec.topic}/${partition.spec.partition}/${offset}/${createdAt}`,
      redeliveries: taken.ledger.vanished,
      lease: this.owner.lease,
      ack: () => {
        this.settle(partition, taken, true)
        return this.owner.commit(partition)
      },
      // The offset stays unfinished, so it is read again after the handover, here or elsewhere.
      release: () => this.settle(partition, taken, false),
    })
  }

  private settle(partition: Partition, taken: Taken, finished: boolean): void {
    const { fetchFrom } = partition
    partition.settle(taken, finished)
    if (partition.fetchFrom !== fetchFrom) this.owner.drained()
    this.window.leave(taken.message.body.length)
    this.wake()
  }

  private setAlarm(at: number): void {
    if (at === this.alarm.at) return
    this.alarm.cancel()
    const ring = (): void => {
      this.alarm = { at: Infinity, cancel: ignore }
      this.wake()
    }
    this.alarm = {
      at,
      cancel: at === Infinity ? ignore : this.clock.after(Math.ceil(at - this.clock.monotonic()), ring),
    }
  }
}
