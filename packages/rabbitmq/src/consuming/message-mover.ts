import { lifetime, repeat, type Clock, type Intake, type Subscription } from '@waybill/core/transport'
import type { ConsumeMessage } from 'amqplib'
import type { ConsumerChannel } from './consumer-channel.js'
import { Unroutable } from '../sending/publisher-channel.js'
import type { Sender } from '../sending/sender.js'

export interface RelayScope {
  readonly subscription: Subscription
  readonly intake: Intake
  readonly sender: Sender
  readonly clock: Clock
}

/** Stores a copy of a message elsewhere, and then acknowledges it. Tries until `signal` aborts, and never rejects. */
export async function relay(
  raw: ConsumeMessage,
  store: () => Promise<void>,
  { inlet, signal, intake, clock }: RelayScope & { readonly inlet: ConsumerChannel; readonly signal: AbortSignal },
): Promise<void> {
  const trying = lifetime(signal)
  const step = async (): Promise<void> => {
    await store()
    trying.abort()
    if (!inlet.lease.aborted) await inlet.ack(raw.fields.deliveryTag)
  }
  // Only a missing queue ends the consumer. In a resource alarm the handlers must go on.
  const report = (error: unknown): void => (error instanceof Unroutable ? intake.fail(error) : intake.report(error))
  await repeat(step, { clock, signal: trying.signal, report })
}
