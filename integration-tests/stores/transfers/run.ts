import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { onTestFinished } from 'vitest'
import { createBus, transportFromUrl } from 'waybill'
import { channelOf, planOf, subscriptionOf, type Probe, type Transport } from '@waybill/core/internal'
import { silentLogger, withTopology } from '../../support/connection.js'
import { deadLettersOf, stoppedAfterTest, uniqueName } from '../../support/fixture.js'
import { withOption } from '../../support/servers.js'
import { poolOn } from '../bank.js'
import { AccountTables } from './account-tables.js'
import { GROUP, Transfer, Transferred } from './contracts.js'
import { SENT_TWICE, TRANSFERS, type Delivery, type Kill, type Step } from './plan.js'
import { ProcessPool } from './process-pool.js'
import { RunLog } from './run-log.js'

const STALL_MS = 90_000

export interface Servers {
  readonly broker: string
  readonly postgres: string
  /**
   * For a broker that drops a repeated id. Each second copy then goes out as another producer's plain JSON. Such a
   * copy is not ordered with its account, so it is sent only after the first copy has committed.
   */
  readonly probe?: Probe
}

export interface Result {
  readonly balances: number[]
  readonly effects: Record<Step, number[]>
  readonly duplicates: Record<Step, number[]>
  readonly kills: (Kill & { n: number })[]
  readonly killedProcesses: number
  readonly deadLetters: number
}

/** Sends all transfers to two workers and two relays, and waits until every copy has been dealt with. */
export async function runTransfers({ probe, postgres, ...servers }: Servers, delivery: Delivery): Promise<Result> {
  const namespace = uniqueName()
  const broker = withOption(servers.broker, 'leaseMs=3000')
  const transport = await transportFromUrl(broker)
  onTestFinished(() => deleteResources(transport, namespace))
  const tables = new AccountTables(poolOn(postgres), namespace)
  await tables.create()
  onTestFinished(() => tables.drop())
  const directory = await mkdtemp(join(tmpdir(), 'waybill-transfers-'))
  onTestFinished(() => rm(directory, { recursive: true }))
  const runLog = new RunLog(directory)

  const bus = stoppedAfterTest(
    createBus({ service: 'test', namespace, transport, sends: [Transfer], logger: silentLogger }),
  )
  await bus.start()
  const processes = new ProcessPool({ delivery, broker, postgres, namespace, directory })
  onTestFinished(() => processes.kill())
  for (const role of ['worker', 'worker', 'relay', 'relay'] as const) processes.add(role)

  const copies = new Set(SENT_TWICE)
  const sends = TRANSFERS.flatMap((each) => (probe === undefined && copies.delete(each) ? [each, each] : [each]))
  await Promise.all(sends.map((each) => bus.send(Transfer, each)))

  const look = async (): Promise<Pick<Result, 'effects' | 'duplicates'>> => ({
    effects: { transfers: await tables.effects('transfers'), statements: await tables.effects('statements') },
    duplicates: { transfers: runLog.duplicates('transfers'), statements: runLog.duplicates('statements') },
  })
  for (let last = { left: '', since: 0 }; ;) {
    await delay(250)
    const seen = await look()
    const committed = new Set(seen.effects.transfers)
    const due = [...copies].filter((each) => committed.has(each.n) && copies.delete(each))
    for (const each of due) await probe?.sendRaw(channelOf(Transfer, namespace), Buffer.from(JSON.stringify(each)))

    const outstanding = [unseen('transfers', seen, runLog), unseen('statements', seen, runLog)]
    if (outstanding.every((count) => count === 0) && (await tables.outboxIsEmpty())) break
    const left = outstanding.join(' transfers and ')
    if (left !== last.left) last = { left, since: performance.now() }
    if (processes.crashes.length > 0 || performance.now() - last.since > STALL_MS) {
      throw new Error(`${left} statements never arrived. ${processes.crashes.join(', ')}\n${processes.log}`)
    }
  }
  await processes.stop()
  if (processes.crashes.length > 0) throw new Error(`${processes.crashes.join(', ')}\n${processes.log}`)

  return {
    ...(await look()),
    balances: await tables.balances(),
    kills: runLog.kills(),
    killedProcesses: processes.killed,
    deadLetters: (await deadLettersOf(bus, Transfer)).length + (await deadLettersOf(bus, Transferred, GROUP)).length,
  }
}

/** How many messages are still to come: each once, and again if it was sent twice or never acknowledged. */
function unseen(step: Step, seen: Pick<Result, 'effects' | 'duplicates'>, runLog: RunLog): number {
  const unacknowledged = runLog.kills().filter((kill) => kill.step === step && kill.point.endsWith('acknowledgement'))
  const twice = new Set([...(step === 'transfers' ? SENT_TWICE : []), ...unacknowledged].map(({ n }) => n))
  const arrivals = new Map<number, number>()
  for (const n of [...seen.effects[step], ...seen.duplicates[step]]) arrivals.set(n, (arrivals.get(n) ?? 0) + 1)
  return TRANSFERS.reduce((sum, { n }) => sum + Math.max(0, (twice.has(n) ? 2 : 1) - (arrivals.get(n) ?? 0)), 0)
}

function deleteResources(transport: Transport, namespace: string): Promise<void> {
  return withTopology(transport, async (topology) => {
    for (const contract of [Transfer, Transferred]) {
      const subscription = subscriptionOf(contract, namespace, GROUP)
      const plan = planOf(topology, subscription)
      for (const resource of plan.reverse()) await topology.destroy(resource)
    }
  })
}
