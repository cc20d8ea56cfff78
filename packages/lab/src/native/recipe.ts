import type { Instance } from '../instance.js'
import type { Progress } from '../launcher.js'
import type { Command } from './run.js'

/** A process that stays in the foreground for as long as it serves. */
export interface Daemon extends Command {
  /** The signal that ends the process when its server is removed. Default: SIGKILL, since its data is about to be removed. */
  stopSignal?: NodeJS.Signals
}

/** Installs a server, prepares the instance's directory, and gives the processes to start. Runs before each start. */
export type Recipe = (instance: Instance, progress: Progress) => Promise<Daemon[]>
