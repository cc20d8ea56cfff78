import { channelOf, keepsCopies } from '../contracts/channel.js'
import type { Contract } from '../contracts/contract.js'
import { registrationRefusals, type Registration } from '../receiving/subscription/registration.js'
import type { Requirement } from '../routing/provisioning/diff.js'
import { channelRefusals } from '../routing/refusals.js'
import type { Transport } from '../transport/spi/transport.js'

export interface BusRequirement extends Requirement {
  /** What the transport's capabilities rule out. */
  refusals(transport: Transport): string[]
}

/** All that a bus is known to ask of a broker before it runs. */
export function requirementsOf(
  sends: readonly Contract[],
  registrations: readonly Registration[],
  namespace: string | undefined,
): BusRequirement[] {
  const sent = sends.map((contract): BusRequirement => {
    const channel = channelOf(contract, namespace)
    return { channel, refusals: (transport) => [...channelRefusals(channel, transport)] }
  })
  const handled = registrations.map((registration): BusRequirement => {
    const { subscription, delivery } = registration
    return {
      channel: subscription.channel,
      subscription,
      crashLog: delivery !== 'at-most-once' && keepsCopies(subscription),
      refusals: (transport) => [...registrationRefusals(registration, transport)],
    }
  })
  return [...sent, ...handled]
}
