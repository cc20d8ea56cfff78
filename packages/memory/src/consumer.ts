import {
  deliveryWith,
  lifetime,
  Window,
  type Clock,
  type ConnectionContext,
  type Consumer,
  type Intake,
} from 'waybill/transport'
import type { QueueEntry } from './backlog.js'
import type { Queue, QueueConsumer } from './queue.js'

/** The later messages of held keys may fill this much of a window, so that a stuck key leaves room for the others. */
const NEXT_OF_KEY_SHARE = 0.75

const ACKNOWLEDGED = Promise.resolve()

export class MemoryConsumer implements Consumer, QueueConsumer {
  private readonly window: Window
  private readonly life: AbortController
  private readonly clock: Clock
  private heldMessages = 0
  private heldBytes = 0
  private paused = false
  private dueTimer: { readonly time: number; readonly cancel: () => void } | undefined

  constructor(
    private readonly queue: Queue,
    private readonly intake: Intake,
    context: ConnectionContext,
  ) {
    this.window = new Window(intake.window)
    this.clock = context.clock
    context.signal.throwIfAborted()
    this.life = lifetime(context.signal)
    this.life.signal.addEventListener('abort', () => {
      this.pause()
      for (const entry of queue.entries()) this.release(entry)
      queue.leave(this.clock)
    })
    queue.join(this)
    this.wake()
  }

  get takesWaiting(): boolean {
    return this.intake.takesWaiting === true
  }

  get hasRoom(): boolean {
    return this.window.room > 0
  }

  get hasRoomForNext(): boolean {
    const { messages, bytes } = this.intake.window
    return (
      !this.paused && this.heldMessages < NEXT_OF_KEY_SHARE * messages && this.heldBytes < NEXT_OF_KEY_SHARE * bytes
    )
  }

  deliver(entry: QueueEntry): void {
    const { message, brokerId, storedAt } = entry.stored
    const blocksKey = this.queue.channel.ordered && !this.hasRoomForNext
    entry.holder = this
    this.heldMessages++
    this.heldBytes += message.body.length
    this.window.enter(message.body.length)
    this.intake.deliver(
      deliveryWith({
        message,
        brokerId,
        storedAt,
        redeliveries: entry.deliveries++,
        blocksKey,
        lease: this.life.signal,
        ack: () => {
          if (this.drop(entry)) this.queue.finish(entry)
          return ACKNOWLEDGED
        },
        release: () => this.release(entry),
      }),
    )
  }

  wakeAt(time: number): void {
    if (time >= (this.dueTimer?.time ?? Infinity)) return
    this.dueTimer?.cancel()
    this.dueTimer = { time, cancel: this.clock.after(time - this.clock.now(), () => this.wake()) }
  }

  gap(detail: string): void {
    this.intake.gap(detail)
  }

  queueDeleted(): void {
    this.intake.fail(new Error('the queue was deleted'))
  }

  pause(): void {
    this.paused = true
    this.queue.pause(this)
    this.dueTimer?.cancel()
  }

  close(): Promise<void> {
    this.life.abort()
    return Promise.resolve()
  }

  private wake(): void {
    this.dueTimer = undefined
    this.wakeAt(this.queue.wake(this.clock.now()))
  }

  private release(entry: QueueEntry): void {
    if (this.drop(entry)) this.queue.putBack(entry)
  }

  private drop(entry: QueueEntry): boolean {
    if (entry.holder !== this) return false
    entry.holder = undefined
    this.heldMessages--
    this.heldBytes -= entry.stored.message.body.length
    this.window.leave(entry.stored.message.body.length)
    return true
  }
}
