import type { DeadLetter, DeadLetterSelection } from '@waybill/core'
import type { Cli } from '../cli.js'
import { confirm } from '../confirm.js'
import { EXIT } from '../exit.js'
import { counted, figure } from '../figures.js'
import { progressOn } from '../progress.js'
import { matching, reportUnmatched, type OpenDeadLetters, type QueueOptions } from './open.js'

export interface ChangeOptions extends QueueOptions {
  readonly dryRun?: boolean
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
  const note = ({ reason, expiresAt }: DeadLetter): boolean => {
    if (reason === 'expired' || (expiresAt !== undefined && expiresAt.getTime() <= Date.now())) expired++
    return true
  }
  if (dryRun) await report(cli, queue, 'redrive', await count(cli, queue, note), options)
  else {
    const where: DeadLetterPredicate = (letter) => queue.filter.matches(letter) && note(letter)
    await change(cli, queue, 'redrive', options, (how) => queue.letters.redrive({ ...how, where, ignoreExpiry }))
  }
  if (expired > 0 && !ignoreExpiry) {
    const advice = 'Without --ignore-expiry, an expired message becomes a dead letter again.'
    await cli.err.line({ text: 'warning: ', style: 'yellow' }, `${figure(expired)} had expired. ${advice}`)
  }
  await reportUnmatched(cli, queue)
}

export async function purge(cli: Cli, queue: OpenDeadLetters, options: ChangeOptions): Promise<void> {
  if (options.dryRun) await report(cli, queue, 'purge', await count(cli, queue), options)
  else {
    const where = options.yes ? (letter: DeadLetter) => queue.filter.matches(letter) : await confirmed(cli, queue)
    if (where === 'declined') {
      cli.exitCode = EXIT.failed
      await report(cli, queue, 'purge', 0, options, 'declined')
    } else if (where === 'none') await report(cli, queue, 'purge', 0, options)
    else await change(cli, queue, 'purge', options, (how) => queue.letters.purge({ ...how, where }))
  }
  await reportUnmatched(cli, queue)
}

/** Selects exactly the dead letters that the user confirmed. A cut-off time would not, since workers' clocks date them. */
async function confirmed(cli: Cli, queue: OpenDeadLetters): Promise<DeadLetterPredicate | 'none' | 'declined'> {
  const refs = new Set<string>()
  const total = await count(cli, queue, ({ ref }) => refs.add(ref))
  if (total === 0 || queue.signal.aborted) return 'none'
  const question = `Delete ${counted(total, 'dead letter')} of ${queue.title} for good?`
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
): Promise<void> {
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
}

function report(
  { out }: Cli,
  { contract, group, brokers, title, signal }: OpenDeadLetters,
  action: Action,
  count: number,
  { json, dryRun = false }: ChangeOptions,
  ending: Ending = signal.aborted ? 'interrupted' : 'complete',
): Promise<void> {
  if (json) return out.json({ action, contract, group, brokers, dryRun, count, complete: ending === 'complete' })
  const verb = dryRun ? `Would ${action}` : DONE[action]
  // A request that got no answer may have been carried out, so after a failure the count is a lower bound.
  const amount = `${ending === 'failed' ? 'at least ' : ''}${counted(count, 'dead letter')}`
  return out.line(`${verb} ${amount} of ${title}${ending === 'interrupted' ? ' before the interruption' : ''}.`)
}
