import type { DeadLetter } from '@waybill/core'
import { unlessAborted } from '@waybill/core/internal'
import { decodedBodyOf } from '@waybill/operator'
import type { Cli } from '../cli.js'
import { CliError } from '../errors.js'
import { EXIT } from '../exit.js'
import { growingTable, type Row } from '../table.js'
import { columnsOf, detailsOf, recordOf, summaryOf } from './format.js'
import { matching, reportUnmatched, sayNone, type OpenDeadLetters, type QueueOptions } from './open.js'

export interface ReadOptions extends QueueOptions {
  readonly limit?: number
  readonly raw?: boolean
}

/** How many rows share their column widths. */
const PAGE_ROWS = 100

export async function list(cli: Cli, queue: OpenDeadLetters, { limit, json }: ReadOptions): Promise<void> {
  const { out } = cli
  const columns = columnsOf(queue.contract, queue.mayPark)
  const linesOf = growingTable(columns)
  const rows: Row[] = []
  const flush = (): Promise<void> => out.lines(linesOf(rows.splice(0)))
  const count = await printEach(cli, queue, limit, async (letter) => {
    if (json) await out.jsonLine(summaryOf(letter))
    else if (rows.push(columns.map(({ cell }) => cell(letter))) === PAGE_ROWS) await flush()
  })
  if (queue.signal.aborted) return
  if (rows.length > 0) await flush()
  if (count === 0 && !json) await sayNone(cli, queue)
}

export async function show(cli: Cli, queue: OpenDeadLetters, { limit, json, raw }: ReadOptions): Promise<void> {
  const { out } = cli
  const print = async (letter: DeadLetter): Promise<void> => {
    const decoded = await decodedBodyOf(queue, letter)
    await (json ? out.jsonLine(recordOf(letter, decoded)) : out.lines(detailsOf(letter, queue.contract, decoded)))
  }
  const count = await (raw ? printBody(cli, queue, limit) : printEach(cli, queue, limit, print))
  if (queue.signal.aborted || out.closed || count === limit) return
  if (count > 0) return reportUnmatched(cli, queue)
  await sayNone(cli, queue)
  cli.exitCode = EXIT.failed
}

/** Reads no faster than the reader of stdout does. */
async function printEach(
  cli: Cli,
  queue: OpenDeadLetters,
  limit: number | undefined,
  print: (letter: DeadLetter) => Promise<void>,
): Promise<number> {
  const { signal } = queue
  let count = 0
  for await (const letter of matching(cli, queue, cli.out.screen.isTTY)) {
    await unlessAborted(print(letter), signal).catch((error: unknown) => {
      if (!signal.aborted) throw error
    })
    if (++count === limit || cli.out.closed) break
  }
  return count
}

/** Prints only one body, since two in a row could not be told apart. */
async function printBody(cli: Cli, queue: OpenDeadLetters, limit: number | undefined): Promise<number> {
  let found: DeadLetter | undefined
  for await (const letter of matching(cli, queue)) {
    if (found !== undefined) {
      throw new CliError('USAGE', `--raw takes one letter, and ${found.ref} and ${letter.ref} both match. Add --ref.`)
    }
    found = letter
    if (limit === 1) break
  }
  if (found === undefined || queue.signal.aborted) return 0
  await cli.out.raw(found.body)
  return 1
}
