import { titleOf, type Subscription } from '../../contracts/channel.js'
import { WaybillError } from '../../support/errors.js'
import type { Topology } from '../../transport/spi/topology.js'

/**
 * Returns a check to call with each of a bus's subscriptions on one broker. It throws `UNSUPPORTED` at the second that
 * reads from one existing queue or consumer group.
 */
export function sharedSourceCheck(topology: Topology): (subscription: Subscription) => void {
  const readers = new Map<string, Subscription>()
  return (subscription) => {
    const source = topology.existingSource?.(subscription)
    if (source === undefined) return
    const first = readers.get(source) ?? subscription
    readers.set(source, first)
    if (first.name === subscription.name) return
    throw new WaybillError(
      'UNSUPPORTED',
      `${titleOf(first)} and ${titleOf(subscription)} both read from ${source}, so each would get some of the other's ` +
        'messages. Use one subscription, with a union as the schema of its contract.',
    )
  }
}
