import type { Subscription } from '../../contracts/channel.js'
import { withDefaults } from '../../receiving/deliveries/foreign.js'
import { withoutRetryMetadata } from '../../receiving/failure/writer.js'
import { ignore, lifetime } from '../../support/async.js'
import { sleep } from '../../support/clock.js'
import type { Consumer, Delivery } from '../../transport/spi/consumer.js'
import { withSameIdScope } from '../brokers.js'
import type { MigrationContext } from '../context.js'
import { hasEvent } from '../receiving/copy-filter.js'

const WINDOW = { messages: 256, bytes: 32 * 1024 * 1024 }
const IDLE_MS = 1500

/** A log's consumer gets its first message only when it has joined its group, which can take some seconds. */
const FIRST_DELIVERY_MS = 15_000

/**
 * Takes an unordered subscription's messages from the old broker, waiting ones included, until none has come for a
 * moment. Each is stored on the new broker before it is acknowledged. `joinedAt`: when the group joined the new broker.
 */
export async function moveMessages(
  subscription: Subscription,
  joinedAt: number,
  { from, to, cut, runtime: { clock } }: MigrationContext,
  signal: AbortSignal,
  onMoved: () => void,
): Promise<void> {
  const { channel, group } = subscription
  const life = lifetime(signal)
  const moving = new Set<Promise<void>>()
  let failure: { error: unknown } | undefined
  let deliveries = 0

  function fail(error: unknown): void {
    failure ??= { error }
    life.abort()
  }

  async function move(delivery: Delivery): Promise<void> {
    const received = withDefaults(delivery.message, delivery.brokerId, channel.contract, clock)
    const { onlyGroup = group, copiedAt, failedRuns, dueAt } = received
    if (onlyGroup === group && (copiedAt === undefined || !hasEvent(joinedAt, copiedAt, cut))) {
      const { connection } = to.link.current()
      const message = withSameIdScope({ ...withoutRetryMetadata(received), failedRuns }, channel, from.link, to.link)
      if (dueAt === undefined || dueAt <= clock.now()) await connection.deadLetters(subscription).requeue(message)
      else await connection.defer(subscription, { ...message, dueAt }, dueAt - clock.now())
      onMoved()
    }
    // After a failed acknowledgement the message comes again, and the next round moves it once more.
    if (!delivery.lease.aborted) await delivery.ack().catch(ignore)
  }

  const settled = (): Promise<void> => Promise.all(moving).then(ignore)
  const consumer: Consumer = await from.link.current().connection.consume(subscription, {
    window: WINDOW,
    acksFirst: false,
    takesWaiting: true,
    deliver(delivery) {
      // What is not settled goes back to the broker when the consumer closes.
      if (life.signal.aborted) return
      deliveries++
      const moved: Promise<void> = move(delivery)
        .catch(fail)
        .finally(() => moving.delete(moved))
      moving.add(moved)
    },
    recall: settled,
    report: ignore,
    gap: ignore,
    fail,
  })

  const openedAt = clock.monotonic()
  const isJoining = (): boolean => deliveries === 0 && clock.monotonic() - openedAt < FIRST_DELIVERY_MS
  for (let seen = -1; (seen < deliveries || moving.size > 0 || isJoining()) && !life.signal.aborted;) {
    seen = deliveries
    await sleep(clock, IDLE_MS, life.signal)
  }
  life.abort()
  consumer.pause()
  await settled()
  await consumer.close()
  if (failure !== undefined) throw failure.error
}
