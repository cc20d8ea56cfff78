import type { Contract } from '../../contracts/contract.js'
import { isChannel, typeIn } from '../../contracts/shared-channel.js'
import type { ReceivedMessage } from '../../transport/spi/message.js'
import type { Handler } from '../types.js'

/** The contract and the handler for one type of message. */
export interface TypeHandler {
  readonly contract: Contract
  /** The type's name among its channel's `events` or `commands`. */
  readonly name?: string
  /** `batch`: the registration's batch handler. `unknown`: the channel has no such type. */
  readonly handler: Handler<unknown> | 'batch' | 'ignore' | 'unknown'
}

/** A subscription's handlers. */
export interface HandlerTable {
  /** A channel's, by the `type` of the messages that each takes. Empty for any other contract. */
  readonly handlers: ReadonlyMap<string, TypeHandler>
  /** Has the contract that was registered, and takes all other messages: a foreign producer may name its types freely. */
  readonly defaultHandler: TypeHandler
}

/** `handlerOf` gets the name of each of a channel's types, and `undefined` for any other contract. */
export function handlerTableOf(contract: Contract, handlerOf: (name?: string) => TypeHandler['handler']): HandlerTable {
  if (!isChannel(contract)) return { handlers: new Map(), defaultHandler: { contract, handler: handlerOf() } }
  const handlers = Object.entries(contract.types).map(
    ([name, type]) => [type.type, { contract: type, name, handler: handlerOf(name) }] as const,
  )
  return { handlers: new Map(handlers), defaultHandler: { contract, handler: 'unknown' } }
}

export function dispatch({ handlers, defaultHandler }: HandlerTable, message: ReceivedMessage): TypeHandler {
  const { contract } = defaultHandler
  return (isChannel(contract) ? handlers.get(typeIn(contract, message)) : undefined) ?? defaultHandler
}
