/** The greatest value of the last one to two periods. Reading changes nothing, so any number of readers agree. */
export class RecentMaximum {
  private period = -Infinity
  private current: number | undefined
  private previous: number | undefined

  constructor(private readonly periodMs: number) {}

  add(value: number, now: number): void {
    this.advance(now)
    this.current = Math.max(value, this.current ?? value)
  }

  read(now: number): number | undefined {
    this.advance(now)
    const { current, previous } = this
    return current === undefined ? previous : Math.max(current, previous ?? current)
  }

  private advance(now: number): void {
    const period = Math.floor(now / this.periodMs)
    if (period === this.period) return
    this.previous = period === this.period + 1 ? this.current : undefined
    this.current = undefined
    this.period = period
  }
}
