import { channelOf, keepsCopies } from '../contracts/channel.js'
import type { Contract } from '../contracts/contract.js'
import { registrationRefusals, type Registration } from '../receiving/registration.js'
import { channelRefusals } from '../runtime/refusals.js'
import type { Need } from '../runtime/survey.js'
import type { Transport } from '../transport/spi/transport.js'

export interface BusNeed extends Need {
  /** What the transport's capabilities rule out. */
  refusals(transport: Transport): string[]
}

/** All that a bus is known to ask of a broker before it runs. */
export function needsOf(
  sends: readonly Contract[],
  registrations: readonly Registration[],
  namespace: string | undefined,
): BusNeed[] {
  const sent = sends.map((contract): BusNeed => {
    const channel = channelOf(contract, namespace)
    return { channel, refusals: (transport) => [...channelRefusals(channel, transport)] }
  })
  const handled = registrations.map((registration): BusNeed => {
    const { subscription, delivery } = registration
    return {
      channel: subscription.channel,
      subscription,
      journal: delivery !== 'at-most-once' && keepsCopies(subscription),
      refusals: (transport) => [...registrationRefusals(registration, transport)],
    }
  })
  return [...sent, ...handled]
}
