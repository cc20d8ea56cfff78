import assert from 'node:assert/strict'
import { setTimeout as delay } from 'node:timers/promises'
import type { Case } from '../../case.js'
import { quiet, until } from '../../wait.js'
import { onBothFlavours } from './both-flavours.js'
import { CostWorker } from './cost-worker.js'
import { provision } from './defaults.js'
import { contractOf } from './protocol.js'

/** Three times the default lease. */
export const RECOVERY_TIMEOUT_MS = 90_000

/** Time for two workers to share out their partitions. */
const REBALANCE_MS = 4000

const FAULTS = [
  ['killed', 'SIGKILL'],
  ['frozen', 'SIGSTOP'],
] as const

export const recoveryCases: readonly Case[] = FAULTS.map(([fault, signal]) => ({
  id: `recovery.${fault}`,
  name: `at the default lease, a running worker gets the message of one that is ${fault}, and the wait is measured`,
  guarantee: 'recovery',
  fault: 'process',
  run: (context) =>
    onBothFlavours(async (flavour) => {
      const Work = contractOf(flavour)
      await provision(context, [Work])
      const sender = await context.sender(Work)
      const spawn = (): CostWorker => new CostWorker(context, { flavour, names: ['work'], holds: true })
      const [first, second] = [spawn(), spawn()]
      await Promise.all([first.started(), second.started()])
      await delay(REBALANCE_MS)

      await sender.send(Work, { n: 0 })
      await until(`a worker to take the ${flavour} command`, () => first.taken + second.taken > 0)
      // An acknowledgement that is sent too early must have time to reach the broker.
      await quiet()
      const [victim, survivor] = first.taken > 0 ? [first, second] : [second, first]
      assert.equal(survivor.taken, 0, `Both workers had the ${flavour} command before the fault`)
      victim.signal(signal)
      const began = performance.now()
      await until(`the other worker to get the ${flavour} command`, () => survivor.taken > 0, RECOVERY_TIMEOUT_MS)
      context.measurements[`${flavour}RecoveryMs`] = Math.round(performance.now() - began)
    }),
}))
