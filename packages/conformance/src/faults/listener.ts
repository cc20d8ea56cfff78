import type { Bus, Handler } from '@waybill/core'
import { AT_LEAST_ONCE, AT_MOST_ONCE, type Item } from '../data.js'
import { LISTENER_CONTRACTS, POISON, type ListenerKind } from './config.js'
import type { Recorder } from './history.js'

/** Subscribes the handler of a listener process, which kills its process at a `POISON` message. */
export function listen(bus: Bus, kind: ListenerKind, record: Recorder): void {
  const handler: Handler<Item> = ({ text }, { id, key }) => {
    record({ type: 'effect', id, key })
    if (text === POISON) process.kill(process.pid, 'SIGKILL')
  }
  const options = kind === 'broadcast' ? { ...AT_LEAST_ONCE, broadcast: true as const } : AT_MOST_ONCE
  bus.subscribe(LISTENER_CONTRACTS[kind], options, handler)
}
