import { closeSync, openSync, readSync, writeSync } from 'node:fs'

/** Taken before a process skews its clock, so that all entries are on one. */
const trueNow = Date.now

/** Something that happened to one message. */
export interface MessageEntry {
  readonly type: SendStep | DeliveryStep
  /**
   * The message's name, unique in the history. Take it from the payload and not from `ctx.id`: a message that is
   * dropped because it got another's id then shows as lost.
   */
  readonly id: string
  /** Only on an ordered contract. */
  readonly key?: string | undefined
  /** Keys and groups belong to a contract. A history with one contract can leave it out. */
  readonly contract?: string | undefined
  /** On a `DeliveryStep`. A history with one group for each contract can leave it out. */
  readonly group?: string | undefined
  /** On `sent`: of the payload that handlers must get. On a `DeliveryStep`: of the payload that was got. */
  readonly digest?: string | undefined
  /** On a `DeliveryStep`: the value of a default that the schema generates. It is not part of the digest. */
  readonly generated?: string | undefined
  /** On `sent` and its outcome: tells apart the calls for one message that one bus has open at once. */
  readonly call?: number | undefined
  /** On `sent`: the outbox through which it goes. Each outbox has an order of its own. */
  readonly outbox?: string | undefined
  /**
   * A `sent` with a transaction has that transaction's outcome, unless a `rejected` with that transaction follows.
   * An `effect` with one counts only if the transaction commits.
   */
  readonly transaction?: string | undefined
}

type SendStep =
  /** A call of `send` or `publish` begins. A resend and a handler's rerun record it again, with the same id. */
  | 'sent'
  /** The outcome of this bus's oldest open call for the message that has this `call`. */
  | 'accepted'
  | 'rejected'
  | 'unknown'
  /** It is about to be handed to the broker. Twice means that the broker may hold two copies. */
  | 'transmitted'
  /** Its dead letter is about to be redriven with a corrected payload, which has this `digest`. */
  | 'repaired'
  /** A field that the schema drops was found in a stored body. */
  | 'leaked'

type DeliveryStep =
  | 'received'
  | 'started'
  | 'effect'
  | 'ended'
  /** Also for a handler that the bus has stopped waiting for. */
  | 'lease-lost'
  | 'acknowledged'
  /** The bus says that it made a dead letter. Only `dead-letter-read` proves it. */
  | 'dead-lettered'
  /** It was read from the group's dead-letter queue. */
  | 'dead-letter-read'

/**
 * A group must get every accepted message of the contract that is first sent after this entry. A history with no such
 * entry has one `at-least-once` group for each contract.
 */
export interface GroupEntry {
  readonly type: 'subscribed'
  readonly contract?: string | undefined
  readonly group?: string | undefined
  readonly delivery: 'at-most-once' | 'at-least-once' | 'effectively-once'
  /** For how long the broker drops a repeated id on this contract, so that a repeated send excuses nothing. Default: 0. */
  readonly dedupWindowMs?: number | undefined
  /** Set if the broker orders concurrent sends for each group apart, so that groups may disagree on them. Default: no. */
  readonly ownOrder?: boolean | undefined
}

/** Recorded at any time after the transaction has ended. With no such entry, its outcome is unknown. */
export interface TransactionEntry {
  readonly type: 'committed' | 'rolled-back'
  readonly transaction: string
}

/** Something that the case did. */
export interface MarkEntry {
  /** `gave-up`: the running workers made no more progress, and a fresh one takes their place. */
  readonly type: 'fault' | 'healed' | 'gave-up'
  readonly what: string
  /** The bus whose leases cannot be relied on until the fault is healed, or `*` for all buses. */
  readonly victim?: string | undefined
  /** The message that triggered the fault. */
  readonly target?: string | undefined
}

/**
 * `busName` names one bus, from its start to its end. Entries are ordered by their place in the history, not by `at`.
 */
export type Entry = Parameters<Recorder>[0] & { readonly at: number; readonly busName: string }

export type Recorder = (entry: MessageEntry | GroupEntry | TransactionEntry | MarkEntry) => void

/**
 * All processes of a run append to one file, which gives their entries one order. The write is synchronous, so an
 * entry survives a SIGKILL in the next line.
 */
export class HistoryFile {
  private readonly descriptor: number
  private readonly entries: Entry[] = []
  private readonly chunk = Buffer.alloc(1024 * 1024)
  private position = 0

  constructor(
    readonly path: string,
    private readonly busName: string,
  ) {
    this.descriptor = openSync(path, 'a+')
  }

  readonly record: Recorder = (entry) => this.recorderOf(this.busName)(entry)

  /** For a process with several buses. */
  recorderOf(busName: string): Recorder {
    return (entry) => void writeSync(this.descriptor, `${JSON.stringify({ at: trueNow(), busName, ...entry })}\n`)
  }

  /** All that has been written so far. */
  read(): readonly Entry[] {
    for (;;) {
      const length = readSync(this.descriptor, this.chunk, 0, this.chunk.length, this.position)
      const end = this.chunk.subarray(0, length).lastIndexOf('\n')
      if (end < 0) return this.entries
      this.position += end + 1
      for (const line of this.chunk.toString('utf8', 0, end).split('\n')) this.entries.push(JSON.parse(line) as Entry)
    }
  }

  close(): void {
    closeSync(this.descriptor)
  }
}
