import { ignore, type Consumer } from '@waybill/core/transport'
import { restoreBindings } from '../topology/bindings.js'
import type { Client } from '../client/client.js'
import { CompetingConsumer } from './competing-consumer.js'
import { existingQueueFilter, type CustomsScope } from './existing-queue-filter.js'
import { DropReporter } from './drop-reporter.js'
import { ConsumerChannel } from './consumer-channel.js'
import { DelayForwarder } from '../delays/delay-forwarder.js'
import { hasWaits } from '../topology/names.js'
import { OrderedConsumer, partitionGroups } from './ordered-consumer.js'
import { planChannel, planSubscription } from '../topology/plan.js'
import { existingQueueOf } from '../topology/queues.js'
import type { Sources } from './sources.js'
import { TransientConsumer } from './transient-consumer.js'

interface ConsumerScope extends CustomsScope {
  readonly sources: Sources
  readonly client: Client
  readonly maxPrefetch: number | undefined
}

/** What runs on one AMQP channel. */
interface Part extends Consumer {
  start(): Promise<void>
}

export async function consume(scope: ConsumerScope): Promise<Consumer> {
  const { client, subscription, intake, clock } = scope
  const open = (gathers: boolean): Promise<ConsumerChannel> =>
    ConsumerChannel.open(client, (error) => intake.fail(error), { gathers })
  const queues = await scope.sources.claim(subscription)
  const drops = await scope.sources.findDrops(subscription)
  await ensureBound(scope)
  const parts: Part[] = []
  const consumer: Consumer = {
    pause: () => parts.forEach((part) => part.pause()),
    close: () => Promise.all(parts.map((part) => part.close())).then(ignore),
  }
  try {
    if (subscription.channel.ordered) {
      for (const group of partitionGroups(queues))
        parts.push(new OrderedConsumer(await open(!intake.acksFirst), group, intake))
    } else parts.push(unorderedReader(await open(!intake.acksFirst), queues, scope))
    if (drops !== undefined) parts.push(new DropReporter(await open(false), drops, intake, clock))
    if (hasWaits(subscription)) parts.push(new DelayForwarder(await open(false), scope))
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
  // A command that finds no binding comes back to its sender.
  if (queues.length === 0 || channel.kind === 'command') return
  logger.warn(
    { contract: channel.contract, group, queues },
    'This RabbitMQ user may not bind its queues, so a missing binding would go unnoticed and lose events',
  )
}

function unorderedReader(inlet: ConsumerChannel, queues: readonly string[], scope: ConsumerScope): Part {
  const { subscription, intake, clock, maxPrefetch = Infinity } = scope
  const { name, channel } = subscription
  // A queue that others share must not be emptied into one slow process.
  if (channel.transient === true && existingQueueOf(subscription) === undefined) {
    return new TransientConsumer(inlet, name, intake, clock)
  }
  const window = {
    bytes: intake.window.bytes,
    get messages() {
      return Math.min(intake.window.messages, maxPrefetch)
    },
  }
  return new CompetingConsumer(inlet, queues, { ...intake, window }, clock, existingQueueFilter(inlet, scope))
}
