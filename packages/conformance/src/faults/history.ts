import { closeSync, openSync, readSync, writeSync } from 'node:fs'

/** Something that happened to one message. */
export interface MessageEntry {
  readonly type:
    | 'sent'
    | 'accepted'
    | 'rejected'
    | 'unknown'
    | 'received'
    | 'started'
    | 'effect'
    | 'ended'
    | 'lease-lost'
    | 'acknowledged'
    | 'dead-lettered'
  readonly id: string
  /** Only on an ordered contract. */
  readonly key?: string | undefined
}

/** Something that the case did. */
export interface MarkEntry {
  /** `gave-up`: the workers at hand made no more progress, and a fresh one takes their place. */
  readonly type: 'fault' | 'healed' | 'gave-up'
  readonly what: string
  /** Whose leases cannot be relied on from the fault until it is healed: one actor's, or with `*` everyone's. */
  readonly victim?: string | undefined
  /** The message at which the fault struck. */
  readonly target?: string | undefined
}

export type Entry = (MessageEntry | MarkEntry) & { readonly at: number; readonly actor: string }

export type Recorder = (entry: MessageEntry | MarkEntry) => void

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
    private readonly actor: string,
  ) {
    this.descriptor = openSync(path, 'a+')
  }

  readonly record: Recorder = (entry) => {
    writeSync(this.descriptor, `${JSON.stringify({ at: Date.now(), actor: this.actor, ...entry })}\n`)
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
