import type { MigrationAdmin, Moved, SubscriptionStatus } from '@waybill/core/operating'
import { counted } from '@waybill/operator'
import type { Cli } from '../cli.js'
import { EXIT, type ExitCode } from '../exit.js'
import type { Line } from '../output.js'
import { progressOn } from '../progress.js'
import { printResults, withMigrations } from './migrations.js'
import { hasReached, readingLines, readingOf, type Reading } from './status.js'

export interface FinishOptions {
  readonly app: string
  readonly groupsChecked?: boolean
  readonly timeout: number
  readonly json?: boolean
}

type Ending = 'done' | 'refused' | 'timed-out' | 'interrupted' | 'failed'

/** What `finish --json` prints of one migration. */
type Result = Reading & { readonly ending: Ending; readonly moved: Moved }

const NOTHING: Moved = { deadLetters: 0, messages: 0, outboxRows: 0 }

const CONCLUSIONS: Readonly<Record<Ending, Line>> = {
  done: {
    text: 'The old broker can go once finish has passed for each service with a store, and no service uses it.',
    style: 'green',
  },
  refused: { text: 'The old broker must stay. Take the next step first.', style: 'red' },
  'timed-out': {
    text: 'The old broker must stay. Nothing more has moved or drained within --timeout, so run this again later.',
    style: 'red',
  },
  interrupted: {
    text: 'Interrupted, with nothing lost. The old broker must stay. Run this again, before any redrive.',
    style: 'yellow',
  },
  failed: {
    text: 'It failed, with nothing lost. The old broker must stay. Run this again, before any redrive.',
    style: 'red',
  },
}

export function finish(cli: Cli, options: FinishOptions): Promise<void> {
  return withMigrations(cli, options.app, async (admins) => {
    const signal = cli.host.interruption()
    const migrations: Result[] = []
    for (const admin of admins) migrations.push(await finishOne(cli, admin, signal, options))
    cli.exitCode = exitCodeOf(migrations)
    await printResults(cli, { ok: cli.exitCode === EXIT.ok, migrations }, resultLines, options.json)
  })
}

async function finishOne(
  cli: Cli,
  admin: MigrationAdmin,
  signal: AbortSignal,
  { groupsChecked = false, timeout }: FinishOptions,
): Promise<Result> {
  const progress = progressOn(cli)
  let moved = NOTHING
  const onProgress = (soFar: Moved, left: readonly SubscriptionStatus[] | undefined): void => {
    moved = soFar
    progress(() => `Moved ${amountsOf(soFar)} so far.${waitingFor(left ?? [])}`)
  }
  const reading = await readingOf(cli, admin, async () => {
    const result = await admin.finish({ groupsChecked, idleTimeoutMs: timeout, signal, onProgress })
    moved = result.moved
    return result.status
  })
  return { ending: endingOf(reading, groupsChecked, signal), moved, ...reading }
}

function endingOf(reading: Reading, groupsChecked: boolean, signal: AbortSignal): Ending {
  if (reading.problem !== undefined) return 'failed'
  if (hasReached(reading, 'remove')) return 'done'
  if (signal.aborted) return 'interrupted'
  const isAllowed = hasReached(reading, 'finish') && (groupsChecked || reading.uncheckedEvents.length === 0)
  return isAllowed ? 'timed-out' : 'refused'
}

function exitCodeOf(results: readonly Result[]): ExitCode {
  if (results.every(({ ending }) => ending === 'done')) return EXIT.ok
  if (results.some(({ ending }) => ending === 'interrupted')) return EXIT.interrupted
  return results.some(({ ending }) => ending === 'failed') ? EXIT.unable : EXIT.failed
}

function resultLines(result: Result): Line[] {
  const { ending, moved } = result
  // A request that got no answer may have been carried out, so after a failure the counts are lower bounds.
  const amounts = `${ending === 'failed' ? 'at least ' : ''}${amountsOf(moved)}`
  return [...readingLines(result), '', `Moved ${amounts}. No queue or topic was deleted.`, CONCLUSIONS[ending]]
}

function amountsOf({ deadLetters, messages, outboxRows }: Moved): string {
  return `${counted(deadLetters, 'dead letter')}, ${counted(messages, 'message')} and ${counted(outboxRows, 'outbox row')}`
}

function waitingFor(subscriptions: readonly SubscriptionStatus[]): string {
  const open = subscriptions.filter(({ empty }) => empty !== 'yes')
  const [first] = open
  if (first === undefined) return ''
  const left = open.reduce((sum, each) => sum + (each.unfinished ?? each.backlog ?? 0) + (each.deadLetters ?? 0), 0)
  const why = left > 0 ? `the last count was ${counted(left, 'message')}` : (first.reason ?? 'messages are waiting')
  return ` Waiting for ${counted(open.length, 'subscription')}: ${why}.`
}
