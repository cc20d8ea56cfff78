import { messageOf } from '@waybill/core/internal'
import { createReadStream } from 'node:fs'
import type { Cli } from '../cli.js'
import { CliError } from '../errors.js'

export const MAX_LINE_BYTES = 16 * 1024 * 1024
const LINE_FEED = 0x0a

/** It drops a byte order mark. */
const utf8 = new TextDecoder('utf-8', { fatal: true })

/** One line, numbered as an editor shows it. */
export interface NumberedLine {
  readonly line: number
  readonly text: string
}

/** A file's bytes. `-` is stdin. */
export async function* bytesOf({ host }: Cli, file: string): AsyncGenerator<Buffer> {
  try {
    yield* (file === '-' ? host.stdin : createReadStream(file)) as AsyncIterable<Buffer>
  } catch (error) {
    throw new CliError('INVALID_INPUT', `Cannot read ${file}: ${messageOf(error)}`)
  }
}

/** The lines that are not blank. `node:readline` would hold a line of any length, and replace what is not UTF-8. */
export async function* linesOf(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  maxBytes = MAX_LINE_BYTES,
): AsyncGenerator<NumberedLine> {
  let line = 1
  let parts: Buffer[] = []
  let bytes = 0

  function add(part: Buffer): void {
    parts.push(part)
    bytes += part.length
    if (bytes > maxBytes) throw refusal(line, `is longer than ${maxBytes} bytes`)
  }

  function* end(): Generator<NumberedLine> {
    const text = decode(Buffer.concat(parts), line)
    if (text.trim() !== '') yield { line, text }
    line++
    parts = []
    bytes = 0
  }

  for await (const chunk of chunks) {
    let from = 0
    for (let at = chunk.indexOf(LINE_FEED); at !== -1; at = chunk.indexOf(LINE_FEED, from)) {
      add(chunk.subarray(from, at))
      yield* end()
      from = at + 1
    }
    add(chunk.subarray(from))
  }
  yield* end()
}

function decode(bytes: Buffer, line: number): string {
  try {
    return utf8.decode(bytes)
  } catch {
    throw refusal(line, 'is not UTF-8. Save the file as UTF-8')
  }
}

function refusal(line: number, problem: string): CliError {
  return new CliError('INVALID_INPUT', `Nothing was sent. Line ${line} ${problem}.`, [line])
}
