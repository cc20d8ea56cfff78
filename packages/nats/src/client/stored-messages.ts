import type { Client } from './client.js'
import { Code, tolerating } from '../errors.js'
import { readHead, statusOf, textFrame, type Frame } from './message.js'
import { findStream } from '../topology/streams.js'

/** What one page of entries may take in memory. */
const BYTES_AT_ONCE = 16 * 1024 * 1024

/** For the subject and the JSON around an entry. */
const ENVELOPE_BYTES = 4096
const BASE64_FACTOR = 4 / 3

/** All reads of entries share one turn in the budget's queue. */
const READS = {}

/** What the server adds to a message that is read directly. */
const DIRECT_HEADERS = /^Nats-(Stream|Subject|Sequence|Time-Stamp):.*\r\n/gm

/** A stream's message. */
export interface StoredMessage {
  readonly subject: string
  readonly seq: number
  readonly time: string
  readonly frame: Frame
}

/** As the API returns it. `hdrs` and `data` are in base64. */
interface EncodedEntry extends Omit<StoredMessage, 'frame'> {
  readonly hdrs?: string
  readonly data?: string
}

/** The message with this sequence or, with `next_by_subj`, the first on that subject from there on. */
export interface MessageQuery {
  readonly seq: number
  readonly next_by_subj?: string
}

export async function findMessage(
  client: Client,
  stream: string,
  request: MessageQuery,
): Promise<StoredMessage | undefined> {
  // In base64 a large message passes max_payload, for which a leaf node drops its connection to the hub.
  const read = client.server.isRemote && (await allowsDirect(client, stream)) ? readDirectly : readEncoded
  const grant = await client.budget.queue(READS, Math.ceil(client.maxPayload * BASE64_FACTOR) + ENVELOPE_BYTES)
  return read(client, stream, request).finally(() => grant.release())
}

const directStreams = new WeakMap<Client, Set<string>>()

async function allowsDirect(client: Client, stream: string): Promise<boolean> {
  const known = directStreams.get(client) ?? new Set()
  directStreams.set(client, known)
  if (!known.has(stream) && (await findStream(client, stream))?.config.allow_direct === true) known.add(stream)
  return known.has(stream)
}

async function readEncoded(client: Client, stream: string, request: MessageQuery): Promise<StoredMessage | undefined> {
  const response = client.api<{ message: EncodedEntry }>(`STREAM.MSG.GET.${stream}`, request)
  const found = (await tolerating(response, Code.messageNotFound))?.message
  if (found === undefined) return undefined
  const { subject, seq, time, hdrs = '', data = '' } = found
  return {
    subject,
    seq,
    time,
    frame: { head: Buffer.from(hdrs, 'base64').toString(), body: Buffer.from(data, 'base64') },
  }
}

/** Any replica may answer, so this is only for where the leader's answer cannot be had. */
async function readDirectly(client: Client, stream: string, request: MessageQuery): Promise<StoredMessage | undefined> {
  const reply = await new Promise<Frame>((resolve, reject) => {
    client.ask(`${client.apiPrefix}.DIRECT.GET.${stream}`, textFrame(JSON.stringify(request)), {
      resolve: (body, head = '') => resolve({ head, body }),
      reject,
    })
  })
  const status = statusOf(reply)
  if (status.startsWith('404')) return undefined
  if (status !== '') throw new Error(`a read from ${stream} was answered with "${status}"`)
  const { 'Nats-Subject': subject = '', 'Nats-Sequence': seq, 'Nats-Time-Stamp': time = '' } = readHead(reply.head)
  return { subject, seq: Number(seq), time, frame: { head: reply.head.replace(DIRECT_HEADERS, ''), body: reply.body } }
}

/** How many entries may be asked for together, however large they are. */
export function messagesPerPage({ maxPayload }: Client): number {
  return Math.ceil(BYTES_AT_ONCE / maxPayload)
}
