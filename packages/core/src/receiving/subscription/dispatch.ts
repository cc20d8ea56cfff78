import type { Contract } from '../../contracts/contract.js'
import type { Handler } from '../types.js'

/** The contract and the handler for one type of message. */
export interface TypeHandler {
  readonly contract: Contract
  readonly handler: Handler<unknown>
}

/** A subscription's handlers, by the `type` of the messages that each takes. */
export interface HandlerTable {
  readonly handlers: ReadonlyMap<string, TypeHandler>
  /** Takes a message whose type is missing or not in `handlers`, since a foreign producer may name its types freely. */
  readonly defaultHandler: TypeHandler
}

/** The first handler is also the default. */
export function handlerTableOf(first: TypeHandler, ...others: TypeHandler[]): HandlerTable {
  return { handlers: new Map([first, ...others].map((each) => [each.contract.name, each])), defaultHandler: first }
}

export function dispatch({ handlers, defaultHandler }: HandlerTable, type: string | undefined): TypeHandler {
  return (type === undefined ? undefined : handlers.get(type)) ?? defaultHandler
}
