import { WaybillError } from '../support/errors.js'
import { isContract, type Contract } from './contract.js'
import { isQuery } from './query.js'
import { isChannel, isMessageType } from './shared-channel.js'

/** For each method: the kind that it takes, and the methods that do its job for the other kinds. */
const SENDING = { command: 'send', event: 'publish', query: 'request' }
const HANDLING = { command: 'handle', event: 'subscribe', query: 'respond' }
const BATCHING = { command: 'handleBatch', event: 'subscribeBatch', query: 'respond' }
const METHODS = {
  send: { kind: 'command', instead: SENDING },
  publish: { kind: 'event', instead: SENDING },
  request: { kind: 'query', instead: SENDING },
  handle: { kind: 'command', instead: HANDLING },
  subscribe: { kind: 'event', instead: HANDLING },
  respond: { kind: 'query', instead: HANDLING },
  handleBatch: { kind: 'command', instead: BATCHING },
  subscribeBatch: { kind: 'event', instead: BATCHING },
  rewind: { kind: 'event', instead: { command: 'deadLetters', event: 'rewind', query: 'request' } },
} as const

export type Method = keyof typeof METHODS

/** Gives JavaScript callers the refusal that TypeScript callers get from the compiler. */
export function checkKind(contract: unknown, method: Method): void {
  const { kind, instead } = METHODS[method]
  if (!isContract(contract)) throw new WaybillError('WRONG_KIND', `${method}() takes a contract made by ${kind}().`)
  const given = isQuery(contract) ? 'query' : contract.kind
  if (given !== kind) {
    const text = `${method}() does not take the ${given} "${contract.name}". Use ${instead[given]}().`
    throw new WaybillError('WRONG_KIND', text)
  }
  if (instead !== SENDING) checkWholeChannel(contract, method)
  else if (isChannel(contract)) {
    const fix = `Give it one of the channel's ${kind}s.`
    throw new WaybillError('WRONG_KIND', `${method}() does not take the whole channel "${contract.name}". ${fix}`)
  }
}

/** A channel's types share their queues, so whatever reads a queue gets them all. */
export function checkWholeChannel(contract: Contract, method: string): void {
  if (!isMessageType(contract)) return
  const problem = `${method}() does not take "${contract.name}", which is one type of a channel.`
  throw new WaybillError('WRONG_KIND', `${problem} Give it the channel "${contract.channel.name}".`)
}
