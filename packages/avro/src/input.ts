import { expansionLimit, MAX_DEPTH, ValueError, type Path } from '@waybill/core/internal'
import { isUtf8 } from 'node:buffer'

/** A position in a body of Avro's binary encoding. No read goes past the end, or trusts a length or count. */
export class Input {
  /** Where in the payload the present value goes. */
  readonly #path: Path[number][] = []
  readonly #body: Buffer
  #position = 0
  /** Call this with the number of values that are about to be made from no bytes. */
  readonly expand: (values: number) => void

  constructor(body: Uint8Array, maxBytes: number) {
    this.#body = Buffer.from(body.buffer, body.byteOffset, body.length)
    this.expand = expansionLimit(body, maxBytes)
  }

  get remaining(): number {
    return this.#body.length - this.#position
  }

  fail(problem: string): never {
    throw new ValueError([...this.#path], problem)
  }

  /** Reads a value that is one level deeper in the payload. */
  child<T>(step: Path[number], read: (input: Input) => T): T {
    if (this.#path.length === MAX_DEPTH) throw new Error(`the payload nests deeper than ${MAX_DEPTH} levels`)
    this.#path.push(step)
    const value = read(this)
    this.#path.pop()
    return value
  }

  boolean(): boolean {
    const byte = this.#byte()
    return byte > 1 ? this.fail('it is neither true nor false') : byte === 1
  }

  int(): number {
    const value = this.count()
    return value === (value | 0) ? value : this.fail('the int does not fit in 32 bits')
  }

  long(): bigint {
    let zigzag = 0n
    for (let shift = 0n; ; shift += 7n) {
      const byte = this.#byte()
      if (shift === 63n && byte > 1) this.fail('the long does not fit in 64 bits')
      zigzag |= BigInt(byte & 0x7f) << shift
      if (byte < 0x80) return (zigzag >> 1n) ^ -(zigzag & 1n)
    }
  }

  /** A long that is a length, count or index. Most take one byte, and need no bigint. */
  count(): number {
    const byte = this.#body[this.#position] ?? 0x80
    if (byte >= 0x80) return Number(this.long())
    this.#position++
    return (byte >> 1) ^ -(byte & 1)
  }

  float(): number {
    return this.take(4).readFloatLE()
  }

  double(): number {
    return this.take(8).readDoubleLE()
  }

  string(): string {
    const bytes = this.take(this.count())
    return isUtf8(bytes) ? bytes.toString() : this.fail('the string is not UTF-8')
  }

  /** The next bytes, without a copy. */
  take(length: number): Buffer {
    if (length < 0) this.fail('a length is negative')
    if (length > this.remaining) this.fail('the body is cut short')
    return this.#body.subarray(this.#position, (this.#position += length))
  }

  /** Calls `item` for each item of an array or map. They come in blocks, and a negative count is followed by a size. */
  items(item: () => void): void {
    for (let count = this.count(); count !== 0; count = this.count()) {
      const end = count < 0 ? this.count() + this.#position : undefined
      for (let done = 0; done < Math.abs(count); done++) item()
      if (end !== undefined && end !== this.#position) this.fail('a block does not have the size that it states')
    }
  }

  #byte(): number {
    return this.#body[this.#position++] ?? this.fail('the body is cut short')
  }
}
