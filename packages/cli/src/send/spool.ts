import { randomUUID } from 'node:crypto'
import { open, unlink } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { linesOf } from './lines.js'

/** A message that has passed its checks. */
export interface CheckedMessage {
  readonly line: number
  readonly key?: string | undefined
  readonly text: string
}

const BATCH_MESSAGES = 256
const BATCH_UNITS = 1024 * 1024

/** Groups messages, so that only so many are in memory or on their way at once. */
export async function* batchesOf(entries: AsyncIterable<CheckedMessage>): AsyncGenerator<CheckedMessage[]> {
  let batch: CheckedMessage[] = []
  let units = 0
  for await (const entry of entries) {
    batch.push(entry)
    units += entry.text.length
    if (batch.length < BATCH_MESSAGES && units < BATCH_UNITS) continue
    yield batch
    batch = []
    units = 0
  }
  if (batch.length > 0) yield batch
}

/**
 * Takes all of `batches` before `work` gets the first. They wait on disk: a pipe cannot be read twice, and a file can
 * change after it has been checked.
 */
export async function spooled<Result>(
  batches: AsyncIterable<CheckedMessage[]>,
  work: (batches: AsyncIterable<CheckedMessage[]>) => Promise<Result>,
): Promise<Result> {
  const path = join(tmpdir(), `waybill-${randomUUID()}`)
  const file = await open(path, 'wx+', 0o600)
  async function* again(): AsyncGenerator<CheckedMessage[]> {
    const stream = file.createReadStream({ start: 0, autoClose: false })
    for await (const { text } of linesOf(stream, Infinity)) yield JSON.parse(text) as CheckedMessage[]
  }
  try {
    // An unlinked file is deleted when the process ends, also after a crash.
    await unlink(path)
    for await (const batch of batches) await file.appendFile(`${JSON.stringify(batch)}\n`)
    return await work(again())
  } finally {
    await file.close()
  }
}
