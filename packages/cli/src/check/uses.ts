import { isSameBroker, type Application, type HandlerInfo } from '@waybill/core/operating'
import { keepsCopies, type Channel, type Transport } from '@waybill/core/internal'
import type { Contract } from '@waybill/core'

/** One contract that an application sends, or one of its handlers. */
export interface Use {
  readonly contract: Contract
  readonly channel: Channel
  readonly handler?: HandlerInfo
}

/** Whether something matters to a use. */
export type UseFilter = (use: Use) => boolean

export function usesOf({ sends, handlers }: Application): Use[] {
  const handled = handlers.map((handler) => ({
    contract: handler.contract,
    channel: handler.subscription.channel,
    handler,
  }))
  return [...sends, ...handled]
}

/** The broker to compare `target` with. If a migration leads to `target`, that is its old one, also after the cut. */
export function presentBroker(application: Application, transport: Transport, target: Transport): Transport {
  const { migration } = transport
  return migration && isSameBroker(migration.to, target) ? migration.from : application.brokerInUse(transport)
}

/** The application's uses, by the broker that each is on now. */
export function usesByBroker(application: Application, target: Transport): Map<Transport, Use[]> {
  const byBroker = new Map<Transport, Use[]>()
  for (const use of usesOf(application)) {
    const broker = presentBroker(application, application.transportOf(use.contract), target)
    byBroker.set(broker, [...(byBroker.get(broker) ?? []), use])
  }
  return byBroker
}

export const always: UseFilter = () => true
export const isDurable: UseFilter = ({ channel }) => channel.transient !== true
export const isHandled: UseFilter = ({ handler }) => handler !== undefined
export const isHandledInOrder: UseFilter = (use) => isHandled(use) && use.channel.ordered
export const hasDeadLetters: UseFilter = ({ handler }) => handler !== undefined && keepsCopies(handler.subscription)
export const parksKeys: UseFilter = ({ handler }) => handler?.onDeadLetter === 'park-key'
export const isGroup: UseFilter = (use) => hasDeadLetters(use) && use.channel.kind === 'event'
