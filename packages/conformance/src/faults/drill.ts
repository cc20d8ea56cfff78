import type { Bus, DeadLetter, Transport } from '@waybill/core'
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
import { Database } from './database.js'
import { HistoryFile, type GroupEntry, type Recorder } from './history.js'
import {
  draw,
  groupsOf,
  MAIN_GROUP,
  type Flavour,
  type Group,
  type Handling,
  type Listening,
  type Load,
  type Part,
  type Plan,
  type Trap,
} from './part.js'
import { contractsFor, describeBody, leaks } from './payload.js'
import { recording } from './recording.js'
import { Sending, type Sender } from './sending.js'
import { Tally } from './tally.js'
import { Working } from './working.js'

/** About 40 messages a second on each contract, of which several are in a handler at any moment. */
export const STEADY: Load = { keys: 24, burst: 2, pauseMs: 1200 }

const HANDLING: Handling = {
  delivery: 'at-least-once',
  concurrency: 16,
  handlerMs: 100,
  flakiness: 0.05,
  followUps: 0.05,
}

/** How long nothing may move before a case gives up. It covers a lease, a request's timeout and a backoff. */
const STALL_MS = 40_000

interface DrillOptions {
  readonly handling?: Partial<Handling>
  /** The flavour that is an event, and so has two groups. Default: the seed decides. */
  readonly event?: Flavour
  /** Default: a short lease, and requests that time out after two of them. */
  readonly timing?: Readonly<Record<string, number>>
}

/** One run under faults: its processes, its load and its history. */
export class Drill {
  readonly tally: Tally
  readonly record: Recorder
  /** Sends from two buses in the case's own process, which no `process` or `network` fault touches. */
  readonly sending: Sending
  /** The first of those buses. */
  readonly bus: Bus
  readonly seed: number
  private readonly groups: readonly Group[]
  private readonly actors: Actor[] = []
  private castCount = 0

  static async open(scene: Scene, options: DrillOptions): Promise<Drill> {
    const { leaseMs } = scene.setting
    const timing = { leaseMs, requestTimeoutMs: 2 * leaseMs, ...options.timing }
    const handling = { ...HANDLING, ...options.handling }
    const seed = Math.floor(draw(scene.seed, scene.caseId) * 2 ** 32)
    const event = options.event ?? (draw(seed, 'kinds') < 0.5 ? 'unordered' : 'ordered')
    const postgresUrl = handling.delivery === 'effectively-once' ? scene.setting.postgresUrl : undefined
    const database = postgresUrl === undefined ? undefined : new Database(postgresUrl, scene.namespace)
    const folder = await mkdtemp(join(tmpdir(), 'waybill-'))
    const history = new HistoryFile(join(folder, 'history.jsonl'), 'case')
    const plan = { seed, timing, event, postgresUrl, historyPath: history.path }
    scene.atEnd(async () => {
      history.close()
      await rm(folder, { recursive: true })
      try {
        await database?.drop()
      } finally {
        await database?.close()
      }
    })
    await database?.create()
    // Setting up from here lets the scene clean up, whatever becomes of the workers.
    const founder = scene.bus('worker', {
      transport: await scene.transportWith({ leaseMs: timing.leaseMs }),
      store: database?.store({ relay: false }),
    })
    new Working(founder, { ...plan, name: 'founder' }, handling, ignore, database)
    await founder.start()
    await founder.stop()
    const sender = async (actor: string): Promise<Sender> => {
      const record = history.recorderOf(actor)
      const transport = recording(await scene.transportWith(timing), record)
      const bus = scene.bus('sender', { transport, store: database?.store({ relay: false }) })
      await bus.start()
      return { bus, record }
    }
    return new Drill(scene, await Promise.all([sender('case-a'), sender('case-b')]), history, plan, handling, database)
  }

  private constructor(
    private readonly scene: Scene,
    private readonly senders: readonly [Sender, Sender],
    readonly history: HistoryFile,
    private readonly plan: Plan,
    private readonly handling: Handling,
    private readonly database: Database | undefined,
  ) {
    this.bus = senders[0].bus
    this.seed = plan.seed
    this.groups = groupsOf(plan, handling)
    this.tally = new Tally(history)
    this.record = history.record
    this.sending = new Sending(senders, { ...plan, name: 'case' }, database)
    for (const group of this.groups) this.record({ type: 'subscribed', ...group, ...traitsOf(scene.transport, group) })
    scene.atEnd(() => this.close())
  }

  worker({ proxied = false } = {}): Promise<Actor> {
    return this.cast('worker', { handling: this.handling }, proxied)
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

  /** Waits until each send of this sender whose outcome was unknown has been sent again and accepted. */
  async resent({ name }: Actor): Promise<void> {
    const ids = this.history
      .read()
      .flatMap((entry) => (entry.type === 'unknown' && entry.actor === name ? entry.id : []))
    await this.until('the resends to be accepted', () => ids.every((id) => this.tally.count('accepted', id) > 0))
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
  until(what: string, condition: () => boolean | Promise<boolean>, timeoutMs = STALL_MS): Promise<void> {
    return until(what, () => (this.checkCrashes(), condition()), timeoutMs)
  }

  /** Waits until all that was accepted is settled. False if that stalls. */
  async drained(stallMs = STALL_MS): Promise<boolean> {
    for (;;) {
      await this.recordCommits()
      const left = this.tally.outstanding
      if (left === 0) return true
      const changed = async (): Promise<boolean> => {
        await this.recordCommits()
        return this.tally.outstanding !== left
      }
      const moved = await this.until('progress', changed, stallMs).then(
        () => true,
        () => (this.checkCrashes(), false),
      )
      if (!moved) return false
    }
  }

  deadLetters(name: Group['contract'], group = MAIN_GROUP): Promise<DeadLetter[]> {
    const contract = contractsFor(this.plan)[name]
    return collect(this.bus.deadLetters(contract, contract.kind === 'event' ? { group } : {}).list())
  }

  /** Ends the load and the processes, and judges the history. It does not throw for what it finds there. */
  private async conclude(): Promise<Findings> {
    await this.sending.stop()
    for (const actor of this.living('sender')) await actor.dismiss()
    if (this.handling.delivery === 'at-most-once') await this.drained(this.scene.setting.leaseMs)
    else if (!(await this.drained()) || !(await this.finishReplays())) {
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
    await this.recordCommits()
    for (const transaction of this.tally.openTransactions) this.record({ type: 'rolled-back', transaction })
    await Promise.all(this.groups.map((group) => this.recordLetters(group)))
    const findings = check(this.history.read())
    const { accepted, lost, duplicated, doubled, reordered, disagreeing, stale, overlapping, stuck, recoveryMs } =
      findings
    const lists = Object.entries({ lost, duplicated, doubled, reordered, disagreeing, stale, overlapping, stuck })
    const kills = this.tally.faults.filter(({ what }) => /SIGKILL|kills/.test(what)).length
    Object.assign(
      this.scene.measurements,
      { accepted, kills, recoveryMs },
      ...lists.map(([name, { length }]) => ({ [name]: length })),
    )
    return findings
  }

  /** Concludes, and throws unless every promise held, and only `dead` became dead letters. */
  async verify(dead: readonly string[] = []): Promise<Findings> {
    const findings = await this.conclude()
    const violation = counterexample(this.history.read(), findings)
    if (violation !== undefined) throw new Error(`${violation}\n  seed ${this.scene.seed}`)
    assert.ok(findings.accepted > 0, 'Nothing was accepted')
    const letters = this.history.read().flatMap((entry) => (entry.type === 'letter-read' ? entry.id : []))
    assert.deepEqual([...new Set(letters)].sort(), dead.toSorted(), `These became dead letters: ${letters.join(', ')}`)
    return findings
  }

  /** Sends one more message of each key. Until that is handled, a replay of the key's tail could pass for a stale repeat. */
  private async finishReplays(): Promise<boolean> {
    const sent = this.history
      .read()
      .flatMap((entry) => (entry.type === 'sent' && entry.contract === 'ordered' ? (entry.key ?? []) : []))
    await Promise.all([...new Set(sent)].map((key) => this.sending.send('ordered', Number(key.slice('k'.length)))))
    return this.drained()
  }

  /** A process can die between its commit and its record of it, so Postgres has the last word. */
  private async recordCommits(): Promise<void> {
    const commits = new Set(await this.database?.takeCommits())
    for (const transaction of this.tally.openTransactions)
      if (commits.has(transaction)) this.record({ type: 'committed', transaction })
  }

  private async recordLetters({ contract, group }: Group): Promise<void> {
    for (const { id, body } of await this.deadLetters(contract, group)) {
      const message = describeBody(`test.${contract}`, body) ?? { id, contract, digest: 'unreadable' }
      this.record({ ...message, type: 'letter-read', group })
      if (leaks(body)) this.record({ type: 'leaked', id: message.id })
    }
  }

  private async cast(role: string, task: Pick<Part, 'handling' | 'listening'>, proxied: boolean): Promise<Actor> {
    const { namespace, setting, log } = this.scene
    const name = `${role}${++this.castCount}`
    const part = { ...this.plan, name, address: setting.address, namespace, ...task }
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
    await Promise.all([this.sending.stop(), ...this.senders.map(({ bus }) => bus.stop({ timeoutMs: 0 }))])
    if (setting.broker ?? setting.cluster) return
    // The workers create these, so the scene has not seen them.
    const contracts = contractsFor(this.plan)
    const journals = this.groups.map(({ contract, group }) =>
      journalOf(subscriptionOf(contracts[contract], namespace, group)),
    )
    await withTopology(transport, async (topology) => {
      const resources = journals.flatMap((journal) => planOf(topology, journal))
      for (const resource of resources) if (resource.role === 'dead-letters') await topology.destroy(resource)
    })
  }
}

/** What a broker rules out by itself, so that the checker need not excuse it. */
function traitsOf({ capabilities }: Transport, { contract }: Group): Pick<GroupEntry, 'dedupWindowMs' | 'ownOrder'> {
  const { dedup, replay } = capabilities
  const deduplicates = dedup !== undefined && (dedup.channels === 'all' || contract !== 'unordered')
  return {
    // JSON cannot hold an endless window.
    dedupWindowMs: deduplicates ? Math.min(dedup.windowMs, Number.MAX_VALUE) : 0,
    // A broker that keeps a log or drops repeated ids puts each event through one place before the groups get it.
    // RabbitMQ does neither: each sender's channel routes its events to each group's queue by itself.
    ownOrder: !replay && !deduplicates,
  }
}

/** The `run` of a case that is one drill. */
export function drilled(options: DrillOptions, play: (drill: Drill, scene: Scene) => Promise<void>): Case['run'] {
  return async (scene) => play(await Drill.open(scene, options), scene)
}
