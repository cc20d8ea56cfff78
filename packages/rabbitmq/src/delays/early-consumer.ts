import type { ConsumerChannel } from '../consuming/consumer-channel.js'
import { OrderedConsumer } from '../consuming/ordered-consumer.js'
import type { ConsumerScope } from '../consuming/scope.js'
import { DELAY_PREFETCH } from '../limits.js'
import { delayQueuesOf } from '../topology/queues.js'

/** Above a `DelayForwarder`'s, which therefore gives a queue up once it has moved the messages that it holds. */
const PRIORITY = 1

/**
 * Delivers straight from the delay queues, for `Intake.takesWaiting`. Like partitions, they have a single active consumer
 * and must keep their order. Moving the messages among the live ones would let a worker without the flag defer them again.
 */
export function earlyConsumer(channel: ConsumerChannel, scope: ConsumerScope): OrderedConsumer {
  const queues = delayQueuesOf(scope.subscription).map((queue) => ({
    queue,
    prefetch: DELAY_PREFETCH,
    priority: PRIORITY,
  }))
  return new OrderedConsumer(channel, queues, scope)
}
