import type { History } from './history.js'
import type { Random } from './random.js'
import type { Scheduler } from './scheduler.js'

/** What the brokers and databases of one run share. */
export interface Services {
  readonly scheduler: Scheduler
  readonly history: History
  readonly random: Random
  nextName(prefix: string): string
}
