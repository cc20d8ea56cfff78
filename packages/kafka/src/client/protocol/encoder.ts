export const MAX_VARINT_BYTES = 5

/** Writes Kafka's primitive types into a buffer that is known to be large enough. */
export class Encoder {
  at = 0
  private readonly buffer: Buffer

  constructor(capacity: number) {
    this.buffer = Buffer.allocUnsafe(capacity)
  }

  get written(): Buffer {
    return this.buffer.subarray(0, this.at)
  }

  int8(value: number): this {
    this.at = this.buffer.writeInt8(value, this.at)
    return this
  }

  int16(value: number): this {
    this.at = this.buffer.writeInt16BE(value, this.at)
    return this
  }

  int32(value: number): this {
    this.at = this.buffer.writeInt32BE(value, this.at)
    return this
  }

  int64(value: number): this {
    return this.int32(Math.floor(value / 2 ** 32)).int32(value | 0)
  }

  /** A topic's name, which is ASCII. */
  name(value: string): this {
    this.int16(value.length)
    this.at += this.buffer.write(value, this.at, 'latin1')
    return this
  }

  raw(value: Uint8Array): this {
    this.buffer.set(value, this.at)
    this.at += value.length
    return this
  }

  varint(value: number): void {
    this.unsignedVarint((value << 1) ^ (value >> 31))
  }

  unsignedVarint(value: number): void {
    let rest = value
    for (; rest >= 0x80; rest >>>= 7) this.buffer[this.at++] = (rest & 0x7f) | 0x80
    this.buffer[this.at++] = rest
  }

  bytes(value: Uint8Array | null): void {
    this.varint(value?.length ?? -1)
    if (value !== null) this.raw(value)
  }

  /** Most headers are short and ASCII, and for those a loop is quicker than a call into Node's UTF-8 encoder. */
  text(value: string): void {
    const { buffer, at: start } = this
    this.varint(value.length)
    let { at } = this
    let bits = 0
    for (let index = 0; index < value.length; index++) bits |= buffer[at++] = value.charCodeAt(index)
    this.at = bits < 0x80 ? at : start
    if (bits >= 0x80) this.bytes(Buffer.from(value))
  }

  /** Reserves room for a varint length that is known only after what follows it. Pass the result to `closeLength`. */
  openLength(): number {
    // Two bytes hold any length from 64 to 8,191, so what follows seldom has to be moved.
    return (this.at += 2)
  }

  closeLength(from: number): void {
    const length = this.at - from
    const size = Math.ceil((33 - Math.clz32(length)) / 7)
    if (size !== 2) this.buffer.copyWithin(from - 2 + size, from, this.at)
    this.at = from - 2
    this.varint(length)
    this.at += length
  }
}
