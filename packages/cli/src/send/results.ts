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
  /** Those among the sent lines that the broker said it had dropped. */
  readonly duplicateLines: Range[] = []
  sent = 0
  duplicates = 0
  lastId: string | undefined
  private previousLine: number | undefined

  accepted(line: number, { id, duplicate }: Receipt): void {
    this.sent++
    if (duplicate) {
      this.duplicates++
      this.extend(this.duplicateLines, line)
    }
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
    this.extend(this.lines[status], line)
    this.previousLine = line
  }

  private extend(runs: Range[], line: number): void {
    const run = runs.at(-1)
    if (run !== undefined && run[1] === this.previousLine) run[1] = line
    else runs.push([line, line])
  }
}
