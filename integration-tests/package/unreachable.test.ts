import { once } from 'node:events'
import { createServer, type AddressInfo, type Socket } from 'node:net'
import { inspect } from 'node:util'
import { describe, it, vi, type TestContext } from 'vitest'
import { command, createBus, transportFromUrl, WaybillError } from 'waybill'
import { z } from 'zod'

const SECRET = 'hunter2secret'
const credentials = `user:${encodeURIComponent(`${SECRET}/@ +`)}`

const URLS: Record<string, (address: string) => string> = {
  kafka: (address) => `kafka://${credentials}@${address}?`,
  rabbitmq: (address) => `amqp://${credentials}@${address}?`,
  nats: (address) => `nats://${credentials}@${address}?`,
  'nats with a token': (address) => `nats://${SECRET}@${address}?`,
  sqs: (address) => `sqs://${credentials}@us-east-1?endpoint=http://${address}&`,
}

/** A server that reads and never answers. */
async function silentServer({ onTestFinished }: TestContext) {
  const sockets: Socket[] = []
  const server = createServer((socket) => sockets.push(socket.resume().on('error', () => socket.destroy())))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const close = async () => {
    for (const socket of sockets) socket.destroy()
    if (server.listening) await once(server.close(), 'close')
  }
  onTestFinished(close)
  return { address: `127.0.0.1:${(server.address() as AddressInfo).port}`, sockets, close }
}

async function expectUnreachable(url: string, address: string, { expect }: TestContext) {
  const lines: unknown[] = []
  const log = (...line: unknown[]) => lines.push(line)
  const transport = await transportFromUrl(url)
  const bus = createBus({ service: 'test', transport, logger: { debug: log, info: log, warn: log, error: log } })
  bus.handle(command('work', { schema: z.object({}) }), { delivery: 'at-least-once' }, () => undefined)
  const error = await bus.start().catch((thrown: unknown) => thrown)
  const health = bus.health()
  await bus.stop()

  expect(error).toBeInstanceOf(WaybillError)
  expect(error).toMatchObject({ code: 'BROKER_UNREACHABLE', message: expect.stringContaining(address) as string })
  const unabridged = { depth: Infinity, maxStringLength: Infinity, maxArrayLength: Infinity, showHidden: true }
  expect(inspect([error, lines, health, transport], unabridged)).not.toContain(SECRET)
}

describe.concurrent.each(Object.entries(URLS))('%s', (_, urlAt) => {
  // With these timeouts, a start that waited for one would outlast the test.
  it('fails start() at once on a closed port, and shows no password', async (context) => {
    const { address, close } = await silentServer(context)
    await close()
    await expectUnreachable(`${urlAt(address)}connectTimeoutMs=600000&requestTimeoutMs=600000`, address, context)
  })

  it('fails start() on a server that never answers, hangs up, and shows no password', async (context) => {
    const { address, sockets } = await silentServer(context)
    await expectUnreachable(`${urlAt(address)}connectTimeoutMs=2000&requestTimeoutMs=2000`, address, context)
    context.expect(sockets).not.toHaveLength(0)
    await vi.waitUntil(() => sockets.every(({ closed }) => closed), { timeout: 10_000 })
  })
})
