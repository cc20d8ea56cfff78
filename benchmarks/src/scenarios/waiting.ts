import { setTimeout as sleep } from 'node:timers/promises'
import type { Send } from '../contestants/contestant.js'
import { loadWaybill } from '../contestants/index.js'
import { burstOf, latencyOf, runConcurrently, throughputOf, warmUp } from '../trial/load.js'
import { paymentOf } from '../trial/payment.js'
import { ArrivalCounter } from '../trial/arrival-counter.js'
import { timed } from '../trial/timed.js'
import { differenceFrom, ratioTo, type Measure, type Scenario } from './scenario.js'

const HOUR_MS = 3_600_000
const FILLING_IN_FLIGHT = 2048
const SECONDS = 2
const QUIET = { shareOfCore: 0.1, forMs: 250, tries: 120 }

function measure(waiting: number): Measure {
  return async (trial) => {
    const { busOf, payCommand } = await loadWaybill()
    const Pay = payCommand()
    const counter = new ArrivalCounter(trial)
    const bus = await busOf(trial)
    bus.handle(Pay, { delivery: 'at-least-once' }, counter.record)
    await bus.start()

    // Otherwise the side that sends the delayed messages would have the warmer code.
    const send: Send = (payment) => bus.send(Pay, payment)
    await warmUp(burstOf(counter, send), SECONDS * trial.scale)

    // The counter fails the trial if a delayed message arrives, since it never issued that serial.
    const unwanted = paymentOf(-1)
    await runConcurrently(Math.ceil(waiting * trial.scale), FILLING_IN_FLIGHT, () =>
      bus.send(Pay, unwanted, { delayMs: HOUR_MS }),
    )
    await untilQuiet()

    const throughput = await throughputOf(trial, counter, burstOf(counter, send), SECONDS)
    const { p50Ms, p99Ms } = await latencyOf({ ...trial, profile: undefined }, counter, send, SECONDS)
    return { ...throughput, p50Ms, p99Ms }
  }
}

/** Waits for a worker to move each delayed message once, as some adapters must. Work that goes on after that is measured. */
async function untilQuiet(): Promise<void> {
  for (let tries = 0; tries < QUIET.tries; tries++) {
    const { cpuUs, seconds } = await timed({ profile: undefined }, () => sleep(QUIET.forMs))
    if (cpuUs / 1e6 < QUIET.shareOfCore * seconds) return
  }
}

const later = { of: 'waybill', against: differenceFrom('none') }

export const waiting: Scenario = {
  name: 'waiting',
  title: 'Live messages beside 100,000 that wait for an hour',
  rounds: 1,
  contestants: { waybill: measure(100_000), none: measure(0) },
  rows: () => [
    { id: 'rate', title: 'Rate against none waiting', metric: 'rate', of: 'waybill', against: ratioTo('none') },
    { id: 'p50', title: 'p50 against the same', metric: 'p50Ms', ...later },
    { id: 'p99', title: 'p99 against the same', metric: 'p99Ms', ...later },
  ],
}
