import { subscribe } from 'node:diagnostics_channel'
import type { Socket } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { idleBusOf } from '../trial/idle-bus.js'
import { timed } from '../trial/timed.js'
import type { Measure, Row, Scenario } from './scenario.js'

const OF_EACH_KIND = 100
/** Longer than a long poll, so that the requests caused by the first messages have ended. */
const SETTLE_SECONDS = 30
const SECONDS = 60

/** Counts at Node's own level, so that the count covers everything that an adapter does. */
function watchNetwork(): { readonly sockets: ReadonlySet<Socket>; requests: number } {
  const network = { sockets: new Set<Socket>(), requests: 0 }
  subscribe('net.client.socket', (message) => {
    const { socket } = message as { socket: Socket }
    network.sockets.add(socket.once('close', () => network.sockets.delete(socket)))
  })
  subscribe('http.client.request.start', () => network.requests++)
  return network
}

const measure: Measure = async (trial) => {
  const network = watchNetwork()
  const bus = await idleBusOf(trial, OF_EACH_KIND)
  await sleep(SETTLE_SECONDS * trial.scale * 1000)
  const before = network.requests
  const idle = await timed(trial, () => sleep(SECONDS * trial.scale * 1000))
  const sample = { sockets: network.sockets.size, requestsPerMinute: (60 * (network.requests - before)) / idle.seconds }
  const stop = await timed({ profile: undefined }, () => bus.stop())
  return { ...sample, stopMs: 1000 * stop.seconds }
}

const SOCKETS: Row = { id: 'sockets', title: 'Open sockets', metric: 'sockets', of: 'waybill' }
const REQUESTS: Row = { id: 'requests', title: 'Requests', metric: 'requestsPerMinute', of: 'waybill' }
const STOP: Row = { id: 'stop', title: 'Time for `stop()`', metric: 'stopMs', of: 'waybill' }

export const footprint: Scenario = {
  name: 'footprint',
  title: 'An idle service with 200 contracts',
  rounds: 1,
  contestants: { waybill: measure },
  rows(broker) {
    if (broker === 'kafka') return [{ ...SOCKETS, target: { atMost: 188 } }, STOP]
    return broker === 'sqs' ? [{ ...REQUESTS, target: { atMost: 2010 } }, SOCKETS, STOP] : [SOCKETS, STOP]
  },
}
