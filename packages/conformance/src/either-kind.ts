// For cases that run on a command and on an event alike.
import type { Bus, Handler, HandlerOptions, Receipt, SendOptions, SubscriptionControl } from '@waybill/core'
import type { Item, ItemContract, ItemInput } from './data.js'

/** `send` or `publish`. */
export function sendOrPublish(
  bus: Bus,
  contract: ItemContract,
  item: ItemInput,
  options?: SendOptions,
): Promise<Receipt> {
  return contract.kind === 'command' ? bus.send(contract, item, options) : bus.publish(contract, item, options)
}

/** `handle`, or `subscribe` in the group of the bus's service. */
export function handleOrSubscribe(
  bus: Bus,
  contract: ItemContract,
  options: HandlerOptions,
  handler: Handler<Item>,
): SubscriptionControl {
  return contract.kind === 'command'
    ? bus.handle(contract, options, handler)
    : bus.subscribe(contract, options, handler)
}
