import type { Bus, Transaction, Transport } from 'waybill'
import type { Recorder } from '../../packages/conformance/src/faults/history.js'
import { CONTRACTS, type Outgoing } from './contracts.js'
import { changed } from '../support/transports.js'

/**
 * Records the messages that senders and relays give this broker. Probes and copies for other groups are left out. Give it
 * a recorder whose `busName` is the broker's `Side`.
 */
export function recordingSends(transport: Transport, record: Recorder): Transport {
  return changed(transport, (real) => ({
    send(channel, batch) {
      for (const { id, onlyGroup, copiedAt } of batch) {
        if (onlyGroup === undefined && copiedAt === undefined) record({ type: 'transmitted', id })
      }
      return real.send(channel, batch)
    },
  }))
}

/** Records the beginning and the outcome of `call`, which sends the message. */
export async function recorded(message: Outgoing, record: Recorder, call: () => Promise<unknown>): Promise<void> {
  const { id, key, contract, throughOutbox } = message
  record({ type: 'sent', id, key, contract, outbox: throughOutbox ? 'postgres' : undefined })
  try {
    await call()
  } catch (error) {
    record({ type: 'unknown', id })
    throw error
  }
  record({ type: 'accepted', id })
}

export function send(
  bus: Bus,
  { contract: name, id, key, fate, delayMs }: Outgoing,
  tx?: Transaction,
): Promise<unknown> {
  const [contract, payload] = [CONTRACTS[name], { id, key, fate }]
  const options = { ...(delayMs !== undefined && { delayMs }), ...(tx && { tx }) }
  return contract.kind === 'command' ? bus.send(contract, payload, options) : bus.publish(contract, payload, options)
}
