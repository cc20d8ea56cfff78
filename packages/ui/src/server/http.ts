import type { IncomingMessage, ServerResponse } from 'node:http'
import { json } from 'node:stream/consumers'

/** The largest payload, indented and quoted, fits several times. */
const MAX_REQUEST_BYTES = 8 * 1024 * 1024

const POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
  ...['base-uri', 'form-action', 'frame-ancestors', 'trusted-types'].map((directive) => `${directive} 'none'`),
  "require-trusted-types-for 'script'",
]

const HEADERS = {
  'content-security-policy': POLICY.join('; '),
  'x-content-type-options': 'nosniff',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'cache-control': 'no-store',
}

/** A request that is refused, with the sentence that the operator sees. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message)
  }
}

export interface Content {
  readonly type: string
  readonly text: string
}

export function respond(response: ServerResponse, status: number, { type, text }: Content): void {
  response.writeHead(status, { ...HEADERS, 'content-type': `${type}; charset=utf-8` }).end(text)
}

export async function bodyOf(request: IncomingMessage): Promise<unknown> {
  const length = request.headers['content-length']
  if (length === undefined) throw new HttpError(411, 'The request needs a Content-Length.')
  if (Number(length) > MAX_REQUEST_BYTES) throw new HttpError(413, 'The request is larger than 8 MiB.')
  return json(request).catch(() => {
    throw new HttpError(400, 'The request is not JSON.')
  })
}
