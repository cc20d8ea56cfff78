import { deliveryWith, ignore, Window, type Clock, type Intake } from 'waybill/transport'
import type { Partition, TakenRecord } from './partition.js'

/**
 * The most deliveries in one turn of the event loop. Quick handlers finish them before the next turn, so few survive a
 * garbage collection.
 */
const MAX_DELIVERIES_PER_TURN = 128

/** Stores the partitions' offsets for the consumer that comes next. */
export interface OffsetStore {
  /** Resolves when it is stored that this consumer has begun to deliver. */
  registerOwner(): Promise<void>
  /** Resolves when all that is finished now is stored, so that the next consumer will not deliver it. */
  commit(partition?: Partition): Promise<void>
  /** Whether the partitions are still this consumer's. After the process has stalled, a delivery can come before the lease's timer. */
  holdsLease(): boolean
}

interface DispatcherListener extends OffsetStore {
  readonly lease: AbortSignal
  /** Some partition may have room for another fetch. */
  drained(): void
  fail(error: unknown): void
}

/** Delivers fetched records to the core, from each partition in turn, as far as the prefetch window allows. */
export class RecordDispatcher {
  private readonly window: Window
  private partitions: readonly Partition[] = []
  private readonly errors = new Map<Partition, Error>()
  private turn = 0
  private scheduled = false
  private timer = { at: Infinity, cancel: ignore }

  constructor(
    private readonly intake: Intake,
    private readonly clock: Clock,
    private readonly listener: DispatcherListener,
  ) {
    this.window = new Window(intake.window)
  }

  /** Sets the partitions to deliver from. With none, no timer is left running. */
  setPartitions(partitions: readonly Partition[]): void {
    this.partitions = partitions
    for (const partition of this.errors.keys()) if (!partitions.includes(partition)) this.report(partition, undefined)
    this.setTimer(Infinity)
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
        this.listener.fail(error)
      }
    })
  }

  private dispatch(): void {
    if (!this.listener.holdsLease()) return
    const now = this.clock.monotonic()
    let { room } = this.window
    let budget = MAX_DELIVERIES_PER_TURN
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
    for (const partition of this.partitions) this.report(partition, partition.error)
    if (budget === 0) this.wake()
    if (drained) this.listener.drained()
    if (this.partitions.some(({ tracker }) => tracker.changed)) void this.listener.commit()
    // A full window needs no timer, because the next record that settles calls `wake`.
    const wakeAt = this.partitions.reduce((earliest, { wakeAt }) => Math.min(earliest, wakeAt), Infinity)
    this.setTimer(room > 0 ? wakeAt : Infinity)
  }

  private report(partition: Partition, error: Error | undefined): void {
    if (error === this.errors.get(partition)) return
    if (error === undefined) this.errors.delete(partition)
    else this.errors.set(partition, error)
    this.intake.report(error, partition)
  }

  private mayTake(partition: Partition, now: number): boolean {
    // `take` will deliver nothing, but it moves the tracker past offsets that retention has removed.
    if (partition.isEmpty) return true
    // Register only once a record is due, so that a crash while it waits does not count as a delivery.
    if (partition.ownerState === 'unregistered' && !partition.isWaiting(now)) {
      partition.ownerState = 'registering'
      partition.tracker.setDelivering(true)
      this.listener.registerOwner().then(() => {
        if (partition.ownerState === 'registering') partition.ownerState = 'registered'
        this.wake()
      }, ignore)
    }
    return partition.ownerState === 'registered'
  }

  private deliver(partition: Partition, taken: TakenRecord): void {
    const { message, offset, createdAt } = taken
    this.window.enter(message.body.length)
    this.intake.deliver(
      deliveryWith({
        message,
        // The timestamp is part of the id, because a topic that is created again reuses its offsets.
        brokerId: `${partition.spec.topic}/${partition.spec.partition}/${offset}/${createdAt}`,
        redeliveries: taken.tracker.crashedOwners,
        blocksKey: taken.fillsCommit,
        lease: this.listener.lease,
        ack: () => {
          this.settle(partition, taken, true)
          return this.listener.commit(partition)
        },
        // The offset stays unfinished, so the record is read again after the rebalance, here or by the next owner.
        release: () => this.settle(partition, taken, false),
      }),
    )
  }

  private settle(partition: Partition, taken: TakenRecord, finished: boolean): void {
    const { fetchFrom } = partition
    partition.settle(taken, finished)
    if (partition.fetchFrom !== fetchFrom) this.listener.drained()
    this.window.leave(taken.message.body.length)
    this.wake()
  }

  private setTimer(at: number): void {
    if (at === this.timer.at) return
    this.timer.cancel()
    const onTimer = (): void => {
      this.timer = { at: Infinity, cancel: ignore }
      this.wake()
    }
    this.timer = {
      at,
      cancel: at === Infinity ? ignore : this.clock.after(Math.ceil(at - this.clock.monotonic()), onTimer),
    }
  }
}
