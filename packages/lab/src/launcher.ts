import type { Instance } from './instance.js'

/** Receives one line of progress. */
export type Progress = (line: string) => void

/** A way to run servers. It keeps nothing in memory, since one process starts a server and another may end it. */
export interface Launcher {
  /** Installs the server if need be and starts it, on its earlier data if it has any. Does not wait for readiness. */
  start(instance: Instance, progress: Progress): Promise<void>
  /** Whether the server runs, ready or not. */
  isRunning(instance: Instance): Promise<boolean>
  /** Sends SIGKILL and resolves when the server is gone. Keeps its data. Does nothing if it does not run. */
  kill(instance: Instance): Promise<void>
  /** Sends a signal to the server's own process. */
  signal(instance: Instance, signal: NodeJS.Signals): Promise<void>
  /** Ends the server and frees what it holds outside its directory. */
  remove(instance: Instance): Promise<void>
  /** Runs `rabbitmqctl` against a RabbitMQ node and gives its output. */
  rabbitmqctl(instance: Instance, args: readonly string[]): Promise<string>
  /** What the server has printed. */
  logs(instance: Instance): Promise<string>
}
