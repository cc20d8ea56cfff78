import type { DeadLetter } from '@waybill/core'
import { messageOf } from '@waybill/core/internal'
import { checkRepair, parsePayload, withoutSendPrefix } from '@waybill/operator'
import type { Cli } from '../cli.js'
import { CliError, problemOf } from '../errors.js'
import { bytesOf, linesOf, MAX_LINE_BYTES } from '../send/lines.js'
import { matching, type OpenDeadLetters } from './open.js'

/** One JSON value, which may take several lines. `-` is stdin. */
export async function readPayload(cli: Cli, file: string): Promise<unknown> {
  let text = ''
  let lastLine = 1
  for await (const each of linesOf(bytesOf(cli, file))) {
    text += '\n'.repeat(each.line - lastLine) + each.text
    lastLine = each.line
    if (text.length > MAX_LINE_BYTES) throw refusal(`the input is longer than ${MAX_LINE_BYTES} bytes.`)
  }
  if (text === '') throw refusal('the input is empty.')
  try {
    return parsePayload(text)
  } catch (error) {
    throw refusal(messageOf(error))
  }
}

/** The one letter that the filters select, once the payload is known to fit it. `undefined` if none matches. */
export async function letterToRepair(cli: Cli, queue: OpenDeadLetters, json: unknown): Promise<DeadLetter | undefined> {
  let found: DeadLetter | undefined
  for await (const letter of matching(cli, queue)) {
    if (found !== undefined && found.ref !== letter.ref) {
      throw new CliError(
        'USAGE',
        `--repair takes one letter, and ${found.ref} and ${letter.ref} both match. Name one with --ref.`,
      )
    }
    found = letter
  }
  if (found === undefined || queue.signal.aborted) return undefined
  const { unmatched } = queue.filter
  if (unmatched.length > 0) {
    throw new CliError('USAGE', `--repair takes one letter, and the filters also name ${unmatched.join(', ')}.`)
  }
  try {
    await checkRepair(queue, found, json)
  } catch (error) {
    throw refusal(withoutSendPrefix(problemOf(error, cli.host.env).message))
  }
  return found
}

function refusal(problem: string): CliError {
  return new CliError('INVALID_INPUT', `Nothing was redriven: ${problem}`)
}
