import { expect, it } from 'vitest'
import { range } from '../../support/fixture.js'
import { ACCOUNTS, KILLS, SENT_TWICE, TRANSFERS, type Delivery } from './plan.js'
import { runTransfers, type Result, type Servers } from './run.js'

const TIMEOUT_MS = 600_000

const EXACT_BALANCES = range(ACCOUNTS).map((id) =>
  TRANSFERS.reduce((sum, { account, payee, cents }) => sum + (payee === id ? cents : account === id ? -cents : 0), 0),
)

function byAccount(numbers: number[]): number[][] {
  return range(ACCOUNTS).map((account) => numbers.filter((n) => TRANSFERS[n]?.account === account))
}

const IN_ORDER = byAccount(TRANSFERS.map(({ n }) => n))

/** Runs the transfers, and checks what must hold in both delivery modes. */
async function run(servers: Servers, delivery: Delivery): Promise<Result> {
  const result = await runTransfers(servers, delivery)
  const { kills, killedProcesses, effects, duplicates, deadLetters } = result
  console.info(
    `${servers.broker.split(':')[0] ?? ''}, ${delivery}: ${killedProcesses} kills; ` +
      `duplicates dropped: ${duplicates.transfers.length} transfers, ${duplicates.statements.length} events; double effects: ` +
      `${effects.transfers.length - TRANSFERS.length} transfers, ${effects.statements.length - TRANSFERS.length} events`,
  )
  expect(kills).toMatchObject(KILLS)
  expect(killedProcesses).toBe(KILLS.length)
  expect(deadLetters).toBe(0)
  expect(byAccount([...new Set(effects.transfers)])).toEqual(IN_ORDER)
  expect(byAccount([...new Set(effects.statements)])).toEqual(IN_ORDER)
  return result
}

/** Defines the test of `effectively-once` on one broker, and a control that shows double effects without it. */
export function defineTransfers(servers: Servers): void {
  it('effectively-once keeps every balance exact through duplicates and kills', { timeout: TIMEOUT_MS }, async () => {
    const { balances, effects, duplicates, kills } = await run(servers, 'effectively-once')
    expect(balances).toEqual(EXACT_BALANCES)
    expect(byAccount(effects.transfers)).toEqual(IN_ORDER)
    expect(byAccount(effects.statements)).toEqual(IN_ORDER)
    expect(duplicates.transfers).toEqual(expect.arrayContaining(SENT_TWICE.map(({ n }) => n)))
    for (const { point, step, n } of kills) {
      if (point === 'before the acknowledgement') expect(duplicates[step]).toContain(n)
    }
  })

  it('at-least-once shows double effects in the same run', { timeout: TIMEOUT_MS }, async () => {
    const { balances, effects } = await run(servers, 'at-least-once')
    expect(balances).not.toEqual(EXACT_BALANCES)
    expect(effects.transfers.length).toBeGreaterThanOrEqual(TRANSFERS.length + SENT_TWICE.length)
    expect(effects.statements.length).toBeGreaterThan(TRANSFERS.length)
  })
}
