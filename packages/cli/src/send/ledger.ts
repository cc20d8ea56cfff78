import type { Receipt } from '@waybill/core'

export type Fate = 'sent' | 'unknown' | 'unsent'

/** The first and the last line of a run of messages. Blank lines may lie between. */
export type Range = [first: number, last: number]

export interface Failure {
  readonly line: number
  /** The id to send it again with. */
  readonly id: string | undefined
  readonly outcome: 'rejected' | 'unknown'
  readonly code: string
  readonly message: string
}

/** What became of each line, in room that does not grow with a file that goes well. Lines are entered in order. */
export class Ledger {
  readonly lines: Readonly<Record<Fate, Range[]>> = { sent: [], unknown: [], unsent: [] }
  readonly failures: Failure[] = []
  sent = 0
  duplicates = 0
  lastId: string | undefined
  private previous: Fate | undefined

  accepted(line: number, { id, duplicate }: Receipt): void {
    this.sent++
    if (duplicate) this.duplicates++
    this.lastId = id
    this.enter('sent', line)
  }

  failed(failure: Failure): void {
    this.failures.push(failure)
    this.enter(failure.outcome === 'unknown' ? 'unknown' : 'unsent', failure.line)
  }

  skipped(line: number): void {
    this.enter('unsent', line)
  }

  private enter(fate: Fate, line: number): void {
    const run = fate === this.previous ? this.lines[fate].at(-1) : undefined
    if (run === undefined) this.lines[fate].push([line, line])
    else run[1] = line
    this.previous = fate
  }
}
