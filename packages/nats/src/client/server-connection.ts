import { deferred, ignore } from '@waybill/core/transport'
import { Events, type NatsConnection } from 'nats'
import type { Frame } from './message.js'
import { Reader, type Incoming } from './reader.js'
import { Writer } from './writer.js'

/** What is used of the inside of the `nats` package. With dial.ts, it is why the peer version is exact. */
interface Protocol {
  parser: { parse(bytes: Uint8Array): void }
  readonly transport: { send(bytes: Uint8Array): void }
}

/** A subscription on the server. */
export interface Interest {
  /** Asks the server to send no more. What is on its way still arrives. */
  withdraw(): void
  /** Withdraws it, and ignores all that still arrives. */
  end(): void
}

export interface Listener {
  readonly onMessage: (message: Incoming) => void
  /** Called if the connection closes while the subscription lasts. */
  readonly onClose?: () => void
  /** Of the subscribers with the same queue, one gets each message. */
  readonly queue?: string | undefined
}

/**
 * Carries messages over a connection of the `nats` package, which keeps the handshake, TLS, pings and errors. Its own
 * reading and writing of a message cost as much as all the rest of Waybill.
 */
export class ServerConnection {
  /** Resolves with the reason. */
  readonly closed: Promise<Error>
  /** Resolves when the server says that it is about to shut down. */
  readonly lameDuck: Promise<void>
  bytesRead = 0
  private readonly writer: Writer
  private readonly listeners = new Map<number, Listener>()
  private subscriptions = 0

  constructor(readonly connection: NatsConnection) {
    const { protocol } = connection as unknown as { protocol: Protocol }
    const { parser, transport } = protocol
    const reader = new Reader({
      message: (subscription, message) => this.listeners.get(subscription)?.onMessage(message),
      control: (line) => parser.parse(line),
    })
    protocol.parser = {
      parse: (bytes: Buffer) => {
        this.bytesRead += bytes.length
        reader.read(bytes)
      },
    }
    this.writer = new Writer((bytes) => transport.send(bytes))
    this.closed = connection.closed().then((error) => {
      for (const { onClose } of this.listeners.values()) onClose?.()
      return error ?? new Error('the server closed the connection')
    })
    const notice = deferred()
    this.lameDuck = notice.promise
    this.hearLameDuck(notice.resolve).catch(ignore)
  }

  publish(subject: string, frame: Frame, reply = ''): void {
    this.writer.publish(subject, reply, frame)
  }

  flush(): void {
    this.writer.flush()
  }

  subscribe(subject: string, listener: Listener): Interest {
    const { queue } = listener
    const id = ++this.subscriptions
    this.listeners.set(id, listener)
    this.writer.write(`SUB ${queue === undefined ? subject : `${subject} ${queue}`} ${id}\r\n`)
    const withdraw = (): void => this.writer.write(`UNSUB ${id}\r\n`)
    return {
      withdraw,
      end: () => {
        if (this.listeners.delete(id)) withdraw()
      },
    }
  }

  /** Resolves at the server's answer, which follows all that it had to say to what was written before. */
  ping(): Promise<void> {
    this.writer.flush()
    return this.connection.flush()
  }

  private async hearLameDuck(notice: () => void): Promise<void> {
    if (this.connection.info?.ldm === true) notice()
    for await (const { type } of this.connection.status()) if (type === Events.LDM) notice()
  }
}
