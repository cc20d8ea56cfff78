/** One `basic.ack`. With `multiple` it covers every unsettled tag up to its own. */
interface AckFrame {
  readonly tag: number
  readonly multiple: boolean
}

/** The delivery tags of one AMQP channel that the broker still waits for. */
export class Unsettled {
  /** In ascending order, as the broker deals them. */
  private readonly open = new Set<number>()
  private finished: number[] = []

  /** Whether enough is finished that the broker, which sends no more until it hears so, should hear now. */
  get ripe(): boolean {
    return this.finished.length * 8 >= this.open.size
  }

  add(tag: number): void {
    this.open.add(tag)
  }

  /** The tag is to be acknowledged. */
  finish(tag: number): void {
    if (this.open.delete(tag)) this.finished.push(tag)
  }

  /** The tag has been settled in another way. */
  remove(tag: number): void {
    this.open.delete(tag)
  }

  /** The fewest frames that acknowledge exactly the tags finished since the last call. */
  takeFrames(): AckFrame[] {
    const [firstOpen = Infinity] = this.open
    const finished = this.finished
    this.finished = []
    const prefixEnd = finished.reduce((end, tag) => (tag < firstOpen ? Math.max(end, tag) : end), 0)
    const singles = finished.filter((tag) => tag > firstOpen).map((tag) => ({ tag, multiple: false }))
    return prefixEnd === 0 ? singles : [{ tag: prefixEnd, multiple: true }, ...singles]
  }
}
