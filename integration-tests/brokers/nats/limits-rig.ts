import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { connect as connectTcp } from 'node:net'
import { ignore } from '@waybill/core/transport'
import type { Server } from '@waybill/lab'
import type { TestContext } from 'vitest'
import { createBus, transportFromUrl, type Bus, type DeadLetter, type DeadLetters } from 'waybill'

/** Buses in one namespace, which are stopped after the test. Unlike `useScene`, it suits concurrent tests. */
export interface Buses {
  readonly namespace: string
  /** The messages that they logged as warnings. */
  readonly warnings: string[]
  readonly start: (url: string, register?: (bus: Bus) => void) => Promise<Bus>
}

export function busesOf({ onTestFinished }: TestContext): Buses {
  const namespace = `n${randomUUID().slice(0, 8)}`
  const warnings: string[] = []
  const warn = (_fields: object, message: string): void => void warnings.push(message)
  const logger = { debug: ignore, info: ignore, warn, error: ignore }
  return {
    namespace,
    warnings,
    async start(url, register = ignore) {
      const bus = createBus({ service: 'test', namespace, logger, transport: await transportFromUrl(url) })
      onTestFinished(() => bus.stop({ timeoutMs: 0 }))
      register(bus)
      await bus.start()
      return bus
    },
  }
}

export async function lettersIn(letters: DeadLetters): Promise<DeadLetter[]> {
  const all = []
  for await (const letter of letters.list()) all.push(letter)
  return all
}

/** Publishes header bytes that the client would refuse to write. */
export async function publishRaw(
  { port }: Pick<Server, 'port'>,
  subject: string,
  headers: string,
  body: string,
  login = {},
): Promise<void> {
  const head = `NATS/1.0${headers}\r\n\r\n`
  const size = Buffer.byteLength(head)
  const socket = connectTcp(port, '127.0.0.1').resume()
  socket.write(`CONNECT ${JSON.stringify({ headers: true, verbose: false, ...login })}\r\n`)
  socket.end(`HPUB ${subject} ${size} ${size + Buffer.byteLength(body)}\r\n${head}${body}\r\n`)
  await once(socket, 'close')
}

/** Signals a private server, whose process id begins each line of its log. */
export async function enterLameDuckMode(server: Server): Promise<void> {
  const pid = [...(await server.logs()).matchAll(/^\[(\d+)\]/gm)].at(-1)?.[1]
  if (pid === undefined) throw new Error('The log of the server shows no process id.')
  process.kill(Number(pid), 'SIGUSR2')
}
