import { setTimeout as sleep } from 'node:timers/promises'
import type { Send } from '../contestants/contestant.js'
import { quantile } from '../report/statistics.js'
import type { ArrivalCounter } from './arrival-counter.js'
import { startTiming, timed, type Timing } from './timed.js'
import type { Sample, Trial } from './trial.js'

export const SENDS_IN_FLIGHT = 512
const PACED_RATE = 200

const FIRST_BURST = 32
const WARM_UP_BURSTS = 5
const MOST_GROWTH = 8

/** Calls `work` `count` times, with `inFlight` calls open at once. */
export async function runConcurrently(count: number, inFlight: number, work: () => Promise<unknown>): Promise<void> {
  let left = count
  const lane = async (): Promise<void> => {
    while (left-- > 0) await work()
  }
  await Promise.all(Array.from({ length: Math.min(count, inFlight) }, lane))
}

/** Moves `count` payments from sender to handler, and measures how long that takes. */
export type Burst = (count: number, profiling: Pick<Trial, 'profile'>) => Promise<Timing>

/** From the first send until the last payment is handled. Sends wait while `mostUnhandled` payments are not yet handled. */
export function burstOf(counter: ArrivalCounter, send: Send, mostUnhandled = Infinity): Burst {
  const sendNext = (): Promise<unknown> =>
    counter.outstanding < mostUnhandled ? send(counter.next()) : counter.until(mostUnhandled / 2).then(sendNext)
  return (count, profiling) =>
    timed(profiling, async () => {
      await runConcurrently(count, SENDS_IN_FLIGHT, sendNext)
      await counter.until(0)
    })
}

/** Runs growing bursts for `seconds`, and gives the rate of the last. */
export async function warmUp(burst: Burst, seconds: number): Promise<number> {
  // The first payment may wait for a connection or a group's assignment, which says nothing about the rate.
  await burst(1, { profile: undefined })
  const until = performance.now() + seconds * 1000
  for (let count = FIRST_BURST; ;) {
    const rate = count / (await burst(count, { profile: undefined })).seconds
    if (performance.now() >= until) return rate
    count = Math.ceil(Math.min(MOST_GROWTH * count, (rate * seconds) / WARM_UP_BURSTS))
  }
}

/** Warms up, then times one burst of as many payments as the warm-up's rate would move in `seconds`. */
export async function throughputOf(
  trial: Trial,
  counter: ArrivalCounter,
  burst: Burst,
  seconds: number,
  warmUpSeconds: number = seconds,
): Promise<Sample> {
  const rate = await warmUp(burst, warmUpSeconds * trial.scale)
  const count = Math.ceil(rate * seconds * trial.scale)
  const before = counter.arrived
  const timing = await burst(count, trial)
  return { ...ratesOf(counter.arrived - before, timing), lost: counter.lost, duplicates: counter.duplicates }
}

export function ratesOf(count: number, { seconds, cpuUs }: Timing): Sample {
  return { rate: count / seconds, cpuUs: cpuUs / count }
}

/** Sends at `PACED_RATE` without waiting for answers, and times each payment from its send to its handler. */
export async function latencyOf(trial: Trial, counter: ArrivalCounter, send: Send, seconds: number): Promise<Sample> {
  const paceFor = (forSeconds: number): Promise<number[]> =>
    pace(trial, counter, send, PACED_RATE, (sent) => sent < forSeconds * trial.scale * PACED_RATE)
  await paceFor(seconds / 6)
  const stopTiming = await startTiming(trial)
  const latencies = await paceFor(seconds)
  const { cpuUs } = await stopTiming()
  return { ...percentilesOf(latencies), cpuUs: cpuUs / latencies.length }
}

/** As `latencyOf`, at `rate` and for as long as `work` takes. */
export async function latencyDuring(
  trial: Trial,
  counter: ArrivalCounter,
  send: Send,
  rate: number,
  work: () => Promise<unknown>,
): Promise<Sample> {
  let working = true
  const [latencies] = await Promise.all([
    pace(trial, counter, send, rate, () => working),
    work().finally(() => (working = false)),
  ])
  return percentilesOf(latencies)
}

async function pace(
  trial: Trial,
  counter: ArrivalCounter,
  send: Send,
  rate: number,
  goesOn: (sent: number) => boolean,
): Promise<number[]> {
  const sentAt = new Map<number, number>()
  const latencies: number[] = []
  counter.onArrival = (serial) => latencies.push(performance.now() - (sentAt.get(serial) ?? NaN))
  const began = performance.now()
  for (let sent = 0; goesOn(sent); sent++) {
    const wait = began + (sent * 1000) / rate - performance.now()
    if (wait > 0) await sleep(wait)
    const payment = counter.next()
    sentAt.set(payment.serial, performance.now())
    send(payment).catch(trial.fail)
  }
  await counter.until(0)
  counter.onArrival = undefined
  return latencies
}

export function percentilesOf(milliseconds: readonly number[]): Sample {
  return { p50Ms: quantile(milliseconds, 0.5), p99Ms: quantile(milliseconds, 0.99) }
}
