import type { Resource } from '@waybill/core/internal'
import { applicationOf, type Operator } from '@waybill/core/operating'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { onTestFailed, onTestFinished } from 'vitest'
import { transportFromUrl, type Transport } from 'waybill'
import type { Entry } from '../../packages/conformance/src/faults/history.js'
import { builtProgram } from '../support/builds.js'
import { silentLogger, withTopology } from '../support/connection.js'
import { uniqueName } from '../support/fixture.js'
import { Application } from './application.js'
import { CONTRACTS, SUBSCRIPTIONS } from './contracts.js'
import { Fleet } from './fleet.js'
import { backlogsAt, duesOf, handOversOf, isOfKind, journeysIn, type Due } from './journeys.js'
import { Load } from './load.js'
import { BACKLOG, CLOCK_ERROR_MS, DELAYED_MS, DISTANT_MS, KILLS } from './plan.js'
import type { Release, Settings, Side } from './protocol.js'

/** Nothing has moved for so long, so what is left is stuck or lost. */
const STALL_MS = 60_000

export interface Kill {
  readonly at: number
  /** How many ended by SIGKILL. */
  readonly processes: number
}

export interface Result {
  readonly history: readonly Entry[]
  readonly cutAt: number
  readonly kills: readonly Kill[]
  /** When `finish` said that the old broker can go. */
  readonly finishedAt: number
  /** When all but the distant messages had taken effect. */
  readonly endedAt: number
  readonly redriven: number
  readonly faults: readonly string[]
}

/** Takes an application from one broker to another by the runbook's steps, under load and with kills around the cut. */
export class Run {
  private readonly load: Load
  private readonly began = Date.now()
  private readonly steps: string[] = []

  private constructor(
    private readonly application: Application,
    private readonly fleet: Fleet,
  ) {
    this.load = new Load(fleet)
  }

  /** All that the run makes is removed when the test ends. */
  static async create(brokers: Settings['brokers'], postgres: string): Promise<Run> {
    const program = await builtProgram(new URL('app-process.ts', import.meta.url))
    const directory = await mkdtemp(join(tmpdir(), 'waybill-migration-'))
    const settings = { brokers, postgres, namespace: uniqueName(), historyPath: join(directory, 'history') }
    const created: Record<Side, Map<string, Resource>> = { old: new Map(), new: new Map() }
    const onCreated = (each: Resource, side: Side): void => void created[side].set(`${each.kind} ${each.name}`, each)
    const application = new Application(settings, 'operator', onCreated)
    await application.database.create()
    const [from, to] = await Promise.all([transportFromUrl(brokers.old), transportFromUrl(brokers.new)])
    const run = new Run(application, new Fleet(program, settings, onCreated))
    onTestFailed(() => console.error(run.describe()))
    onTestFinished(async () => {
      run.load.abandon()
      await run.fleet.close()
      await application.database.drop()
      await application.database.close()
      application.history.close()
      await rm(directory, { recursive: true })
      await Promise.all([destroy(from, created.old), destroy(to, created.new)])
    })
    return run
  }

  /** `distantDelays`: whether both brokers can give up a waiting message before its time. */
  async migrate({ distantDelays }: { distantDelays: boolean }): Promise<Result> {
    const { fleet, load } = this
    const { history } = this.application
    for (const subscription of SUBSCRIPTIONS) history.record({ type: 'subscribed', ...subscription })
    await this.deploy({ transport: 'old' })
    load.start()
    const deployMs = await this.deploy({ transport: 'migrating' })
    await this.waitFor('a backlog', (dues) => BACKLOG - Math.min(BACKLOG, ...backlogsAt(dues, Date.now())))

    // The next deploy creates nothing, so it needs less time than the last. It must end before the first kill.
    const cutAt = Date.now() + Math.max(deployMs, 3000) + 5 * CLOCK_ERROR_MS
    const release: Release = { transport: 'migrating', cutAt }
    load.delayUntil(cutAt + DELAYED_MS, 'delayed')
    if (distantDelays) load.delayUntil(cutAt + DISTANT_MS, 'distant')
    await this.deploy(release)
    const kills = await this.killAround(cutAt)
    load.failures = false
    load.intervalMs = 2000
    await this.waitFor('the hand-over', (dues) => {
      const lanes = handOversOf(dues).filter((at) => at === Infinity).length
      return lanes === 0 ? 0 : lanes + backlogsAt(dues, Date.now()).reduce((a, b) => a + b)
    })

    await this.finish(release)
    const finishedAt = Date.now()
    await this.deploy({ transport: 'new' })
    await load.stop()
    const redriven = await this.redrive()
    const open = (dues: Due[]): Due[] => dues.filter(({ effectAt }) => effectAt === undefined)
    await this.waitFor('all that is due', (dues) => open(dues).filter((due) => !isOfKind('distant', due)).length)
    const endedAt = Date.now()
    if (distantDelays) {
      await this.deploy({ transport: 'new', aheadMs: DISTANT_MS })
      await this.waitFor('the distant messages', (dues) => open(dues).length)
    }
    await fleet.close()
    return { history: await this.read(), cutAt, kills, finishedAt, endedAt, redriven, faults: fleet.faults }
  }

  /** Gives the time that it took. */
  private async deploy(release: Release): Promise<number> {
    const began = Date.now()
    await this.fleet.deploy(release)
    this.note(`deployed ${JSON.stringify(release)}`)
    return Date.now() - began
  }

  private async killAround(cutAt: number): Promise<Kill[]> {
    const kills: Kill[] = []
    for (const { offsetMs, index } of KILLS) {
      await delay(cutAt + offsetMs - Date.now())
      const at = Date.now()
      const killed = await Promise.all([this.fleet.replace('worker', index), this.fleet.replace('sender', index)])
      kills.push({ at, processes: killed.filter(Boolean).length })
    }
    return kills
  }

  private async finish(release: Release): Promise<void> {
    const operator = await this.operator(release)
    this.note('connected')
    try {
      const [migration] = operator.migrations
      if (migration === undefined) throw new Error('The application has no migration.')
      const signal = AbortSignal.timeout(3 * STALL_MS)
      const { moved, status } = await migration.finish({
        groupsChecked: true,
        idleTimeoutMs: STALL_MS,
        signal,
        onProgress: (_, left = []) => {
          const counts = left.map(({ unfinished = '?', deadLetters = '?' }) => `${unfinished}+${deadLetters}`)
          this.note(`messages and dead letters on the old broker: ${counts.join(' ')}`)
        },
      })
      this.note(`finish moved ${JSON.stringify(moved)}`)
      this.fleet.faults.push(...status.risks.map((risk) => `The status has the risk ${JSON.stringify(risk)}`))
      if (status.next.step !== 'remove') throw new Error(`finish did not end: ${JSON.stringify(status, null, 1)}`)
    } finally {
      await operator.close()
    }
  }

  /** Only the new broker is asked, so a dead letter that was left on the old one counts as lost. */
  private async redrive(): Promise<number> {
    const operator = await this.operator({ transport: 'new' })
    const counts = await Promise.all(
      SUBSCRIPTIONS.map(({ contract, group }) => operator.deadLetters(CONTRACTS[contract], { group }).redrive()),
    ).finally(() => operator.close())
    this.note(`redrove ${counts.join(', ')}`)
    return counts.reduce((a, b) => a + b)
  }

  private async operator(release: Release): Promise<Operator> {
    const application = applicationOf(await this.application.bus('worker', release))
    if (application === undefined) throw new Error('The bus has no application.')
    return application.connect({ logger: silentLogger })
  }

  /**
   * Waits until `left` gives 0. If that figure stops falling, fresh workers take over, which tells messages that are
   * stuck from those that are lost. If it stops again, the run goes on, and the checker counts what is left.
   */
  private async waitFor(what: string, left: (dues: Due[]) => number): Promise<void> {
    let least = { count: Infinity, at: Date.now() }
    for (let gaveUp = false; ;) {
      await delay(400)
      const count = left(duesOf(journeysIn(await this.read())))
      if (count === 0) break
      if (count < least.count) least = { count, at: Date.now() }
      if (Date.now() - least.at < STALL_MS) continue
      this.fleet.faults.push(`Waited in vain for ${what}, with ${count} left`)
      if (gaveUp) return
      gaveUp = true
      this.application.history.record({ type: 'gave-up', what, victim: '*' })
      await Promise.all(this.fleet.members.worker.map((_, index) => this.fleet.replace('worker', index)))
      least.at = Date.now()
    }
    this.note(`saw ${what}`)
  }

  /** The history, with the effects that the table shows to have committed. */
  private async read(): Promise<readonly Entry[]> {
    const { history, database } = this.application
    for (const transaction of await database.takeCommits()) history.record({ type: 'committed', transaction })
    return history.read()
  }

  private note(step: string): void {
    if (this.steps.at(-1)?.endsWith(step)) return
    this.steps.push(`${new Date().toISOString()} (${((Date.now() - this.began) / 1000).toFixed(1)} s) ${step}`)
  }

  private describe(): string {
    const { fleet, load, steps } = this
    return [...steps, ...fleet.faults, ...load.errors.slice(0, 3), 'The processes logged:', fleet.log].join('\n')
  }
}

async function destroy(transport: Transport, resources: ReadonlyMap<string, Resource>): Promise<void> {
  await withTopology(transport, async (topology) => {
    for (const resource of [...resources.values()].reverse()) await topology.destroy(resource)
  })
}
