import { deferred, ignore, type Deferred } from '@waybill/core/transport'
import { once } from 'node:events'
import { connect, createServer, type AddressInfo, type Socket } from 'node:net'

export interface Destination {
  readonly host: string
  readonly port: number
}

/** What the network does at the moment. */
export interface Weather {
  /** New connections are reset. */
  readonly refuse?: boolean
  /** Nothing gets through, not even a close. It all arrives late, once the weather changes, as TCP would have it. */
  readonly blackHole?: boolean
  /** Bytes in this direction are dropped. That breaks the stream, so follow it with `cut`. */
  readonly swallow?: 'requests' | 'replies'
  readonly latencyMs?: number
}

/** A TCP proxy in front of one process. The process tells where each of its connections was meant to go. */
export class FaultProxy {
  /** What the faults have hit, so that a case can tell whether they fired. */
  readonly hits = { connections: 0, refused: 0, cut: 0, held: 0, swallowed: 0, delayed: 0 }
  private weather: Weather = {}
  private readonly server = createServer({ noDelay: true, allowHalfOpen: true }, (client) => void this.accept(client))
  private readonly sockets = new Set<Socket>()
  /** By the client's own port. */
  private readonly routes = new Map<number, Deferred<Destination>>()
  private readonly flushes = new Set<() => void>()

  /** Resolves to its port. */
  async listen(): Promise<number> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening')
    return (this.server.address() as AddressInfo).port
  }

  route(clientPort: number, destination: Destination): void {
    this.hits.connections++
    this.routeOf(clientPort).resolve(destination)
  }

  set(weather: Weather): void {
    this.weather = weather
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

  private routeOf(clientPort: number): Deferred<Destination> {
    const route = this.routes.get(clientPort) ?? deferred<Destination>()
    this.routes.set(clientPort, route)
    return route
  }

  private async accept(client: Socket): Promise<void> {
    const { remotePort = 0 } = client
    this.track(client)
    const destination = await this.routeOf(remotePort).promise
    this.routes.delete(remotePort)
    if (this.weather.refuse) this.hits.refused++
    if (this.weather.refuse || client.destroyed) {
      client.destroy()
      return
    }
    const broker = this.track(connect({ ...destination, noDelay: true, allowHalfOpen: true }))
    this.carry(client, broker, 'requests')
    this.carry(broker, client, 'replies')
  }

  private track(socket: Socket): Socket {
    this.sockets.add(socket)
    return socket.on('error', ignore).on('close', () => this.sockets.delete(socket))
  }

  private carry(from: Socket, to: Socket, direction: Weather['swallow']): void {
    const transit: { readonly dueAt: number; readonly arrive: () => void }[] = []
    const flush = (): void => {
      while (!this.weather.blackHole && transit[0] !== undefined && transit[0].dueAt <= performance.now()) {
        transit.shift()?.arrive()
      }
    }
    const send = (arrive: () => void): void => {
      const { latencyMs = 0, blackHole } = this.weather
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
      if (this.weather.swallow === direction) this.hits.swallowed++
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
