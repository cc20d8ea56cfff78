import assert from 'node:assert/strict'
import type { Case } from '../../case.js'
import { STEADY } from '../../faults/config.js'
import { withFaults } from '../../faults/fault-case.js'
import type { FaultRun } from '../../faults/fault-run.js'
import { verify } from '../../faults/verify.js'

/** Beyond the hour by which Kafka 4 lets a timestamp be ahead, and the minutes for which an AWS signature holds. */
const HOURS_MS = 2 * 3_600_000
/** A retry waits for as long as two workers' clocks differ, so a case can wait only for a small difference. */
const SECONDS_MS = 2000
const DELAY_MS = 5000

const WORKERS: readonly (readonly [variant: string, words: string, skewsMs: readonly number[]])[] = [
  ['ahead', 'a worker is two hours ahead', [HOURS_MS]],
  ['behind', 'a worker is two hours behind', [-HOURS_MS]],
  ['apart', 'two workers are four seconds apart', [SECONDS_MS, -SECONDS_MS]],
]

/** From a message's send to the start of its handler, by the true time. */
function waitOf({ history }: FaultRun, id: string): number {
  const first = (type: string): number =>
    history.read().find((entry) => entry.type === type && 'id' in entry && entry.id === id)?.at ?? NaN
  return first('started') - first('sent')
}

export const clockCases: Case[] = [
  ...WORKERS.map(([variant, words, skewsMs]): Case => ({
    id: `clock-skew.under-load.${variant}`,
    name: `nothing is lost or reordered, retries included, when senders are two hours ahead and behind and ${words}`,
    guarantee: 'clock-skew',
    fault: 'process',
    run: withFaults({ handlers: { failureRate: 0.2 } }, async (run) => {
      // There is no victim: a wrong clock is no excuse for a lost lease.
      run.record({ type: 'fault', what: 'the clocks are wrong' })
      const [workers, senders] = await Promise.all([
        Promise.all(skewsMs.map((clockSkewMs) => run.startWorker({ clockSkewMs }))),
        Promise.all([HOURS_MS, -HOURS_MS].map((clockSkewMs) => run.startSender({ clockSkewMs }))),
      ])
      for (const sender of senders) sender.send({ type: 'load', load: { ...STEADY, keys: 12 } })
      await Promise.all([
        ...senders.map(({ name }) => run.untilMore(100, 'accepted', name)),
        ...workers.map(({ name }) => run.untilMore(50, 'effect', name)),
      ])
      await verify(run)
    }),
  })),
  {
    id: 'clock-skew.delay',
    name: "a delay ends by the sender's clock, and is early by no more than that clock is behind",
    guarantee: 'clock-skew',
    fault: 'process',
    run: withFaults({ handlers: { failureRate: 0, followUps: 0 } }, async (run) => {
      run.record({ type: 'fault', what: 'the clocks are wrong' })
      await run.startWorker()
      const skews = Object.entries({ ahead: SECONDS_MS, behind: -SECONDS_MS })
      for (const [id, clockSkewMs] of skews) {
        const sender = await run.startSender({ clockSkewMs })
        sender.send({ type: 'send', flavour: 'unordered', id, times: { delayMs: DELAY_MS } })
        await run.until('the delayed send', () => run.counts.of('accepted', id) > 0)
      }
      await verify(run)
      for (const [id, skewMs] of skews) {
        const earlyMs = DELAY_MS + skewMs - waitOf(run, id)
        assert.ok(earlyMs <= 0, `The message of the sender that is ${id} began ${earlyMs} ms early by that clock`)
      }
    }),
  },
  {
    id: 'clock-skew.expiry',
    name: "a message that expires early, because its sender's clock is behind, becomes a dead letter",
    guarantee: 'clock-skew',
    fault: 'process',
    run: withFaults({ event: 'ordered', handlers: { failureRate: 0, followUps: 0 } }, async (run) => {
      run.record({ type: 'fault', what: 'the clocks are wrong' })
      await run.startWorker()
      for (const [id, clockSkewMs] of Object.entries({ ahead: HOURS_MS, behind: -HOURS_MS })) {
        const sender = await run.startSender({ clockSkewMs })
        sender.send({ type: 'send', flavour: 'unordered', id, times: { expiresInMs: HOURS_MS / 2 } })
        await run.until('the send', () => run.counts.of('accepted', id) > 0)
      }
      await verify(run, ['behind'])
      const reasons = (await run.deadLetters('unordered')).map(({ reason }) => reason)
      assert.deepEqual(reasons, ['expired'])
    }),
  },
]
