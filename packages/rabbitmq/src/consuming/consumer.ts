import { hasQueue, ignore, type Consumer } from 'waybill/transport'
import { DelayForwarder } from '../delays/delay-forwarder.js'
import { earlyConsumer } from '../delays/early-consumer.js'
import { restoreBindings } from '../topology/bindings.js'
import { planChannel, planSubscription } from '../topology/plan.js'
import { existingQueueOf } from '../topology/queues.js'
import { CompetingConsumer } from './competing-consumer.js'
import { ConsumerChannel } from './consumer-channel.js'
import { DropReporter } from './drop-reporter.js'
import { OrderedConsumer, partitionGroups } from './ordered-consumer.js'
import type { ConsumerScope } from './scope.js'
import { findDropsQueue, findSourceQueues } from './sources.js'
import { TransientConsumer } from './transient-consumer.js'

/** Each batch of acknowledgements is a write to the queue's log, however small it is. */
const ACK_LINGER_MS = 20

/** Starts the parts of a subscription's consumer, each on an AMQP channel of its own. */
export async function consume(scope: ConsumerScope): Promise<Consumer> {
  const { client, subscription, intake } = scope
  const open = (lingerMs = 0): Promise<ConsumerChannel> =>
    ConsumerChannel.open(client, (error) => intake.fail(error), lingerMs)
  const lingerMs = intake.acksFirst ? 0 : ACK_LINGER_MS
  const queues = await findSourceQueues(client, subscription)
  const dropsQueue = await findDropsQueue(client, subscription)
  await ensureBound(scope)
  const parts: (Consumer & { start(): Promise<void> })[] = []
  const consumer: Consumer = {
    pause: () => parts.forEach((part) => part.pause()),
    close: () => Promise.all(parts.map((part) => part.close())).then(ignore),
  }
  try {
    if (subscription.channel.ordered) {
      for (const group of partitionGroups(queues)) parts.push(new OrderedConsumer(await open(lingerMs), group, scope))
    } else if (subscription.channel.transient === true && existingQueueOf(subscription) === undefined) {
      // Never on an existing queue: others may share it, and this consumer would empty it into one slow process.
      parts.push(new TransientConsumer(await open(), scope))
    } else parts.push(new CompetingConsumer(await open(lingerMs), queues, scope))
    if (dropsQueue !== undefined) parts.push(new DropReporter(await open(), dropsQueue, scope))
    if (hasQueue(subscription, 'retry')) {
      const channel = await open()
      parts.push(intake.takesWaiting === true ? earlyConsumer(channel, scope) : new DelayForwarder(channel, scope))
    }
    await Promise.all(parts.map((part) => part.start()))
    return consumer
  } catch (error) {
    void consumer.close()
    throw error
  }
}

async function ensureBound({ client, subscription, logger }: ConsumerScope): Promise<void> {
  const { channel, group } = subscription
  const queues = await restoreBindings(client, [...planChannel(channel), ...planSubscription(subscription)])
  // A command that finds no binding is returned to its sender, so it is not lost.
  if (queues.length === 0 || channel.kind === 'command') return
  logger.warn(
    { contract: channel.contract, group, queues },
    'This RabbitMQ user may not bind its queues, so a missing binding would go unnoticed and lose events',
  )
}
