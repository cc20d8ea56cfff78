// The client's header class takes quadratic time, and throws on a name that any other producer may send. So header
// blocks are written and read here.

/** A NATS message without its address. */
export interface Frame {
  /** The header block, which is empty if there is none. In a frame that is sent, it is ASCII. */
  readonly head: string
  readonly body: Uint8Array
}

export const NO_BYTES = new Uint8Array(0)
export const EMPTY: Frame = { head: '', body: NO_BYTES }

export function textFrame(text: string): Frame {
  return { head: '', body: Buffer.from(text) }
}

/** The status line of a message from the server itself, such as `408 Request Timeout`. Empty if there is none. */
export function statusOf({ head }: Frame): string {
  return head === '' ? '' : (/^NATS\/1\.0 +([^\r]*)/.exec(head)?.[1] ?? '')
}

/** Values must be percent-encoded already. With a `dedupId`, a stream drops the message if it has just seen that. */
export function writeHead(headers: Readonly<Record<string, string>>, dedupId?: string): string {
  let text = dedupId === undefined ? 'NATS/1.0\r\n' : `NATS/1.0\r\nNats-Msg-Id: ${escapeHeader(dedupId)}\r\n`
  for (const name in headers) text += `${name}: ${escapeHeader(headers[name] ?? '')}\r\n`
  return `${text}\r\n`
}

/** Early 2.9 servers look for their own headers anywhere in the block, and would obey one that a value only quotes. */
function escapeHeader(value: string): string {
  return value.includes('Nats-') ? value.replaceAll('Nats-', 'Nats%2D') : value
}

const HEADER_NAME = /^[!-9;-~]+$/

/** The name on each of the first lines of the last block. To check a new string and make it a key is the costly part. */
const lastNames = new Array<string>(16).fill('')

/** Never throws. A line without a valid name is left out, and of a repeated name the last value counts. */
export function readHead(head: string): Record<string, string> {
  const headers: Record<string, string> = {}
  let end = head.indexOf('\r\n')
  for (let line = 0; end >= 0; line++) {
    const start = end + 2
    end = head.indexOf('\r\n', start)
    const name = nameAt(head, start, end < 0 ? head.length : end, line)
    if (name !== '') headers[name] = head.slice(start + name.length + 1, end < 0 ? undefined : end).trim()
  }
  return headers
}

function nameAt(head: string, start: number, end: number, line: number): string {
  const last = lastNames[line] ?? ''
  if (head[start + last.length] === ':' && head.slice(start, start + last.length) === last) return last
  const text = head.slice(start, end)
  const name = text.slice(0, Math.max(0, text.indexOf(':')))
  if (!HEADER_NAME.test(name)) return ''
  if (line < lastNames.length) lastNames[line] = name
  return name
}
