import { expect, it } from 'vitest'
import type { Case } from './case.js'
import { itemCommand } from './data.js'
import { lastSteps } from './faults/counterexample.js'
import type { Entry } from './faults/history.js'
import { runCase } from './run.js'
import { MAX_STEPS } from './timeline.js'

const ping = itemCommand()

function sending(count: number, fails: boolean): Case {
  const run: Case['run'] = async (context) => {
    const bus = await context.sender(ping)
    for (let n = 1; n <= count; n++) await bus.send(ping, { n }, { id: `m${n}` })
    if (fails) throw new Error('It failed')
  }
  return { id: 'commands.sending', name: 'sending', guarantee: 'commands', run }
}

it('gives a case that fails the last steps of its buses, and says how many it left out', async () => {
  const { timeline = [] } = await runCase(sending(200, true), { url: 'memory://' })
  expect(timeline[0]?.type).toBe('omitted')
  expect(timeline.slice(1).map(({ actor, type, subject }) => `${actor} ${type} ${subject}`)).toEqual(
    Array.from({ length: MAX_STEPS }, (_, n) => `sender-1 accepted m${201 - MAX_STEPS + n}`),
  )
})

it('gives a case that passes none', async () => {
  const result = await runCase(sending(1, false), { url: 'memory://' })
  expect([result.status, result.timeline]).toEqual(['passed', undefined])
})

it("keeps an early fault among a long history's last steps", () => {
  const history: Entry[] = [
    { at: 1005, busName: 'case', type: 'fault', what: 'SIGKILL', victim: 'worker1' },
    ...Array.from({ length: 500 }, (_, n): Entry => ({ at: 1010 + n, busName: 'case-a', type: 'sent', id: `m${n}` })),
  ]
  const steps = lastSteps(history, 1000)
  expect(steps).toHaveLength(MAX_STEPS + 1)
  expect(steps[0]).toMatchObject({ type: 'omitted', subject: `${501 - MAX_STEPS} steps` })
  expect(steps[1]).toEqual({ atMs: 5, actor: 'case', type: 'fault', subject: 'SIGKILL: worker1' })
  expect(steps.at(-1)?.subject).toBe('m499')
})
