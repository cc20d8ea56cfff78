/** What the RabbitMQ tests share. Each test gets its own namespace, so tests can run at once. */
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { connect as connectTcp, createServer, type AddressInfo, type Socket } from 'node:net'
import { channelOf, ignore, planOf, subscriptionOf, type Resource, type Transport } from '@waybill/core/internal'
import type { Server } from '@waybill/lab'
import { connect, type ConfirmChannel } from 'amqplib'
import type { TestContext } from 'vitest'
import { command, createBus, event, PermanentError, transportFromUrl } from 'waybill'
import type { Bus, BusEvents, Contract, DeadLetter, DeadLetters } from 'waybill'
import { z } from 'zod'
import { withLongTimeouts } from '../../support/servers.js'

export const schema = z.object({ n: z.int(), key: z.string().default('k'), pad: z.string().optional() })
export const Pay = command('pay', { schema })
export const Paid = event('paid', { schema })
export const Post = command('post', { schema, orderBy: ({ key }) => key })
export const Ticked = event('ticked', { schema, durability: 'transient' })
export const delivery = 'at-least-once'
export const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore }

/** Registers a handler that makes a dead letter of every `Pay`. */
export const failing = (bus: Bus): unknown =>
  bus.handle(Pay, { delivery, concurrency: 1 }, () => Promise.reject(new PermanentError('no')))

export const range = (length: number): number[] => Array.from({ length }, (_, n) => n)

export async function listed(deadLetters: DeadLetters): Promise<DeadLetter[]> {
  const all = []
  for await (const deadLetter of deadLetters.list()) all.push(deadLetter)
  return all
}

/** The changes that give a queue the arguments with which Waybill 0.1.0 created it. */
export function asInFirstRelease(queue: string): object {
  return {
    'x-quorum-initial-group-size': 1,
    'x-consumer-disconnected-timeout': undefined,
    ...(/\.(dead|wait-\d+)$/.test(queue) && { 'x-overflow': undefined }),
  }
}

type Register = (bus: Bus) => unknown

export interface Worker {
  readonly bus: Bus
  readonly gaps: BusEvents['gap'][]
  /** Why the bus's connections were lost. */
  readonly losses: unknown[]
  /** Each message that `health()` has shown. */
  readonly problems: Set<string>
}

interface WorkerOptions {
  readonly on?: string | Transport
  readonly provision?: boolean
  readonly checkBindingsMs?: number
}

interface TcpProxy {
  readonly url: string
  readonly state: { silent: boolean }
  readonly clients: Set<Socket>
}

interface Planned extends Resource {
  readonly settings: {
    readonly arguments: Record<string, unknown>
    readonly bindings?: { exchange: string; routingKey: string }[]
    readonly dropsQueue?: { name: string }
  }
}

/** One test's namespace and tools, on the shared server's URL or on a private server. */
// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- it would repeat each tool's signature
export async function setUp({ onTestFinished }: TestContext, server: string | Server, prefix = 'n') {
  const url = typeof server === 'string' ? server : server.url
  const namespace = prefix + randomUUID().slice(0, 8)
  /** What the buses have created. */
  const made: Planned[] = []
  const declared: Pick<Resource, 'kind' | 'name'>[] = []
  let plan: (contract: Contract) => Planned[] = () => []

  const connection = (await connect(url, { noDelay: true })).on('error', ignore)
  // Registered first, so it runs after the buses have stopped. A private server's queues go with the server.
  onTestFinished(async () => {
    if (typeof server === 'string') {
      const channel = await bareChannel()
      const drops = made.flatMap(({ settings }) =>
        settings.dropsQueue ? { kind: 'queue', ...settings.dropsQueue } : [],
      )
      for (const { kind, name } of [...made, ...drops, ...declared]) {
        await (kind === 'queue' ? channel.deleteQueue(name) : channel.deleteExchange(name))
      }
    }
    await connection.close().catch(ignore)
  })
  /** A new channel of the bare client, for a request that the broker may refuse by closing it. */
  const bareChannel = async (): Promise<ConfirmChannel> => (await connection.createConfirmChannel()).on('error', ignore)
  /** The bare client, as another team's service has it. */
  const bare = await bareChannel()

  /** Starts a bus on a transport or URL, and records what happens to it. */
  async function startWorker(
    register: Register = ignore,
    {
      on = typeof server === 'string' ? withLongTimeouts(url) : url,
      provision = true,
      checkBindingsMs = 3_600_000,
    }: WorkerOptions = {},
  ): Promise<Worker> {
    const real = typeof on === 'string' ? await transportFromUrl(on) : on
    const losses: unknown[] = []
    const transport: Transport = {
      ...real,
      async connect(context) {
        const lost = (error: unknown): void => context.lost(losses[losses.push(error) - 1])
        const connection = await real.connect({ ...context, lost })
        const { topology } = connection
        plan = (contract) => planOf(topology, subscriptionOf(contract, namespace, 'test')) as Planned[]
        const watch = topology.watch && { ...topology.watch, intervalMs: checkBindingsMs, spacingMs: 0 }
        const apply = (resource: Resource): Promise<void> => {
          made.push(resource as Planned)
          return topology.apply(resource)
        }
        return { ...connection, topology: { ...topology, watch, apply } }
      },
    }
    const bus = createBus({ service: 'test', namespace, logger, transport, provision })
    onTestFinished(() => bus.stop({ timeoutMs: 0 }))
    const worker: Worker = { bus, losses, gaps: [], problems: new Set() }
    bus.on('gap', (gap) => worker.gaps.push(gap))
    bus.on('health', ({ problems }) => problems.forEach(({ message }) => worker.problems.add(message)))
    register(bus)
    await bus.start()
    return worker
  }

  /** Declares a queue with the bare client. Returns its name. */
  async function foreignQueue(settings: object, name = `legacy.${randomUUID()}`): Promise<string> {
    declared.push({ kind: 'queue', name })
    return (await bare.assertQueue(name, { arguments: settings })).queue
  }

  /** Declares a topic exchange with the bare client. Returns its name. */
  async function foreignExchange(): Promise<string> {
    const { exchange } = await bare.assertExchange(`legacy.${randomUUID()}`, 'topic')
    declared.push({ kind: 'exchange', name: exchange })
    return exchange
  }

  /** Creates a contract's queues with changed arguments. */
  async function createChanged(contract: Contract, change: (queue: string) => object): Promise<void> {
    await startWorker()
    for (const { kind, name, settings } of plan(contract)) {
      if (kind === 'queue') await foreignQueue({ ...settings.arguments, ...change(name) }, name)
    }
  }

  /** A loopback proxy to the server that can fall silent. Each reply waits for `beforeReply`. */
  async function proxy(beforeReply: (data: Buffer) => unknown = ignore): Promise<TcpProxy> {
    const { port } = new URL(url)
    const clients = new Set<Socket>()
    const state = { silent: false }
    const listener = createServer((client) => {
      const upstream = connectTcp(Number(port), '127.0.0.1')
      clients.add(client)
      let replies = Promise.resolve()
      client.on('error', ignore).on('data', (data) => state.silent || upstream.write(data))
      upstream.on('error', ignore).on('data', (data: Buffer) => {
        if (!state.silent) replies = replies.then(() => beforeReply(data)).then(() => void client.write(data))
      })
      client.on('close', () => {
        clients.delete(client)
        upstream.destroy()
      })
    })
    await once(listener.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => {
      for (const client of clients) client.destroy()
      listener.close()
    })
    return { state, clients, url: url.replace(`:${port}`, `:${(listener.address() as AddressInfo).port}`) }
  }

  return {
    namespace,
    made,
    bare,
    bareChannel,
    startWorker,
    foreignQueue,
    foreignExchange,
    createChanged,
    proxy,
    started: async (register?: Register, on?: string | Transport) => (await startWorker(register, { on })).bus,
    nameOf: (contract: Contract) => channelOf(contract, namespace).name,
    /** How many messages wait in a queue, without those that a consumer holds. A busy broker can say zero, so poll it. */
    readyIn: async (queue: string) => (await bare.checkQueue(queue)).messageCount,
  }
}
