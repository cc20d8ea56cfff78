import type { Bus, Handler } from '@waybill/core'
import assert from 'node:assert/strict'
import { AT_LEAST_ONCE, AT_MOST_ONCE, type Item } from '../data.js'
import { quiet } from '../wait.js'
import { LISTENER_CONTRACTS, POISON, QUERY, type ListenerKind } from './config.js'
import type { Recorder } from './history.js'

/** Longer than any wait of a case, so that a reply is never given up for the time that a fault takes. */
export const REQUEST_TIMEOUT_MS = 120_000

/** Registers the handler of a listener process, which kills its process at a `POISON` message. */
export function listen(bus: Bus, kind: ListenerKind, record: Recorder): void {
  if (kind === 'asker') return
  const handler: Handler<Item> = ({ text }, { id, key }) => {
    record({ type: 'effect', id, key })
    if (text === POISON) process.kill(process.pid, 'SIGKILL')
  }
  if (kind === 'responder') {
    bus.respond(QUERY, AT_LEAST_ONCE, async (item, ctx) => {
      // An acknowledgement that was sent too early must have the time to reach the broker.
      if (item.text === POISON) await quiet()
      handler(item, ctx)
      return item.n
    })
    return
  }
  const options = kind === 'broadcast' ? { ...AT_LEAST_ONCE, broadcast: true as const } : AT_MOST_ONCE
  bus.subscribe(LISTENER_CONTRACTS[kind], options, handler)
}

/** Records each reply as an effect, whose id is the number that came back. */
export async function ask(bus: Bus, numbers: readonly number[], record: Recorder): Promise<void> {
  await Promise.all(
    numbers.map(async (n) => {
      const reply = await bus.request(QUERY, { n }, { timeoutMs: REQUEST_TIMEOUT_MS })
      assert.equal(reply, n, 'A request got the reply of another')
      record({ type: 'effect', id: `${n}` })
    }),
  )
}
