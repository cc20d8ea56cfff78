import type { Application, HandlerInfo } from '@waybill/core/operating'
import { keepsCopies, type Channel } from '@waybill/core/internal'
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

export const always: UseFilter = () => true
export const isDurable: UseFilter = ({ channel }) => channel.transient !== true
export const isHandled: UseFilter = ({ handler }) => handler !== undefined
export const isHandledInOrder: UseFilter = (use) => isHandled(use) && use.channel.ordered
export const hasDeadLetters: UseFilter = ({ handler }) => handler !== undefined && keepsCopies(handler.subscription)
export const isGroup: UseFilter = (use) => hasDeadLetters(use) && use.channel.kind === 'event'
