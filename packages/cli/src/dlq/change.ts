import type { DeadLetter, DeadLetterSelection } from '@waybill/core'
import { counted, expiryOf, figure, payloadFor } from '@waybill/operator'
import type { Cli } from '../cli.js'
import { confirm } from '../confirm.js'
import { EXIT } from '../exit.js'
import { progressOn } from '../progress.js'
import { warn } from '../warning.js'
import { matching, reportUnmatched, sayNone, type OpenDeadLetters, type QueueOptions } from './open.js'
import { letterToRepair } from './repair.js'
import { ResumedKeys } from './resumed-keys.js'

export interface ChangeOptions extends QueueOptions {
  readonly dryRun?: boolean
  readonly repair?: string
  readonly ignoreExpiry?: boolean
  readonly yes?: boolean
}

type Action = 'redrive' | 'purge'
type Ending = 'complete' | 'interrupted' | 'declined' | 'failed'
type DeadLetterPredicate = (letter: DeadLetter) => boolean

const DONE: Readonly<Record<Action, string>> = { redrive: 'Redrove', purge: 'Purged' }

export async function redrive(cli: Cli, queue: OpenDeadLetters, options: ChangeOptions): Promise<void> {
  const { dryRun, ignoreExpiry = false } = options
  let expired = 0
  const note = (letter: DeadLetter): boolean => {
    if (hasExpired(letter)) expired++
    return true
  }
  if (dryRun) await report(cli, queue, 'redrive', await count(cli, queue, note), options)
  else {
    const where: DeadLetterPredicate = (letter) => queue.filter.matches(letter) && note(letter)
    await change(cli, queue, 'redrive', options, (how) => queue.letters.redrive({ ...how, where, ignoreExpiry }))
  }
  if (!ignoreExpiry) await warnOfExpired(cli, expired)
  await reportUnmatched(cli, queue)
}

/** Redrives the one selected letter with another payload. */
export async function repair(cli: Cli, queue: OpenDeadLetters, json: unknown, options: ChangeOptions): Promise<void> {
  const { dryRun, ignoreExpiry = false } = options
  const letter = await letterToRepair(cli, queue, json)
  const redriveOne = ({ ref }: DeadLetter): Promise<number> =>
    change(cli, queue, 'redrive', options, (how) =>
      queue.letters.redrive({ ...how, refs: [ref], repair: (each) => payloadFor(queue, each, json), ignoreExpiry }),
    )
  if (letter === undefined || dryRun) await report(cli, queue, 'redrive', letter ? 1 : 0, options)
  const found = letter !== undefined && (dryRun || (await redriveOne(letter)) > 0)
  if (found && !ignoreExpiry) await warnOfExpired(cli, hasExpired(letter) ? 1 : 0)
  if (found || queue.signal.aborted) return
  await sayNone(cli, queue)
  cli.exitCode = EXIT.failed
}

function hasExpired(letter: DeadLetter): boolean {
  return expiryOf(letter) <= Date.now()
}

async function warnOfExpired({ err }: Cli, expired: number): Promise<void> {
  const advice = 'Without --ignore-expiry, an expired message becomes a dead letter again.'
  if (expired > 0) await err.line({ text: 'warning: ', style: 'yellow' }, `${figure(expired)} had expired. ${advice}`)
}

export async function purge(cli: Cli, queue: OpenDeadLetters, options: ChangeOptions): Promise<void> {
  const resumed = new ResumedKeys()
  if (options.dryRun)
    await report(cli, queue, 'purge', await count(cli, queue, (letter) => resumed.add(letter)), options)
  else {
    const selected: DeadLetterPredicate = (letter) => {
      const matches = queue.filter.matches(letter)
      if (matches) resumed.add(letter)
      return matches
    }
    const where = options.yes ? selected : await confirmed(cli, queue)
    if (where === 'declined') {
      cli.exitCode = EXIT.failed
      await report(cli, queue, 'purge', 0, options, 'declined')
    } else if (where === 'none') await report(cli, queue, 'purge', 0, options)
    else await change(cli, queue, 'purge', options, (how) => queue.letters.purge({ ...how, where }))
  }
  if (resumed.notice !== undefined)
    await warn(cli, { contract: queue.contract.name, message: resumed.notice }, options.json)
  await reportUnmatched(cli, queue)
}

/** Selects exactly the dead letters that the user confirmed. A cut-off time would not, since workers' clocks date them. */
async function confirmed(cli: Cli, queue: OpenDeadLetters): Promise<DeadLetterPredicate | 'none' | 'declined'> {
  const refs = new Set<string>()
  const resumed = new ResumedKeys()
  const total = await count(cli, queue, (letter) => {
    refs.add(letter.ref)
    resumed.add(letter)
  })
  if (total === 0 || queue.signal.aborted) return 'none'
  const question = `Delete ${counted(total, 'dead letter')} of ${queue.title} for good?`
  if (resumed.notice !== undefined) await cli.err.line(resumed.notice)
  return (await confirm(cli, question, queue.signal)) ? ({ ref }) => refs.has(ref) : 'declined'
}

async function count(cli: Cli, queue: OpenDeadLetters, see?: (letter: DeadLetter) => unknown): Promise<number> {
  let total = 0
  for await (const letter of matching(cli, queue)) {
    see?.(letter)
    total++
  }
  return total
}

async function change(
  cli: Cli,
  queue: OpenDeadLetters,
  action: Action,
  options: ChangeOptions,
  act: (how: DeadLetterSelection) => Promise<number>,
): Promise<number> {
  const progress = progressOn(cli)
  let soFar: number | undefined
  const total = await act({
    signal: queue.signal,
    onProgress({ scanned, done }) {
      soFar = done
      progress(() => `${DONE[action]} ${figure(done)} of the ${counted(scanned, 'dead letter')} read so far.`)
    },
  }).catch(async (error: unknown) => {
    if (soFar === undefined) throw error
    cli.exitCode = EXIT.failed
    await report(cli, queue, action, soFar, options, 'failed')
    throw error
  })
  await report(cli, queue, action, total, options)
  return total
}

function report(
  { out }: Cli,
  { contract, group, brokers, title, signal }: OpenDeadLetters,
  action: Action,
  count: number,
  { json, dryRun = false }: ChangeOptions,
  ending: Ending = signal.aborted ? 'interrupted' : 'complete',
): Promise<void> {
  if (json)
    return out.json({ action, contract: contract.name, group, brokers, dryRun, count, complete: ending === 'complete' })
  const verb = dryRun ? `Would ${action}` : DONE[action]
  // A request that got no answer may have been carried out, so after a failure the count is a lower bound.
  const amount = `${ending === 'failed' ? 'at least ' : ''}${counted(count, 'dead letter')}`
  return out.line(`${verb} ${amount} of ${title}${ending === 'interrupted' ? ' before the interruption' : ''}.`)
}
