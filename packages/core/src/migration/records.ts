import { randomUUID } from 'node:crypto'
import type { z } from 'zod'
import type { Subscription } from '../contracts/channel.js'
import { encodeJson } from '../contracts/json.js'
import type { Session } from '../routing/link.js'
import { withRecordQueue } from '../routing/record-queue.js'
import type { StoredLetter } from '../transport/spi/dead-letters.js'

/** Stores a record in one of a migration's two queues. */
export function writeRecord(session: Session, storage: Subscription, record: object, now: number): Promise<void> {
  const ref = randomUUID()
  const failure = { ref, reason: 'permanent-error', error: 'a record', attempts: 0, failedAt: now } as const
  const { body } = encodeJson(record, 'bmp')
  const letter = { id: ref, type: storage.channel.contract, source: 'waybill', sentAt: now, headers: {}, body, failure }
  return withRecordQueue(session, storage, (queue) => queue.write(letter))
}

/** Gives `read` each record of the queue that fits `schema`, and deletes those for which it returns `remove`. */
export function scanRecords<T>(
  session: Session,
  storage: Subscription,
  schema: z.ZodType<T>,
  read: (record: T, letter: StoredLetter['message']) => 'keep' | 'remove',
): Promise<void> {
  return withRecordQueue(session, storage, async (queue) => {
    for await (const page of queue.scan()) {
      const finished = page.filter(({ message }) => {
        const record = parseRecord(schema, message.body)
        return record !== undefined && read(record, message) === 'remove'
      })
      await Promise.all(finished.map((letter) => letter.remove()))
    }
  })
}

/** `undefined` if the body is something else, such as a record of a later release. */
export function parseRecord<T>(schema: z.ZodType<T>, body: Uint8Array): T | undefined {
  try {
    return schema.parse(JSON.parse(Buffer.from(body).toString()))
  } catch {
    return undefined
  }
}
