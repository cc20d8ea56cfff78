import type { IncomingMessage } from 'node:http'
import { json } from 'node:stream/consumers'

const MAX_BODY_BYTES = 1024

export interface Reply {
  readonly status: number
  readonly body: object
}

/** Answers a request, or returns `undefined` if it has nothing at that path. */
export type Routes = (request: IncomingMessage) => Promise<Reply | undefined>

/** The client's mistake, whose message it may see. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message)
  }
}

/** Node reads no more of a body than its Content-Length, so that header bounds it. */
export async function readJson(request: IncomingMessage): Promise<unknown> {
  const { 'content-type': type, 'content-length': length } = request.headers
  if (!type?.startsWith('application/json')) throw new HttpError(415, 'Content-Type must be application/json')
  if (length === undefined) throw new HttpError(411, 'Content-Length is required')
  if (Number(length) > MAX_BODY_BYTES) throw new HttpError(413, `The body may have ${MAX_BODY_BYTES} bytes at most`)
  return json(request).catch(() => Promise.reject(new HttpError(400, 'The body is not JSON')))
}

export function replyTo(error: unknown): Reply {
  if (error instanceof HttpError) return { status: error.status, body: { error: error.message } }
  console.error(error)
  return { status: 500, body: { error: 'Something went wrong. It is safe to send the same request again' } }
}
