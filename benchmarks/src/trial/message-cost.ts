import type { Send } from '../contestants/contestant.js'
import type { ArrivalCounter } from './arrival-counter.js'
import { burstOf, SENDS_IN_FLIGHT, throughputOf } from './load.js'
import { allocatedBy } from './memory.js'
import type { Sample, Trial } from './trial.js'

const SECONDS = 1.5
const COUNTED = 20_000

/** Gives the figure of `count` for one message, over an untimed burst. */
export type PerMessage = (count: (work: () => Promise<unknown>) => Promise<number>) => Promise<number>

/** The CPU time and allocation of one message on `memory://`, and the means to count more. */
export async function messageCostOf(trial: Trial, counter: ArrivalCounter, send: Send): Promise<[Sample, PerMessage]> {
  // In memory, an unlimited sender would build a backlog, and the cost of collecting garbage would grow with it.
  const burst = burstOf(counter, send, 2 * SENDS_IN_FLIGHT)
  const { cpuUs } = await throughputOf(trial, counter, burst, SECONDS)
  const messages = Math.ceil(COUNTED * trial.scale)
  const perMessage: PerMessage = async (count) =>
    (await count(() => burst(messages, { profile: undefined }))) / messages
  return [{ cpuUs, allocatedKb: (await perMessage(allocatedBy)) / 1000 }, perMessage]
}
