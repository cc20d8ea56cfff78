import type { Clock, Intake, Logger, Subscription } from 'waybill/transport'
import type { Client } from '../client/client.js'
import type { RabbitMqSender } from '../sending/sender.js'

/** What the parts of one subscription's consumer share. */
export interface ConsumerScope {
  readonly client: Client
  readonly sender: RabbitMqSender
  readonly clock: Clock
  readonly logger: Logger
  readonly subscription: Subscription
  readonly intake: Intake
  readonly maxPrefetch: number | undefined
}
