import type { Bus } from '@waybill/core'
import { mkdtemp, readFile, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import type { Case } from '../../case.js'
import type { CaseContext } from '../../context.js'
import { AT_LEAST_ONCE, range, type ItemCommand } from '../../data.js'
import { until } from '../../wait.js'
import { CostWorker } from './cost-worker.js'
import { defaultWorker, provision } from './defaults.js'
import { assertWhole, tally } from './effects.js'
import { contractOf, FLAVOURS, type Flavour } from './protocol.js'
import { RECOVERY_TIMEOUT_MS } from './recovery.js'

/** How much of its backlog each worker handles. The shares are uneven, so that no kill falls on the end of a batch. */
const KILLED_AT = [0.413, 0.527, 0.641]
const KEYS = 200
const BURST = 500

/** A backlog grows for this long, within these sizes, so that it is deep for a fast broker and bearable for a slow one. */
const BACKLOG = { fillMs: 1500, min: 2000, max: 20_000 }

/** The leases of one worker's messages run out at different times, and a duplicate can be the last to come back. */
const QUIET_MS = 4000

const keyOf = (n: number): string => `k${n % KEYS}`

interface Crash {
  readonly flavour: Flavour
  readonly contract: ItemCommand
  readonly sent: number
  /** The killed worker's effects, and then its successor's. */
  readonly effects: number[]
}

export const crashDuplicateCases: readonly Case[] = [
  {
    id: 'crash-duplicates.backlog',
    name: 'a worker that is killed while it drains a deep backlog at full speed loses nothing, and its duplicates are counted',
    guarantee: 'crash-duplicates',
    fault: 'process',
    async run(context) {
      const folder = await mkdtemp(join(tmpdir(), 'waybill-effects-'))
      context.onCleanup(() => rm(folder, { recursive: true, force: true }))
      // Each crash has a contract of its own, so that they can all wait for their leases together.
      const crashes: Crash[] = []
      for (const flavour of FLAVOURS) {
        for (const share of KILLED_AT) crashes.push(await crash(context, flavour, share, folder, `c${crashes.length}`))
      }
      await takeOver(context, crashes)

      const tallies = crashes.map(({ flavour, sent, effects }) => ({
        flavour,
        sent,
        ...tally(effects, sent, flavour === 'ordered' ? keyOf : undefined),
      }))
      const sum = (name: 'sent' | 'lost' | 'duplicated' | 'reordered', chosen = tallies): number =>
        chosen.reduce((total, each) => total + each[name], 0)
      const total = { lost: sum('lost'), duplicated: sum('duplicated'), reordered: sum('reordered') }
      Object.assign(context.measurements, { accepted: sum('sent'), kills: crashes.length, ...total })
      for (const flavour of FLAVOURS) {
        const own = tallies.filter((each) => each.flavour === flavour)
        context.measurements[`${flavour}DuplicatesPerCrash`] = Math.round(sum('duplicated', own) / own.length)
      }
      assertWhole(total, sum('sent'))
    },
  },
]

async function crash(
  context: CaseContext,
  flavour: Flavour,
  share: number,
  folder: string,
  name: string,
): Promise<Crash> {
  const contract = contractOf(flavour, name)
  await provision(context, [contract])
  const sender = await context.sender(contract)
  const sent = await fill(sender, contract)
  await sender.stop()
  const effectsPath = join(folder, name)
  const worker = new CostWorker(context, {
    flavour,
    names: [name],
    crash: { effectsPath, after: Math.round(sent * share) },
  })
  await until('the worker to be killed in its backlog', () => worker.killed, RECOVERY_TIMEOUT_MS)
  const effects = (await readFile(effectsPath, 'utf8')).split('\n').slice(0, -1).map(Number)
  return { flavour, contract, sent, effects }
}

/** Resolves to how many were sent. */
async function fill(sender: Bus, contract: ItemCommand): Promise<number> {
  const deadline = performance.now() + BACKLOG.fillMs
  let sent = 0
  for (; sent < BACKLOG.min || (sent < BACKLOG.max && performance.now() < deadline); sent += BURST) {
    await Promise.all(range(sent, sent + BURST).map((n) => sender.send(contract, { n, key: keyOf(n) })))
  }
  return sent
}

/** Handles the rest. It ends when nothing more comes, which with a message missing takes longer than any lease. */
async function takeOver(context: CaseContext, crashes: readonly Crash[]): Promise<void> {
  let lastAt = 0
  const successor = await defaultWorker(context)
  for (const { contract, effects } of crashes) {
    successor.handle(contract, AT_LEAST_ONCE, ({ n }) => {
      effects.push(n)
      lastAt = performance.now()
    })
  }
  await successor.start()
  lastAt = performance.now()
  const isWhole = (): boolean => crashes.every(({ sent, effects }) => new Set(effects).size >= sent)
  const isQuietFor = (ms: number): boolean => performance.now() - lastAt > ms
  // A broker that repeats a message for ever is never quiet.
  const deadline = lastAt + 3 * RECOVERY_TIMEOUT_MS
  while (!(isQuietFor(QUIET_MS) && isWhole()) && !isQuietFor(RECOVERY_TIMEOUT_MS)) {
    if (performance.now() > deadline) throw new Error('Timed out waiting for the deliveries to end')
    await delay(250)
  }
}
