import type { Client } from './client.js'
import { Code, tolerating } from './errors.js'

/** The server cuts off a client that it owes more than 64 MiB. */
const BYTES_AT_ONCE = 16 * 1024 * 1024

/** A stream's message as the API returns it. `hdrs` and `data` are in base64. */
export interface Entry {
  readonly subject: string
  readonly seq: number
  readonly time: string
  readonly hdrs?: string
  readonly data?: string
}

/** The message with this sequence or, with `next_by_subj`, the first on that subject from there on. */
export interface EntryRequest {
  readonly seq: number
  readonly next_by_subj?: string
}

export async function findEntry(client: Client, stream: string, request: EntryRequest): Promise<Entry | undefined> {
  const response = client.api<{ message: Entry }>(`STREAM.MSG.GET.${stream}`, request)
  return (await tolerating(response, Code.messageNotFound))?.message
}

/** How many entries may be asked for together, however large they are. */
export function entriesAtOnce({ maxPayload }: Client): number {
  return Math.ceil(BYTES_AT_ONCE / maxPayload)
}
