import { existingResource } from '@waybill/core/storage'
import { messageWith, parseOptions, type Channel, type Message } from '@waybill/core/internal'
import { createHash } from 'node:crypto'
import { z } from 'zod'

/** The `envelope` column, as JSON. Rows outlive releases, so a field is never renamed, removed or made required. */
const envelope = z.object({
  channel: z.object({
    kind: z.enum(['command', 'event']),
    contract: z.string(),
    name: z.string(),
    ordered: z.boolean(),
    partitions: z.int().optional(),
    retentionMs: z.int(),
    maxMessages: z.int().optional(),
    maxBytes: z.int().optional(),
    transient: z.boolean().optional(),
    existing: z.array(existingResource).readonly().optional(),
    types: z.object({ header: z.string().optional() }).optional(),
  }),
  id: z.string(),
  /** Absent where it is the name of the channel's contract. */
  type: z.string().optional(),
  contentType: z.string().optional(),
  source: z.string(),
  sentAt: z.number(),
  dueAt: z.number().optional(),
  expiresAt: z.number().optional(),
  key: z.string().optional(),
  correlationId: z.string().optional(),
  causationId: z.string().optional(),
  headers: z.record(z.string(), z.string()),
  /** Whether the contract was on `migrating` when the row was written. Absent if not. */
  migrates: z.boolean().optional(),
})

export function writeEnvelope(channel: Channel, message: Message, migrates = false): string {
  const { id, contentType, source, sentAt, dueAt, expiresAt, key, correlationId, causationId, headers } = message
  const metadata = { id, contentType, source, sentAt, dueAt, expiresAt, key, correlationId, causationId, headers }
  const type = message.type === channel.contract ? undefined : message.type
  const stored: z.input<typeof envelope> = { channel, type, ...metadata, migrates: migrates || undefined }
  return JSON.stringify(stored)
}

const withoutChannel = envelope.omit({ channel: true })

/** Most rows of a batch begin with the same text, which is then parsed and checked once. */
let known: { readonly prefix: string; readonly channel: Channel } | undefined

/** Throws if the row is damaged. */
export function readEnvelope(
  text: string,
  body: Uint8Array,
): { channel: Channel; message: Message; migrates: boolean } {
  let stored: z.output<typeof withoutChannel>
  if (known !== undefined && text.startsWith(known.prefix)) {
    stored = parseOptions(withoutChannel, JSON.parse(`{${text.slice(known.prefix.length)}`), 'envelope in the outbox')
  } else {
    const json: unknown = JSON.parse(text)
    const whole = parseOptions(envelope, json, 'envelope in the outbox')
    const prefix = `{"channel":${JSON.stringify((json as typeof whole).channel)},`
    known = { prefix, channel: { partitions: undefined, ...whole.channel } }
    stored = whole
  }
  const { channel } = known
  const message = messageWith({ ...stored, type: stored.type ?? channel.contract, body })
  return { channel, message, migrates: stored.migrates ?? false }
}

const identifiers = z.object({
  id: z.string().optional().catch(undefined),
  key: z.string().optional().catch(undefined),
  type: z.string().optional().catch(undefined),
})

/** As much as can be read, also of a damaged row. */
export function identifiersOf(text: string): z.output<typeof identifiers> {
  try {
    return identifiers.parse(JSON.parse(text))
  } catch {
    return {}
  }
}

/** The `key_hash` column. A key itself may hold NUL, which text cannot. */
export function keyHashOf(key: string | undefined): string | null {
  return key === undefined ? null : createHash('sha256').update(key).digest('hex').slice(0, 32)
}
