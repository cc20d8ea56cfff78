import { command, event, type CommandContract, type EventContract } from 'waybill'
import { kafkaTopic } from 'waybill/kafka'
import { natsSubject } from 'waybill/nats'
import { rabbitmqQueue } from 'waybill/rabbitmq'
import { sqsQueue } from 'waybill/sqs'
import { z } from 'zod'

/** `old` runs a release, and `new` the present source. */
export type Age = 'old' | 'new'

/**
 * - `retry` fails, and names its own delay.
 * - `fail` throws an ordinary error, and `reject` a `PermanentError`.
 * - `hold` waits until the process is told to proceed, or the run is interrupted.
 */
const behaviour = z.enum(['retry', 'fail', 'reject', 'hold']).optional()

const schema = z.object({
  name: z.string(),
  key: z.string().optional(),
  data: z.json().optional(),
  /** What a handler does on each side of the upgrade. By default it succeeds. */
  old: behaviour,
  new: behaviour,
  /** Has the handler publish `posted` with the same name, key and data. */
  post: z.boolean().optional(),
})

export type Payload = z.infer<typeof schema>

/** It has a line break and text outside ASCII, which each broker's headers must escape. */
export const FAILURE = 'declined:\n«5 %» 💸'

export const GROUPS = ['statements', 'Audit Trail'] as const

export type Group = (typeof GROUPS)[number]

type Contracts = Record<'task' | 'entry' | 'charge' | 'receipt' | 'legacy', CommandContract<Payload>> &
  Record<'posted' | 'noticed', EventContract<Payload>>

export type ContractName = keyof Contracts

/** `legacy` uses the resource that a probe's `existing('command', legacyName(namespace))` makes. */
export function contractsIn(namespace: string): Contracts {
  const id = ({ name }: Payload): string => name
  const orderBy = ({ key, name }: Payload): string => key ?? name
  const legacy = legacyName(namespace)
  const existing = [
    kafkaTopic(legacy, { consumerGroup: false }),
    rabbitmqQueue(legacy),
    natsSubject(`${legacy}.in`, { consumer: 'legacy' }),
    sqsQueue(legacy),
  ]
  return {
    task: command('task', { schema }),
    // It has each broker's default partition count, which decides where a key's messages lie.
    entry: command('entry', { schema, orderBy }),
    charge: command('charge', { schema, id }),
    receipt: command('receipt', { schema, id }),
    legacy: command('legacy', { schema, id, existing }),
    posted: event('posted', { schema, orderBy, partitions: 4 }),
    noticed: event('noticed', { schema }),
  }
}

export function legacyName(namespace: string): string {
  return `${namespace}-legacy`
}
