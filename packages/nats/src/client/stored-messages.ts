import { Code, hasCode, tolerating } from '../errors.js'
import { MAX_HEADER_BYTES } from '../limits.js'
import type { Client } from './client.js'
import { callApi, manage, streamInfo } from './jetstream.js'
import { parseHeaderBlock, textMessage, type NatsMessage } from './message.js'

/** What one page of stored messages may take in memory. */
const PAGE_BYTES = 16 * 1024 * 1024

/** All reads of stored messages share one turn in the byte budget's queue. */
const BUDGET_OWNER = {}

/** A message as a stream holds it. */
export interface StoredMessage extends NatsMessage {
  readonly subject: string
  readonly seq: number
  readonly time: string
}

/** As `STREAM.MSG.GET` returns it. `hdrs` and `data` are in base64. */
interface EncodedMessage extends Omit<StoredMessage, keyof NatsMessage> {
  readonly hdrs?: string
  readonly data?: string
}

/** The message with this sequence or, with `next_by_subj`, the first on that subject from there on. */
export interface MessageQuery {
  readonly seq: number
  readonly next_by_subj?: string
}

type Found = Promise<StoredMessage | undefined>

export async function findMessage(client: Client, stream: string, query: MessageQuery): Found {
  // In base64 a large message passes max_payload, for which a leaf node drops its connection to the hub.
  const direct = client.server.isRemote && (await allowsDirect(client, stream))
  return (direct ? readDirectly : readEncoded)(client, stream, query)
}

/** Reads a message again whose headers the client refused, and leaves out only the invalid lines. */
export async function rereadMessage(client: Client, stream: string, query: MessageQuery, bodyBytes: number): Found {
  const { isRemote, maxPayload } = client.server
  if (!isRemote || encodedBytes(bodyBytes + MAX_HEADER_BYTES) <= maxPayload) return readEncoded(client, stream, query)
  throw new Error(`a message in ${stream} has an invalid header, and is too large to read again through a leaf node`)
}

/** Resolves also if the message is already gone. */
export async function deleteMessage(client: Client, stream: string, seq: number): Promise<void> {
  try {
    await manage(client, ({ streams }) => streams.deleteMessage(stream, seq, false))
  } catch (error) {
    // Servers differ in how they say that the message was already gone.
    if (!hasCode(error, Code.sequenceNotFound) && (await findMessage(client, stream, { seq })) !== undefined)
      throw error
  }
}

/** How many stored messages may be requested together, however large they are. */
export function messagesPerPage({ server }: Client): number {
  return Math.ceil(PAGE_BYTES / server.maxPayload)
}

/** In base64, with the subject and the JSON around it. */
function encodedBytes(bytes: number): number {
  return Math.ceil((bytes * 4) / 3) + 4096
}

async function withinBudget<T>({ budget, server }: Client, read: () => Promise<T>): Promise<T> {
  const grant = await budget.queue(BUDGET_OWNER, encodedBytes(server.maxPayload))
  return read().finally(() => grant.release())
}

const directStreams = new WeakMap<Client, Set<string>>()

async function allowsDirect(client: Client, stream: string): Promise<boolean> {
  const known = directStreams.get(client) ?? new Set()
  directStreams.set(client, known)
  if (known.has(stream)) return true
  if ((await tolerating(streamInfo(client, stream), Code.streamNotFound))?.config.allow_direct) known.add(stream)
  return known.has(stream)
}

/** The manager's `getMessage` gives no access to headers of which the client refuses a line. */
async function readEncoded(client: Client, stream: string, query: MessageQuery): Found {
  const read = (): Promise<{ message: EncodedMessage }> => callApi(client, `STREAM.MSG.GET.${stream}`, query)
  const found = (await tolerating(withinBudget(client, read), Code.messageNotFound))?.message
  if (found === undefined) return undefined
  const { subject, seq, time, hdrs = '', data = '' } = found
  return {
    subject,
    seq,
    time,
    headers: parseHeaderBlock(Buffer.from(hdrs, 'base64')),
    body: Buffer.from(data, 'base64'),
  }
}

/** Any replica may answer a direct read, so it is used only where the leader's answer may not get through. */
async function readDirectly(client: Client, stream: string, query: MessageQuery): Found {
  const { status, headers, body, hasUnreadableHeaders } = await withinBudget(client, () =>
    client.connection.request(`${client.apiPrefix}.DIRECT.GET.${stream}`, textMessage(JSON.stringify(query))),
  )
  if (hasUnreadableHeaders) return rereadMessage(client, stream, query, body.length)
  const { 'Nats-Subject': subject = '', 'Nats-Sequence': seq, 'Nats-Time-Stamp': time = '' } = headers
  if (seq !== undefined) return { subject, seq: Number(seq), time, headers, body }
  if (status.startsWith('404')) return undefined
  throw new Error(`a read from ${stream} was answered with "${status}"`)
}
