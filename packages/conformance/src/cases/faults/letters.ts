import assert from 'node:assert/strict'
import type { Case } from '../../case.js'
import { PERMANENT_FAILURE, type Load } from '../../faults/config.js'
import { withFaults } from '../../faults/fault-case.js'
import type { FaultRun } from '../../faults/fault-run.js'
import { repairLetters } from '../../faults/repair.js'
import { verify } from '../../faults/verify.js'

const LOAD: Load = { keys: 4, burst: 2, pauseMs: 800 }

/** A key that the load leaves alone. */
const KEY = LOAD.keys

/** With this, the ordered contract is a command, and so has one set of dead letters. */
const event = 'unordered'

async function sendInTurn(run: FaultRun, count: number, text?: string): Promise<string[]> {
  const ids: string[] = []
  while (ids.length < count) ids.push(await run.load.send('ordered', KEY, text))
  return ids
}

/** The messages of `KEY` in the order of their first effects. */
function effectsOfKey({ history }: FaultRun): string[] {
  const effects = history.read().flatMap((entry) => {
    return entry.type === 'effect' && entry.contract === 'ordered' && entry.key === `k${KEY}` ? entry.id : []
  })
  return [...new Set(effects)]
}

export const letterFaultCases: Case[] = [
  {
    id: 'parked-keys.workers-killed',
    name: 'a key stays parked when its worker is killed while other keys flow, and resumes once and in order through another kill',
    guarantee: 'parked-keys',
    needsPostgres: true,
    fault: 'process',
    run: withFaults(
      { event, handlers: { delivery: 'effectively-once', parksKeys: true, handlerMs: 20 } },
      async (run) => {
        const first = await run.startWorker()
        run.load.start(LOAD, ['ordered'])
        const [, [letter = '', ...behind]] = await Promise.all([
          run.hitFailpoint(first, { at: 'after the dead letter', flavour: 'ordered', action: 'SIGKILL' }),
          sendInTurn(run, 1, PERMANENT_FAILURE).then(async (ids) => [...ids, ...(await sendInTurn(run, 5))]),
        ])
        const second = await run.startWorker()
        behind.push(...(await sendInTurn(run, 5)))
        await run.until('the key to be parked', () => behind.every((id) => run.counts.of('acknowledged', id) > 0))
        await run.untilMore(10, 'effect', 'ordered')
        assert.deepEqual(effectsOfKey(run), [], 'Messages ran behind the dead letter of their key')

        // With no other message left, the next kill hits the resumed key.
        await run.load.stop()
        await run.until('the other keys to finish', async () => {
          await run.recordCommits()
          return run.counts.outstanding <= behind.length
        })
        const [, redriven] = await Promise.all([
          run.hitFailpoint(second, { at: 'before the acknowledgement', flavour: 'ordered', action: 'SIGKILL' }),
          repairLetters(run.bus, run.config, run.record),
        ])
        assert.equal(redriven, 1, 'The message that came again after the kill made a second dead letter')
        behind.push(...(await sendInTurn(run, 2)))
        await run.startWorker()
        await verify(run)
        assert.deepEqual(effectsOfKey(run).slice(0, behind.length + 1), [letter, ...behind])
      },
    ),
  },
  {
    id: 'repair.operator-killed',
    name: 'a process that is killed while it repairs letters loses none, and the next one repairs the rest',
    guarantee: 'repair',
    fault: 'process',
    run: withFaults({ event }, async (run) => {
      const [operator] = await Promise.all([run.startSender(), run.startWorker()])
      const letters = await sendInTurn(run, 6, PERMANENT_FAILURE)
      await run.until('the dead letters', () => letters.every((id) => run.counts.of('acknowledged', id) > 0))
      operator.send({ type: 'repair', killAt: letters[3] ?? '' })
      await run.until('the operator to die', () => !operator.alive)
      // A broker may hide the letters that the operator had read, until their lease ends.
      await run.until(
        'every repaired letter to run',
        async () => {
          await repairLetters(run.bus, run.config, run.record)
          return effectsOfKey(run).length === letters.length
        },
        90_000,
      )
      assert.deepEqual(effectsOfKey(run), letters, 'The letters of a key ran in another order')
      await verify(run)
    }),
  },
]
