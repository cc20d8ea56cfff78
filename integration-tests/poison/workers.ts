import { fork, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import pg from 'pg'
import { createBus, transportFromUrl, type Bus } from 'waybill'
import { crashLogOf, planOf, subscriptionOf } from '@waybill/core/internal'
import { builtProgram } from '../support/builds.js'
import { silentLogger, withTopology } from '../support/connection.js'
import { uniqueName } from '../support/fixture.js'
import { withOption } from '../support/servers.js'
import { until } from '../support/wait.js'
import { CONTRACTS, LEASE_MS, type Report, type WorkerSettings } from './contracts.js'

const PROGRAM = await builtProgram(new URL('worker-process.ts', import.meta.url))
const TIMEOUT_MS = 200_000

/** Worker processes and a sender, in a namespace of their own. */
export class Workers {
  private readonly reports: Report[] = []
  private readonly workers: ChildProcess[] = []

  private constructor(
    readonly sender: Bus,
    private readonly settings: WorkerSettings,
  ) {}

  static async create({
    leaseMs = LEASE_MS,
    ...given
  }: Omit<WorkerSettings, 'namespace'> & { leaseMs?: number }): Promise<Workers> {
    const namespace = uniqueName()
    const transport = await transportFromUrl(given.url)
    const sends = given.contracts.map((name) => CONTRACTS[name])
    const sender = createBus({ service: 'sender', namespace, transport, sends, logger: silentLogger })
    await sender.start()
    const url = withOption(given.url, `leaseMs=${leaseMs}`)
    return new Workers(sender, { ...given, url, namespace })
  }

  async addWorker(): Promise<ChildProcess> {
    const worker = fork(PROGRAM, [JSON.stringify(this.settings)], {
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    })
    this.workers.push(worker)
    await new Promise((resolve, reject) => {
      worker.on('exit', (code) => reject(new Error(`A worker ended with ${code} before it was ready`)))
      worker.on('message', (report: Report) => (report.type === 'ready' ? resolve(report) : this.reports.push(report)))
    })
    return worker
  }

  count(type: Report['type'], id: string): number {
    return this.reports.filter((each) => each.type === type && each.id === id).length
  }

  until(what: string, condition: () => boolean): Promise<void> {
    return until(() => `${what}. The workers reported ${JSON.stringify(this.reports)}`, condition, TIMEOUT_MS)
  }

  async kill(): Promise<void> {
    const alive = this.workers.splice(0).filter(({ exitCode, signalCode }) => (exitCode ?? signalCode) === null)
    for (const worker of alive) worker.kill('SIGKILL')
    await Promise.all(alive.map((worker) => once(worker, 'exit')))
  }

  async destroy(): Promise<void> {
    const { url, namespace, contracts, postgres } = this.settings
    await Promise.all([this.kill(), this.sender.stop()])
    await withTopology(await transportFromUrl(url), async (topology) => {
      for (const name of contracts) {
        const subscription = subscriptionOf(CONTRACTS[name], namespace, 'worker')
        const crashLog = planOf(topology, crashLogOf(subscription)).filter(({ role }) => role === 'dead-letters')
        for (const resource of [...planOf(topology, subscription), ...crashLog].reverse())
          await topology.destroy(resource)
      }
    })
    if (postgres === undefined) return
    const pool = new pg.Pool({ connectionString: postgres })
    await pool.query(`drop schema if exists ${namespace} cascade`).finally(() => pool.end())
  }
}
