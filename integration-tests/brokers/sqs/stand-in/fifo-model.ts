import { randomUUID } from 'node:crypto'

/** One entry of any SQS batch request. */
export interface WireEntry {
  readonly Id: string
  readonly MessageBody?: string
  readonly MessageAttributes?: object
  readonly MessageGroupId?: string
  readonly MessageDeduplicationId?: string
  readonly ReceiptHandle?: string
  readonly VisibilityTimeout?: number
  readonly DelaySeconds?: number
}

interface Stored {
  readonly id: string
  readonly entry: WireEntry
  readonly sentAt: number
  readonly sequence: number
  handle?: string
  hiddenUntil: number
}

/** A FIFO queue as AWS documents it and the emulator does not have it: one receive takes many messages of a group. */
export class FifoModel {
  private messages: Stored[] = []
  private readonly deduplicated = new Set<string>()

  get size(): number {
    return this.messages.length
  }

  get hidden(): number {
    return this.messages.filter(isHidden).length
  }

  send(entry: WireEntry): boolean {
    const identity = JSON.stringify([entry.MessageGroupId, entry.MessageDeduplicationId])
    if (!this.deduplicated.has(identity)) {
      this.messages.push({
        id: randomUUID(),
        entry,
        sentAt: Date.now(),
        sequence: this.deduplicated.size,
        hiddenUntil: 0,
      })
    }
    this.deduplicated.add(identity)
    return true
  }

  /** Only for a queue whose messages each have a group of their own, which SQS may show in any order. */
  reverse(): void {
    this.messages.reverse()
  }

  receive(count: number, hideSeconds: number): object[] {
    // A hidden message blocks only those behind it in its group.
    const blocked = new Set<string | undefined>()
    const free = this.messages.filter((message) => {
      if (isHidden(message)) blocked.add(message.entry.MessageGroupId)
      return !blocked.has(message.entry.MessageGroupId)
    })
    const taken = free.slice(0, count)
    return taken.map((message) => {
      message.handle = randomUUID()
      message.hiddenUntil = Date.now() + hideSeconds * 1000
      const { MessageBody: Body, MessageAttributes, MessageGroupId, MessageDeduplicationId } = message.entry
      const Attributes = {
        MessageGroupId,
        MessageDeduplicationId,
        SentTimestamp: String(message.sentAt),
        SequenceNumber: String(message.sequence),
      }
      return { MessageId: message.id, ReceiptHandle: message.handle, Body, MessageAttributes, Attributes }
    })
  }

  hide({ ReceiptHandle, VisibilityTimeout = 0 }: WireEntry): boolean {
    const message = this.messages.find((it) => it.handle === ReceiptHandle && isHidden(it))
    if (message !== undefined) message.hiddenUntil = Date.now() + VisibilityTimeout * 1000
    return message !== undefined
  }

  /** Succeeds with a stale handle too. */
  delete({ ReceiptHandle }: WireEntry): boolean {
    this.messages = this.messages.filter(({ handle }) => handle !== ReceiptHandle)
    return true
  }
}

function isHidden({ hiddenUntil }: Stored): boolean {
  return hiddenUntil > Date.now()
}
