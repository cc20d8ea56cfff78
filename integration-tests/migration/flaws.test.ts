// Five ways to get a migration wrong. The checker must catch each, and must pass Waybill under the same faults.
import { describe, expect, it } from 'vitest'
import { useRig } from '../bus/rig.js'
import { breakable } from '../support/connection.js'
import { InMemory, sleep } from './in-memory.js'
import { CLOCK_ERROR_MS as E } from './plan.js'
import {
  losingAcknowledgements,
  slowToDeliver,
  slowToStore,
  trustingAcknowledgements,
  trustingLateConfirmations,
} from './wrappers.js'
import { CLEAN, type Counts, type Verdict } from './verdict.js'

useRig()

type Scenario = (run: InMemory, flawed: boolean) => Promise<Verdict>

/** The senders take turns, each after the last one's confirmation, from before the pause until after it. */
async function takeTurns(run: InMemory, senders: (() => Promise<void>)[]): Promise<void> {
  await run.at(-5 * E)
  while (Date.now() < run.cutAt + 5 * E) {
    for (const send of senders) await send().then(() => sleep(E / 10))
  }
}

/** The senders' clocks are as far apart as is allowed, and the worker has a backlog. With the flaw, one switches later. */
const switchingOneByOne: Scenario = (run, flawed) => {
  run.worker(run.transport(), E / 4)
  const ahead = run.sender({ clockErrorMs: E })
  const behind = run.sender({ clockErrorMs: -E, cutAt: run.cutAt + (flawed ? 5 * E : 0) })
  return run.play(() => takeTurns(run, [ahead, behind]))
}

/** The worker has a backlog. With the flaw, it consumes both brokers and holds nothing back. */
const noProbes: Scenario = (run, flawed) => {
  for (const transport of flawed ? [run.old, run.new] : [run.transport()]) run.worker(transport, E / 2)
  const senders = [run.sender(), run.sender()]
  return run.play(() => takeTurns(run, senders))
}

/**
 * One send to the old broker starts at `startMs` and arrives at `arrivalMs`, and the old broker is slow to deliver it. Meanwhile
 * another sender's message may get the key handed over. A third message follows the slow one's confirmation.
 */
function overtaking(run: InMemory, slow: () => Promise<void>, startMs: number, arrivalMs: number): Promise<Verdict> {
  const from = slowToDeliver(run.old, run.cutAt + arrivalMs, 2 * E)
  run.worker(run.transport({ from, clockErrorMs: E }))
  const other = run.sender({ clockErrorMs: E })
  return run.play(() => Promise.all([run.at(startMs).then(slow).then(other), run.at(-0.9 * E).then(other)]))
}

/** A send that starts just before the pause arrives long after it. */
const uncheckedLateConfirmations: Scenario = (run, flawed) => {
  const [startMs, arrivalMs] = [-2.1 * E, 5 * E]
  const from = slowToStore(run.old, arrivalMs - startMs)
  const slow = run.sender(flawed ? trustingLateConfirmations(from, run.new) : { from })
  return overtaking(run, slow, startMs, arrivalMs)
}

/** A sender whose clock is behind starts its last send on the old broker, which confirms it just in time by that clock. */
const clockOffBy4E: Scenario = (run, flawed) => {
  const behindMs = flawed ? 4 * E : E
  const [startMs, arrivalMs] = [behindMs - 2.05 * E, behindMs - 1.05 * E]
  const slow = run.sender({ from: slowToStore(run.old, arrivalMs - startMs), clockErrorMs: -behindMs })
  return overtaking(run, slow, startMs, arrivalMs)
}

/**
 * The old broker gets no acknowledgement from just before the pause until the worker's connection breaks, and then
 * delivers those messages again. With the flaw, the worker takes each acknowledgement as confirmed once it has left.
 */
const answeringBeforeAcknowledgements: Scenario = (run, flawed) => {
  const [sinceMs, breakMs] = [-3 * E, 8 * E]
  const isLost = (): boolean => Date.now() >= run.cutAt + sinceMs && Date.now() < run.cutAt + breakMs
  const lossy = losingAcknowledgements(run.old, isLost)
  const { transport: from, disconnect } = breakable(flawed ? trustingAcknowledgements(lossy) : lossy)
  run.worker(run.transport({ from }))
  const senders = [run.sender(), run.sender()]
  return run.play(() => Promise.all([takeTurns(run, senders), run.at(breakMs).then(disconnect)]))
}

describe.each<[string, keyof Counts, Scenario]>([
  ['senders that switch one by one', 'reordered', switchingOneByOne],
  ['no probes', 'reordered', noProbes],
  ['no check of late confirmations', 'reordered', uncheckedLateConfirmations],
  ['a probe answered before the acknowledgements', 'stale', answeringBeforeAcknowledgements],
  ['a clock off by four times maxClockErrorMs', 'reordered', clockOffBy4E],
])('%s', (_, kind, scenario) => {
  it(`is caught as ${kind}, and loses nothing`, async () => {
    const { counts } = await scenario(new InMemory(), true)

    expect(counts[kind]).toBeGreaterThan(0)
    expect({ ...counts, [kind]: 0 }).toEqual(CLEAN)
  })

  it('is what does the harm: the same faults do none without it', async () => {
    const { accepted, counts, examples } = await scenario(new InMemory(), false)

    expect(accepted).toBeGreaterThanOrEqual(3)
    expect(counts, examples).toEqual(CLEAN)
  })
})
