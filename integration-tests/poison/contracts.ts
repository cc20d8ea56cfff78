import { command } from 'waybill'
import { z } from 'zod'

const schema = z.object({
  key: z.string(),
  /** What the handler does, in order. `hold` waits until the test lets it go on. */
  steps: z.array(z.enum(['wait', 'block', 'throw', 'hold'])),
})

export type Task = z.infer<typeof schema>

export const CONTRACTS = {
  ordered: command('stalls.ordered', { schema, orderBy: ({ key }) => key, partitions: 2 }),
  unordered: command('stalls.unordered', { schema }),
  unrelated: command('stalls.unrelated', { schema }),
}

export const LEASE_MS = 2000

export interface WorkerSettings {
  readonly url: string
  readonly namespace: string
  readonly contracts: readonly (keyof typeof CONTRACTS)[]
  /** With a database, the handlers are `effectively-once`. */
  readonly postgres?: string | undefined
}

export interface Report {
  readonly type: 'ready' | 'started' | 'processed' | 'duplicate' | 'acknowledged' | 'dead-lettered'
  readonly id?: string
}
