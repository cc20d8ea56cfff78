import { messageOf, WaybillError } from '@waybill/core/internal'
import { randomUUID } from 'node:crypto'
import { ServerContainer } from './container.js'
import { connectEngine, type Engine } from './engine.js'
import { freePort } from './ports.js'
import { untilServing } from './ready.js'
import { setMemoryAlarm } from './resource-alarm.js'
import { brokerNames, urlOf, type BrokerName } from './settings.js'
import { imageOf, serverSpec } from './specs.js'
import { startWatchdog } from './watchdog.js'

/** Options of `startBroker` and `startPostgres`. */
export interface ContainerOptions {
  /** Another version, or a server that takes the default image's variables and port. Default: the version that Waybill is tested on. */
  readonly image?: string | undefined
  /** Gives up the start, and removes the container. */
  readonly signal?: AbortSignal | undefined
}

/** A server in a container of its own, which is removed at the latest when this process ends, even by SIGKILL. */
export interface StartedServer {
  /** It stays the same after a restart. */
  readonly url: string
  readonly image: string
  /** Sends SIGKILL. The SQS emulator keeps its messages in memory, so it is cut off from the network instead. */
  kill(): Promise<void>
  /** Starts it on the same data and address, after a kill if it still runs, and resolves when it answers. */
  restart(): Promise<void>
  /** Removes it with its data. May be called twice. */
  stop(): Promise<void>
}

/** A broker in a container. It fits `Target.startBroker` of `waybill/conformance`. */
export interface StartedBroker extends StartedServer {
  /** On RabbitMQ: raises or clears the memory alarm, under which the broker takes no sends. */
  readonly setResourceAlarm?: (raised: boolean) => Promise<void>
}

/**
 * Starts an empty broker in a container, and resolves when it answers. It needs the `testcontainers` package.
 * Rejects with `CONTAINER_FAILED` if there is no engine or no such image, or if the server does not start.
 */
export async function startBroker(broker: BrokerName, options: ContainerOptions = {}): Promise<StartedBroker> {
  if (!brokerNames.includes(broker)) {
    throw new WaybillError('INVALID_OPTIONS', `startBroker() takes one of ${brokerNames.join(', ')}.`)
  }
  const container = new ServerContainer(randomUUID())
  const server = await start(broker, container, options)
  if (broker !== 'rabbitmq') return server
  const rabbitmqctl = (...args: string[]): Promise<string> => container.exec('rabbitmqctl', args)
  return { ...server, setResourceAlarm: (raised) => setMemoryAlarm(rabbitmqctl, raised) }
}

/** As `startBroker`, for the PostgreSQL of an outbox or an inbox. */
export function startPostgres(options: ContainerOptions = {}): Promise<StartedServer> {
  return start('postgres', new ServerContainer(randomUUID()), options)
}

async function start(
  kind: BrokerName | 'postgres',
  container: ServerContainer,
  { image = imageOf(kind), signal }: ContainerOptions,
): Promise<StartedServer> {
  if (typeof image !== 'string' || image === '')
    throw new WaybillError('INVALID_OPTIONS', 'The option image must be the name of an image.')
  const engine = await connectEngine()
  const address = { host: engine.host, port: await freePort() }
  const cancelWatchdog = startWatchdog(container.name)
  const stop = (): Promise<void> => container.remove().then(cancelWatchdog)
  try {
    await startReaper(engine)
    signal?.throwIfAborted()
    await container.create(serverSpec(kind, address, image), { reaped: true })
    await untilServing(kind, address, container, signal)
  } catch (cause) {
    await stop()
    signal?.throwIfAborted()
    if (cause instanceof WaybillError) throw cause
    throw new WaybillError('CONTAINER_FAILED', `Cannot start ${image}: ${messageOf(cause)}`, { cause })
  }
  // Calls that overlap take effect in the order in which they were made.
  let last = Promise.resolve()
  const inTurn = (step: () => Promise<void>): Promise<void> => (last = last.then(step, step))
  return {
    url: urlOf(kind, address.port, address.host),
    image,
    kill: () => inTurn(() => container.kill()),
    restart: () =>
      inTurn(async () => {
        await container.kill()
        await container.start()
        await untilServing(kind, address, container)
      }),
    stop: () => inTurn(stop),
  }
}

/** Testcontainers would start its reaper by itself, but a failure would then seem to be the server's. */
async function startReaper({ testcontainers, client }: Engine): Promise<void> {
  await testcontainers.getReaper(client).catch((cause: unknown) => {
    const message =
      `Cannot start Ryuk, the reaper of Testcontainers: ${messageOf(cause).trim()}\n` +
      'With TESTCONTAINERS_RYUK_DISABLED=true, Waybill still removes its containers.'
    throw new WaybillError('CONTAINER_FAILED', message, { cause })
  })
}
