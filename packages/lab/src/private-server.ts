import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { urlOf, type ServerKind } from './catalog.js'
import { stateDirectory } from './directories.js'
import { dataDirectoryOf, dropUnsynced, fillDisk, freeDisk, syncDisk, type PowerCut } from './disk.js'
import type { Progress } from './launcher.js'
import { launcherOf } from './launchers.js'
import { discard, launch, untilReady } from './lifecycle.js'
import { startWatchdog } from './watchdog.js'

/** Options of {@link startServer}. */
export interface ServerOptions {
  /** The port of the lab's PostgreSQL that PgBouncer pools. PgBouncer requires it, and other servers ignore it. */
  upstreamPort?: number
  /** Lines to add to the configuration file of Kafka, RabbitMQ or NATS. Default: none. */
  configuration?: string
  /** Gives a broker a disk of its own, which can lose power or fill up. It takes Linux and root. Default: no. */
  disk?: boolean
  /** Told about installs. Default: nobody is. */
  progress?: Progress
}

/** A private server, which a test may kill or reconfigure. */
export interface Server {
  readonly url: string
  readonly port: number
  readonly version: string
  /** Sends SIGKILL and resolves when the server is gone. */
  kill(): Promise<void>
  /** Starts it on the same data and port, after a kill if it still runs. Resolves when it is ready. */
  restart(): Promise<void>
  /** Ends it and removes its data. May be called twice. */
  stop(): Promise<void>
  /** Runs `rabbitmqctl` with these arguments and gives its output. Rejects on other servers than RabbitMQ. */
  admin(...args: string[]): Promise<string>
  /** Sends a signal to the server's own process. */
  signal(signal: NodeJS.Signals): Promise<void>
  /** What the server has printed. */
  logs(): Promise<string>
  /** Present if the option `disk` was set. */
  readonly disk?: Disk
}

/** The disk of a private server. */
export interface Disk {
  /** Writes back all that the server has written, as the kernel does within about half a minute. */
  sync(): Promise<void>
  /** Kills the server, and drops what had not reached the disk. */
  cutPower(): Promise<PowerCut>
  /** Takes all free space, until `free()`. */
  fill(): Promise<void>
  free(): Promise<void>
}

/** Starts a private server, which ends with this process at the latest. Rejects with the reason if it cannot be installed or started. */
export async function startServer(kind: ServerKind, options: ServerOptions = {}): Promise<Server> {
  const { progress = () => undefined, disk = false, ...settings } = options
  const directory = join(await stateDirectory(), `${kind}-${randomUUID().slice(0, 8)}`)
  const cancelWatchdog = startWatchdog(directory)
  const dataDirectory = disk ? dataDirectoryOf({ directory }) : undefined
  const instance = await launch({ kind, directory, dataDirectory, ...settings }, progress).catch((error: unknown) => {
    cancelWatchdog()
    throw error
  })
  const launcher = launcherOf(instance)
  let stopped = false

  return {
    url: urlOf(kind, instance.ports.client),
    port: instance.ports.client,
    version: instance.version,
    kill: () => launcher.kill(instance),
    signal: (signal) => launcher.signal(instance, signal),
    logs: () => launcher.logs(instance),
    ...(disk && {
      disk: {
        sync: () => syncDisk(instance),
        cutPower: () => launcher.kill(instance).then(() => dropUnsynced(instance)),
        fill: () => fillDisk(instance),
        free: () => freeDisk(instance),
      },
    }),
    async restart() {
      if (stopped)
        throw new Error(`This ${kind} server was stopped, and its data is gone. Use kill() before restart().`)
      await launcher.kill(instance)
      await launcher.start(instance, progress)
      await untilReady(instance)
    },
    async stop() {
      stopped = true
      await discard(directory)
      cancelWatchdog()
    },
    async admin(...args) {
      if (kind !== 'rabbitmq') throw new Error(`admin() runs rabbitmqctl, but this server is ${kind}.`)
      return launcher.rabbitmqctl(instance, args)
    },
  }
}
