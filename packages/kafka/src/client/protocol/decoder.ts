/** Reads Kafka's primitive types. */
export class Decoder {
  at = 0
  /** Set by `text` when the bytes may not have been UTF-8. */
  isLossy = false

  constructor(private readonly buffer: Buffer) {}

  /** Returns the position at which the skipped bytes begin. */
  skip(length: number): number {
    this.at += length
    if (this.at > this.buffer.length) throw new Error('the data are cut short')
    return this.at - length
  }

  int16(): number {
    return this.buffer.readInt16BE(this.skip(2))
  }

  int32(): number {
    return this.buffer.readInt32BE(this.skip(4))
  }

  int64(): number {
    return this.int32() * 2 ** 32 + (this.int32() >>> 0)
  }

  bigint(): bigint {
    return this.buffer.readBigInt64BE(this.skip(8))
  }

  /** A topic's name, which is ASCII. */
  name(): string {
    const length = this.int16()
    return this.buffer.toString('latin1', this.skip(length), this.at)
  }

  /** A null array counts as empty. */
  array<T>(read: () => T): T[] {
    const items: T[] = []
    for (let left = this.int32(); left > 0; left--) items.push(read())
    return items
  }

  /** A view, not a copy. */
  raw(length: number): Buffer {
    return this.buffer.subarray(this.skip(length), this.at)
  }

  /** Zigzag encoded. */
  varint(): number {
    const value = this.unsignedVarint()
    return value & 1 ? -(value + 1) / 2 : value / 2
  }

  /** It uses arithmetic, because the value may be wider than the 32 bits that shifts work on. */
  unsignedVarint(): number {
    const first = this.buffer[this.skip(1)] as number
    let value = first & 0x7f
    for (let byte = first, scale = 128; byte >= 0x80; scale *= 128) {
      byte = this.buffer[this.skip(1)] as number
      value += (byte & 0x7f) * scale
    }
    return value
  }

  bytes(): Buffer | null {
    const length = this.varint()
    return length < 0 ? null : this.raw(length)
  }

  /**
   * Returns `likely` itself if the bytes spell it. That is much cheaper than making a new string and using it as a
   * property name.
   */
  text(likely = ''): string {
    const { buffer } = this
    const length = Math.max(0, this.varint())
    const from = this.skip(length)
    let same = 0
    if (likely.length === length) {
      while (same < length && (buffer[from + same] as number) < 0x80) {
        if (buffer[from + same] !== likely.charCodeAt(same)) break
        same++
      }
      if (same === length) return likely
    }
    const text = buffer.toString('utf8', from, this.at)
    this.isLossy ||= text.includes('\ufffd')
    return text
  }
}
