import { setImmediate } from 'node:timers'
import type { Frame } from './message.js'

const SLAB_BYTES = 128 * 1024
/** Sent without waiting for the end of the turn, so that the server works while more is written. */
const EAGER_BYTES = 32 * 1024
/** In UTF-8, for one UTF-16 unit. */
const MOST_BYTES_PER_UNIT = 3

/** Gathers all that one turn of the event loop has to say to the server, since a write costs more than a message. */
export class Writer {
  private slab = Buffer.alloc(0)
  private start = 0
  private end = 0
  /** Comes after the bytes. Each conversion is a call into Node, so text is converted as late as possible. */
  private text = ''
  private scheduled = false

  /** `send` may keep the bytes. */
  constructor(private readonly send: (bytes: Uint8Array) => void) {}

  /** `line` is whole lines of the protocol. */
  write(line: string): void {
    this.text += line
    if (this.text.length + this.end - this.start >= EAGER_BYTES) this.flush()
    else if (!this.scheduled) {
      this.scheduled = true
      setImmediate(() => {
        this.scheduled = false
        this.flush()
      })
    }
  }

  /** `reply` may be empty. */
  publish(subject: string, reply: string, { head, body }: Frame): void {
    const address = reply === '' ? subject : `${subject} ${reply}`
    this.text +=
      head === ''
        ? `PUB ${address} ${body.length}\r\n`
        : `HPUB ${address} ${head.length} ${head.length + body.length}\r\n${head}`
    if (body.length > 0) {
      this.convertText(body.length)
      this.slab.set(body, this.end)
      this.end += body.length
    }
    this.write('\r\n')
  }

  flush(): void {
    this.convertText(0)
    if (this.end > this.start) this.send(this.slab.subarray(this.start, this.end))
    this.start = this.end
  }

  private convertText(bytesToFollow: number): void {
    const needed = MOST_BYTES_PER_UNIT * this.text.length + bytesToFollow
    if (this.end + needed > this.slab.length) {
      // Moved and not sent, since a ping of the client's own could otherwise land in the middle of a message.
      const unsent = this.slab.subarray(this.start, this.end)
      this.slab = Buffer.allocUnsafe(Math.max(SLAB_BYTES, unsent.length + needed))
      this.start = 0
      this.end = unsent.copy(this.slab)
    }
    this.end += this.slab.write(this.text, this.end)
    this.text = ''
  }
}
