import type { Bus, DeadLetter } from '@waybill/core'
import { ignore, journalOf, planOf, subscriptionOf } from '@waybill/core/transport'
import assert from 'node:assert/strict'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Case } from '../case.js'
import { collect } from '../data.js'
import type { Scene } from '../scene.js'
import { withTopology } from '../topology.js'
import { until } from '../wait.js'
import { Actor } from './actor.js'
import { check, type Findings } from './checker.js'
import { counterexample } from './counterexample.js'
import { HistoryFile, type Recorder } from './history.js'
import {
  contractsFor,
  draw,
  type Flavour,
  type Handling,
  type Listening,
  type Load,
  type Part,
  type Trap,
} from './part.js'
import { Sending } from './sending.js'
import { Tally } from './tally.js'
import { Working } from './working.js'

/** About 40 messages a second on each contract, of which several are in a handler at any moment. */
export const STEADY: Load = { keys: 24, burst: 2, pauseMs: 1200 }

const HANDLING: Handling = { delivery: 'at-least-once', concurrency: 16, handlerMs: 100, flakiness: 0.05 }

/** How long nothing may move before a case gives up. It covers a lease, a request's timeout and a backoff. */
const STALL_MS = 40_000

interface DrillOptions {
  readonly handling?: Partial<Handling>
  /** Default: a short lease, and requests that time out after two of them. */
  readonly timing?: Readonly<Record<string, number>>
}

/** One run under faults: its processes, its load and its history. */
export class Drill {
  readonly tally: Tally
  readonly record: Recorder
  /** Sends from the case's own process, which no `process` or `network` fault touches. */
  readonly sending: Sending
  readonly seed: number
  private readonly actors: Actor[] = []
  private castCount = 0

  static async open(scene: Scene, name: string, options: DrillOptions = {}): Promise<Drill> {
    const { leaseMs } = scene.setting
    const timing = { leaseMs, requestTimeoutMs: 2 * leaseMs, ...options.timing }
    const handling = { ...HANDLING, ...options.handling }
    const seed = Math.floor(draw(scene.seed, name) * 2 ** 32)
    const folder = await mkdtemp(join(tmpdir(), 'waybill-'))
    const history = new HistoryFile(join(folder, 'history.jsonl'), 'case')
    scene.atEnd(async () => {
      history.close()
      await rm(folder, { recursive: true })
    })
    // Setting up from here lets the scene clean up, whatever becomes of the workers.
    const founder = scene.bus('worker', { transport: await scene.transportWith({ leaseMs: timing.leaseMs }) })
    new Working(founder, { name: 'founder', seed }, handling, ignore)
    await founder.start()
    await founder.stop()
    const bus = scene.bus('sender', { transport: await scene.transportWith(timing) })
    await bus.start()
    return new Drill(scene, bus, history, { seed, timing, handling })
  }

  private constructor(
    private readonly scene: Scene,
    /** The sender's bus. */
    readonly bus: Bus,
    readonly history: HistoryFile,
    private readonly settings: { seed: number; timing: Record<string, number>; handling: Handling },
  ) {
    this.seed = settings.seed
    this.tally = new Tally(history)
    this.record = history.record
    this.sending = new Sending(bus, { name: 'case', seed: this.seed }, this.record)
    scene.atEnd(() => this.close())
  }

  worker({ proxied = false } = {}): Promise<Actor> {
    return this.cast('worker', { handling: this.settings.handling }, proxied)
  }

  /** A process that records an effect for each event of one of `LISTENED_TO`. */
  listener(listening: Listening, { proxied = false } = {}): Promise<Actor> {
    return this.cast('listener', { listening }, proxied)
  }

  /** A sender in a process of its own, behind a proxy. */
  sender(): Promise<Actor> {
    return this.cast('sender', {}, true)
  }

  /** Waits for `count` more entries of a type, by one actor or in one flavour. */
  async more(count: number, type: Parameters<Tally['count']>[0], of: string): Promise<void> {
    const goal = this.tally.count(type, of) + count
    await this.until(`${count} more of "${type}" for ${of}`, () => this.tally.count(type, of) >= goal)
  }

  /** Waits until both contracts have had some more effects. The seed decides how many. */
  async flow(): Promise<void> {
    const count = 10 + Math.floor(20 * draw(this.seed, `flow ${this.tally.faults.length}`))
    await Promise.all([this.more(count, 'effect', 'ordered'), this.more(count, 'effect', 'unordered')])
  }

  /** Resolves, once the worker has sprung the trap, to the id of the message at which it did. */
  async trap(worker: Actor, trap: Trap): Promise<string> {
    const before = this.tally.faults.length
    const sprung = (): string | undefined =>
      this.tally.faults.slice(before).find(({ actor }) => actor === worker.name)?.target
    worker.tell({ type: 'arm', trap })
    await this.until(`the fault to fire: ${trap.action} ${trap.at}`, () => sprung() !== undefined)
    return sprung() ?? ''
  }

  /** As the suite's `until`, but it ends at once if a process crashes. */
  until(what: string, condition: () => boolean, timeoutMs = STALL_MS): Promise<void> {
    return until(what, () => (this.checkCrashes(), condition()), timeoutMs)
  }

  /** Waits until all that was accepted is settled. False if that stalls. */
  async drained(stallMs = STALL_MS): Promise<boolean> {
    for (let left = this.tally.outstanding; left > 0; left = this.tally.outstanding) {
      const moved = await this.until('progress', () => this.tally.outstanding < left, stallMs).then(
        () => true,
        () => (this.checkCrashes(), false),
      )
      if (!moved) return false
    }
    return true
  }

  deadLetters(flavour: Flavour): Promise<DeadLetter[]> {
    const contract = contractsFor(this.seed)[flavour]
    return collect(this.bus.deadLetters(contract, contract.kind === 'event' ? { group: 'worker' } : {}).list())
  }

  /** Ends the load and the processes, and judges the history. It does not throw for what it finds there. */
  async conclude({ mayLose = false } = {}): Promise<Findings> {
    await this.sending.stop()
    for (const actor of this.living('sender')) await actor.dismiss()
    if (!(await this.drained(mayLose ? this.scene.setting.leaseMs : STALL_MS)) && !mayLose) {
      this.record({ type: 'gave-up', what: 'nothing moves', victim: '*' })
      await Promise.all(this.living('worker').map((worker) => worker.kill()))
      await this.worker()
      await this.drained(5 * this.scene.setting.leaseMs)
    }
    await this.until('every worker to be healthy', () =>
      this.living('worker').every(({ status }) => status === 'healthy'),
    )
    await Promise.all(this.living('worker').map((worker) => worker.dismiss()))
    this.checkCrashes()
    assert.ok(this.tally.faults.length > 0, 'No fault fired')
    for (const flavour of ['ordered', 'unordered'] as const) {
      if (this.tally.count('dead-lettered', flavour) === 0) continue
      for (const { id } of await this.deadLetters(flavour)) this.record({ type: 'letter-read', id })
    }
    const findings = check(this.history.read())
    const { accepted, lost, duplicated, reordered, overlapping, stuck, recoveryMs } = findings
    const lists = Object.entries({ lost, duplicated, reordered, overlapping, stuck })
    const kills = this.tally.faults.filter(({ what }) => /SIGKILL|kills/.test(what)).length
    Object.assign(
      this.scene.measurements,
      { accepted, kills, recoveryMs },
      ...lists.map(([name, { length }]) => ({ [name]: length })),
    )
    return findings
  }

  /** Concludes, and throws unless nothing was lost, reordered or stuck, and only `dead` became dead letters. */
  async verify(dead: readonly string[] = []): Promise<Findings> {
    const findings = await this.conclude()
    const violation = counterexample(this.history.read(), findings)
    if (violation !== undefined) throw new Error(`${violation}\n  seed ${this.scene.seed}`)
    assert.ok(findings.accepted > 0, 'Nothing was accepted')
    const letters = this.history.read().flatMap((entry) => (entry.type === 'dead-lettered' ? entry.id : []))
    assert.deepEqual([...new Set(letters)].sort(), dead.toSorted(), `These became dead letters: ${letters.join(', ')}`)
    return findings
  }

  private async cast(role: string, task: Pick<Part, 'handling' | 'listening'>, proxied: boolean): Promise<Actor> {
    const { namespace, setting, log } = this.scene
    const { seed, timing } = this.settings
    const name = `${role}${++this.castCount}`
    const part = { name, address: setting.address, timing, namespace, seed, historyPath: this.history.path, ...task }
    const actor = await Actor.spawn(part, proxied, log)
    this.actors.push(actor)
    await actor.started()
    return actor
  }

  private living(role: string): Actor[] {
    return this.actors.filter(({ name, alive }) => alive && name.startsWith(role))
  }

  private checkCrashes(): void {
    for (const { crash } of this.actors) if (crash !== undefined) throw new Error(crash)
  }

  private async close(): Promise<void> {
    const { transport, namespace, setting } = this.scene
    await Promise.all(this.actors.map((actor) => actor.kill()))
    this.scene.broadcasts.push(...this.actors.flatMap(({ broadcast }) => broadcast ?? []))
    await Promise.all([this.sending.stop(), this.bus.stop({ timeoutMs: 0 })])
    if (setting.broker ?? setting.cluster) return
    // The workers create these, so the scene has not seen them.
    const journals = Object.values(contractsFor(this.seed)).map((each) =>
      journalOf(subscriptionOf(each, namespace, 'worker')),
    )
    await withTopology(transport, async (topology) => {
      const resources = journals.flatMap((journal) => planOf(topology, journal))
      for (const resource of resources) if (resource.role === 'dead-letters') await topology.destroy(resource)
    })
  }
}

/** A case that is one drill. */
export function drilled(
  name: string,
  options: DrillOptions,
  play: (drill: Drill, scene: Scene) => Promise<void>,
): Pick<Case, 'name' | 'run'> {
  return { name, run: async (scene) => play(await Drill.open(scene, name, options), scene) }
}
