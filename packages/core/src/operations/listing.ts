import { ignore } from '../support/async.js'

/** The most that `bufferRest` holds in memory. */
export const MAX_READ_AHEAD_BYTES = 64 * 1024 * 1024

/**
 * A scan of dead letters that its reader may leave open for any time. Some brokers can be scanned only by holding their
 * messages. A redrive or purge from inside the reader's loop would then wait for ever, unless the listing is first
 * buffered to its end.
 */
export class Listing<Item> {
  private readonly ahead: (readonly Item[])[] = []
  private aheadBytes = 0
  /**
   * The last read. It stays rejected once the scan has failed, so that no reader takes the failure for the scan's end.
   */
  private reading: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly pages: AsyncIterator<readonly Item[]>,
    private readonly sizeOf: (item: Item) => number,
  ) {}

  /** `undefined` at the end. */
  async nextPage(): Promise<readonly Item[] | undefined> {
    if (this.ahead.length === 0) await this.readPage()
    const page = this.ahead.shift()
    this.aheadBytes -= this.bytesOf(page ?? [])
    return page
  }

  /** Reads the rest into memory, which ends the scan. False if that is too much. */
  async bufferRest(): Promise<boolean> {
    while (this.aheadBytes <= MAX_READ_AHEAD_BYTES) {
      // A scan that has failed holds no messages either.
      if (!(await this.readPage().catch(() => false))) return true
    }
    return false
  }

  async close(): Promise<void> {
    await this.reading.catch(ignore)
    await this.pages.return?.()
  }

  /** False at the end. */
  private readPage(): Promise<boolean> {
    const read = this.reading.then(async () => {
      const next = await this.pages.next()
      if (next.done === true) return false
      this.ahead.push(next.value)
      this.aheadBytes += this.bytesOf(next.value)
      return true
    })
    this.reading = read
    return read
  }

  private bytesOf(page: readonly Item[]): number {
    return page.reduce((sum, item) => sum + this.sizeOf(item), 0)
  }
}
