import type { Frame } from './message.js'

const LINE_FEED = 10
const LINE_END_BYTES = 2

/** A message from the server. */
export interface Incoming extends Frame {
  readonly subject: string
  /** Empty if it has none. */
  readonly reply: string
  /** The bytes of its head and body. */
  readonly size: number
}

interface ReaderListener {
  message(subscription: number, message: Incoming): void
  /** Any other line of the protocol, with its end. */
  control(line: Uint8Array): void
}

/** `MSG subject subscription [reply] size`. `HMSG` has the size of the head before the whole size. */
const PLAIN_LINE = /^MSG +([^ ]+) +(\d+) +(?:([^ ]+) +)?()(\d+)\r$/
const HEADED_LINE = /^HMSG +([^ ]+) +(\d+) +(?:([^ ]+) +)?(\d+) +(\d+)\r$/

/** Splits what the server sends into messages and other lines. */
export class Reader {
  private unread: Buffer[] = []
  private unreadBytes = 0
  /** No message is complete until this much is unread. */
  private neededBytes = 0

  constructor(private readonly listener: ReaderListener) {}

  read(chunk: Buffer): void {
    this.unread.push(chunk)
    this.unreadBytes += chunk.length
    if (this.unreadBytes < this.neededBytes) return
    const bytes = this.unread.length === 1 ? chunk : Buffer.concat(this.unread)
    this.neededBytes = 0
    const end = this.readAll(bytes)
    this.unreadBytes = bytes.length - end
    this.unread = end === bytes.length ? [] : [bytes.subarray(end)]
  }

  /** Returns where the first incomplete part starts. */
  private readAll(bytes: Buffer): number {
    for (let at = 0; ;) {
      const start = bytes.indexOf(LINE_FEED, at) + 1
      if (start === 0) return at
      const line = bytes.toString('utf8', at, start - 1)
      const fields = (line.startsWith('H') ? HEADED_LINE : PLAIN_LINE).exec(line)
      if (fields === null) {
        this.listener.control(bytes.subarray(at, start))
        at = start
        continue
      }
      const size = Number(fields[5])
      const next = start + size + LINE_END_BYTES
      if (next > bytes.length) {
        this.neededBytes = next - at
        return at
      }
      const bodyAt = start + Number(fields[4])
      this.listener.message(Number(fields[2]), {
        subject: fields[1] ?? '',
        reply: fields[3] ?? '',
        head: bytes.toString('utf8', start, bodyAt),
        body: bodyIn(bytes, bodyAt, start + size),
        size,
      })
      at = next
    }
  }
}

/** A view keeps all that came in the same read alive, so only a body that is most of it stays one. */
function bodyIn({ buffer, byteOffset }: Buffer, start: number, end: number): Uint8Array {
  const view = new Uint8Array(buffer, byteOffset + start, end - start)
  return view.length > 0.9 * buffer.byteLength ? view : view.slice()
}
