import { ignore, type Consumer } from '@waybill/core/transport'
import { restoreBindings } from './bindings.js'
import type { Client } from './client.js'
import { CompetingConsumer } from './competing-consumer.js'
import { customsFor, type CustomsScope } from './customs.js'
import { Inlet } from './inlet.js'
import { Mover } from './mover.js'
import { hasWaits } from './names.js'
import { OrderedConsumer } from './ordered-consumer.js'
import { planChannel, planSubscription } from './plan.js'
import { foreignQueueOf } from './routes.js'
import type { Sources } from './sources.js'
import { TransientConsumer } from './transient-consumer.js'

interface ConsumerScope extends CustomsScope {
  readonly sources: Sources
  readonly client: Client
}

/** What runs on one AMQP channel. */
interface Part extends Consumer {
  start(): Promise<void>
}

export async function consume(scope: ConsumerScope): Promise<Consumer> {
  const { client, subscription, intake } = scope
  const open = (gathers: boolean): Promise<Inlet> => Inlet.open(client, (error) => intake.fail(error), { gathers })
  const queues = await scope.sources.claim(subscription)
  await ensureBound(scope)
  const parts: Part[] = []
  const consumer: Consumer = {
    pause: () => parts.forEach((part) => part.pause()),
    close: () => Promise.all(parts.map((part) => part.close())).then(ignore),
  }
  try {
    parts.push(readerOn(await open(!intake.acksFirst), queues, scope))
    if (hasWaits(subscription)) parts.push(new Mover(await open(false), scope))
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

function readerOn(inlet: Inlet, queues: readonly string[], scope: ConsumerScope): Part {
  const { subscription, intake, clock } = scope
  const { name, channel } = subscription
  if (channel.ordered) return new OrderedConsumer(inlet, queues, intake)
  // A queue that others share must not be emptied into one slow process.
  if (channel.transient === true && foreignQueueOf(subscription) === undefined) {
    return new TransientConsumer(inlet, name, intake, clock)
  }
  return new CompetingConsumer(inlet, queues, intake, clock, customsFor(inlet, scope))
}
