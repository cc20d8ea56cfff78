import { deferred, ignore, type Deferred } from '@waybill/core/internal'
import { once } from 'node:events'
import { connect, createServer, type AddressInfo, type Socket } from 'node:net'

export interface Destination {
  readonly host: string
  readonly port: number
}

/** What the proxy does to traffic at the moment. */
export interface NetworkFault {
  /** New connections are reset. */
  readonly refuse?: boolean
  /** Nothing gets through, not even a close. As with TCP, it all arrives late, once the fault ends. */
  readonly blackHole?: boolean
  /** Bytes in this direction are dropped. That breaks the stream, so follow it with `cut`. */
  readonly swallow?: 'requests' | 'replies'
  readonly latencyMs?: number
}

/** A TCP proxy in front of one process, which reports the real destination of each of its connections. */
export class FaultProxy {
  /** What the faults have hit, so that a case can tell whether they fired. */
  readonly hits = { connections: 0, refused: 0, cut: 0, held: 0, swallowed: 0, delayed: 0 }
  private fault: NetworkFault = {}
  private readonly server = createServer({ noDelay: true, allowHalfOpen: true }, (client) => void this.accept(client))
  private readonly sockets = new Set<Socket>()
  /** By the client's own port. */
  private readonly destinations = new Map<number, Deferred<Destination>>()
  private readonly flushes = new Set<() => void>()

  /** Resolves to its port. */
  async listen(): Promise<number> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening')
    return (this.server.address() as AddressInfo).port
  }

  setDestination(clientPort: number, destination: Destination): void {
    this.hits.connections++
    this.destinationOf(clientPort).resolve(destination)
  }

  set(fault: NetworkFault): void {
    this.fault = fault
    for (const flush of this.flushes) flush()
  }

  /** Resets every connection, with whatever was in transit. */
  cut(): void {
    this.hits.cut += this.sockets.size
    this.flushes.clear()
    for (const socket of this.sockets) socket.destroy()
  }

  close(): void {
    this.server.close()
    this.cut()
  }

  private destinationOf(clientPort: number): Deferred<Destination> {
    const destination = this.destinations.get(clientPort) ?? deferred<Destination>()
    this.destinations.set(clientPort, destination)
    return destination
  }

  private async accept(client: Socket): Promise<void> {
    const { remotePort = 0 } = client
    this.track(client)
    const destination = await this.destinationOf(remotePort).promise
    this.destinations.delete(remotePort)
    if (this.fault.refuse) this.hits.refused++
    if (this.fault.refuse || client.destroyed) {
      client.destroy()
      return
    }
    const broker = this.track(connect({ ...destination, noDelay: true, allowHalfOpen: true }))
    this.forward(client, broker, 'requests')
    this.forward(broker, client, 'replies')
  }

  private track(socket: Socket): Socket {
    this.sockets.add(socket)
    return socket.on('error', ignore).on('close', () => this.sockets.delete(socket))
  }

  private forward(from: Socket, to: Socket, direction: NetworkFault['swallow']): void {
    const transit: { readonly dueAt: number; readonly arrive: () => void }[] = []
    const flush = (): void => {
      while (!this.fault.blackHole && transit[0] !== undefined && transit[0].dueAt <= performance.now()) {
        transit.shift()?.arrive()
      }
    }
    const send = (arrive: () => void): void => {
      const { latencyMs = 0, blackHole } = this.fault
      transit.push({ dueAt: performance.now() + latencyMs, arrive })
      if (blackHole) this.hits.held++
      if (latencyMs === 0) flush()
      else {
        this.hits.delayed++
        // A timer can fire a millisecond early.
        setTimeout(flush, latencyMs + 2)
      }
    }
    this.flushes.add(flush)
    from.on('data', (bytes) => {
      if (this.fault.swallow === direction) this.hits.swallowed++
      else send(() => to.write(bytes))
    })
    from.on('end', () => send(() => to.end()))
    from.on('close', () =>
      send(() => {
        this.flushes.delete(flush)
        to.destroySoon()
      }),
    )
  }
}
