import type { Receipt } from '@waybill/core'

export type LineStatus = 'sent' | 'unknown' | 'unsent'

/** The first and the last line of a run of messages. Blank lines may lie between. */
export type Range = [first: number, last: number]

export interface LineFailure {
  readonly line: number
  /** The id to send it again with. */
  readonly id: string | undefined
  readonly outcome: 'rejected' | 'unknown'
  readonly code: string
  readonly message: string
}

/** The outcome of each line. Consecutive successes share one range, so memory does not grow. Record lines in order. */
export class SendResults {
  readonly lines: Readonly<Record<LineStatus, Range[]>> = { sent: [], unknown: [], unsent: [] }
  readonly failures: LineFailure[] = []
  sent = 0
  duplicates = 0
  lastId: string | undefined
  private previous: LineStatus | undefined

  accepted(line: number, { id, duplicate }: Receipt): void {
    this.sent++
    if (duplicate) this.duplicates++
    this.lastId = id
    this.record('sent', line)
  }

  failed(failure: LineFailure): void {
    this.failures.push(failure)
    this.record(failure.outcome === 'unknown' ? 'unknown' : 'unsent', failure.line)
  }

  skipped(line: number): void {
    this.record('unsent', line)
  }

  private record(status: LineStatus, line: number): void {
    const run = status === this.previous ? this.lines[status].at(-1) : undefined
    if (run === undefined) this.lines[status].push([line, line])
    else run[1] = line
    this.previous = status
  }
}
