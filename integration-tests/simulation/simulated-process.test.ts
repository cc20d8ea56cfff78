import { afterAll, expect, test } from 'vitest'
import { applicationOf } from './application.js'
import { closeDatabases, emptyDatabase } from './database.js'
import { drawProgram } from './draw-program.js'
import type { Program } from './program.js'
import { sendStep } from './sending.js'
import { SimulationState } from './simulation-state.js'

afterAll(closeDatabases)

const program: Program = {
  ...drawProgram(1),
  brokers: [{ address: 'a', laterAddress: 'a', latencyMs: 3, createMs: 0, sendTimeoutMs: 300, deduplicates: false }],
  contracts: [{ kind: 'command', broker: 0, ordered: true, drops: false, generates: false, transforms: false }],
}
const messages = [{ contract: 0, key: 'a' }]

/** What the broker and the database hold at a crash at the nth request or answer, and long after it. */
async function crashAt(operations: number) {
  const pglite = await emptyDatabase(0)
  const simulation = new SimulationState(program, [pglite], undefined)
  const { scheduler, history } = simulation
  const state = async () => ({
    stored: history.entries.filter(({ type }) => type === 'transmitted').length,
    rows: (await scheduler.during(pglite.query('select from waybill.waybill_outbox'))).rows.length,
  })
  const states: Awaited<ReturnType<typeof state>>[] = []
  let entriesAtCrash = 0
  await scheduler.run(async () => {
    const application = applicationOf(
      simulation,
      'p',
      { broker: 0, store: { database: 0, relay: true, pollMs: 50 } },
      [],
    )
    await application.bus.start()
    scheduler.spawn(sendStep(simulation, application, { messages, parallel: false, transaction: 'commit' }))
    scheduler.spawn(sendStep(simulation, application, { messages, parallel: false }))
    await new Promise<void>((resolve) => application.process.crashAt(operations, 1000, resolve))
    application.process.end()
    entriesAtCrash = history.entries.length
    states.push(await state())
    await scheduler.sleep(10_000)
    states.push(await state())
  })
  return { states, later: history.entries.slice(entriesAtCrash).map(({ type }) => type) }
}

test('wherever a process crashes, its transaction rolls back and nothing more of it is stored or recorded', async () => {
  const seen = new Set<string>()
  for (let operations = 1; operations <= 60; operations++) {
    const { states, later } = await crashAt(operations)

    expect(states[1]).toEqual(states[0])
    expect(later.filter((type) => type !== 'rolled-back')).toEqual([])
    seen.add(JSON.stringify(states[0]))
  }
  // Before anything, between the commit and the relay's send, and between that send and its delete.
  expect([...seen]).toEqual(
    expect.arrayContaining(['{"stored":0,"rows":0}', '{"stored":1,"rows":1}', '{"stored":2,"rows":1}']),
  )
})
