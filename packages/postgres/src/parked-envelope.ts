import { parseOptions, type Failure, type ReceivedMessage } from '@waybill/core/internal'
import { z } from 'zod'

/** The `envelope` of a parked message, as JSON. Rows outlive releases, so a field is never renamed, removed or made required. */
const envelope = z.object({
  id: z.string().optional(),
  type: z.string().optional(),
  contentType: z.string().optional(),
  contentEncoding: z.string().optional(),
  tombstone: z.boolean().optional(),
  source: z.string().optional(),
  idScope: z.enum(['contract', 'source']).optional(),
  sentAt: z.number().optional(),
  expiresAt: z.number().optional(),
  key: z.string().optional(),
  correlationId: z.string().optional(),
  causationId: z.string().optional(),
  redrives: z.int().optional(),
  // `z.record` would drop a foreign header with the name `__proto__`.
  headers: z.custom<Record<string, string>>((headers) => typeof headers === 'object' && headers !== null),
  failure: z
    .object({
      ref: z.string(),
      reason: z.custom<Failure['reason']>((reason) => typeof reason === 'string'),
      error: z.string(),
      attempts: z.int(),
      failedAt: z.number(),
    })
    .optional(),
})

export function writeParked(message: ReceivedMessage): string {
  return JSON.stringify(envelope.parse(message))
}

export function readParked(row: { readonly envelope: string; readonly body: Uint8Array }): ReceivedMessage {
  return { ...parseOptions(envelope, JSON.parse(row.envelope), 'envelope of a parked message'), body: row.body }
}
