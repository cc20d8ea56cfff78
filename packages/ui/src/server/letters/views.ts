import type { DeadLetter } from '@waybill/core'
import { isChannel } from '@waybill/core/internal'
import { describeContent, timeOf, type LetterQueue } from '@waybill/operator'
import type { BodyView, LetterRow, LetterView } from '../../protocol.js'
import { redactedHeaders, type Redact } from '../redaction.js'
import { BodyReader } from './body.js'
import { formatJson } from './format-json.js'

const PREVIEW_LENGTH = 240

export function preview(text: string): string {
  return text.length > PREVIEW_LENGTH ? `${text.slice(0, PREVIEW_LENGTH).toWellFormed()}…` : text
}

export function rowOf(letter: DeadLetter, body: BodyView): LetterRow {
  const { ref, id, key, failedAt, redrives = 0, error } = letter
  const payload = body.form === 'hex' ? `(${letter.body.length} bytes, not text)` : formatJson(body.text, 'compact')
  const texts = { id: preview(id), key: key && preview(key), error: preview(error), payload: preview(payload) }
  // A slice of a string keeps the whole string in memory, and a clone of it does not.
  return structuredClone({ ref, ...texts, failedAt: timeOf(failedAt), redrives })
}

/** The payload is shown as it is, since a correction starts from that text. */
export async function letterViewOf(queue: LetterQueue, letter: DeadLetter, redact: Redact): Promise<LetterView> {
  const { ref, id, key, correlationId, reason, error, attempts, redrives = 0, parked } = letter
  const { form, text, problem } = await new BodyReader(queue).read(letter)
  return {
    ...{ ref, id, key, correlationId, reason, error, attempts, redrives, parked },
    type: isChannel(queue.contract) ? letter.type : undefined,
    sentAt: timeOf(letter.sentAt),
    failedAt: timeOf(letter.failedAt),
    expiresAt: timeOf(letter.expiresAt),
    headers: redactedHeaders(letter.headers, redact),
    contentType: describeContent(letter),
    bytes: letter.body.length,
    body: { form, text: formatJson(text, 'indented'), problem: problem && redact(problem) },
  }
}
