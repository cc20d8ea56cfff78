import type { Pool } from 'pg'
import { command, createBus, event, query, transportFromUrl } from 'waybill'
import type { Bus, BusOptions, CommandContract, ContractOptions, EventContract, QueryContract } from 'waybill'
import type { Transaction, TransactionalBus, Transport } from 'waybill'
import { paymentSchema, type Payment } from '../trial/payment.js'
import type { Trial } from '../trial/trial.js'
import type { Contestant } from './contestant.js'
import { CONTRACT, SERVICE } from './envelope.js'
import { tidy } from './clean-up.js'

type Pay = CommandContract<Payment, Payment>

const ignore = (): void => undefined

/** For a trial that makes dead letters, for each of which the default logger would print an error. */
export const withoutErrors = { debug: ignore, info: ignore, warn: console.error, error: ignore }

/** Two workers with a concurrency of 64 each, where order is kept. Otherwise one bus with every default. */
export const open: Contestant = async (trial, handle, { ordered = false }) => {
  const Pay = payCommand(ordered ? { orderBy: (payment) => payment.accountId } : {})
  const startWorker = async (): Promise<Bus> => {
    const bus = await busOf(trial)
    const options = { delivery: 'at-least-once', ...(ordered && { concurrency: 64 }) } as const
    bus.handle(Pay, options, (payment, ctx) => handle(payment, ctx.id))
    await bus.start()
    return bus
  }
  const bus = await startWorker()
  if (ordered) await startWorker()
  return (payment) => bus.send(Pay, payment)
}

export function payCommand(options: Omit<ContractOptions<Payment, Payment>, 'schema'> = {}, name = CONTRACT): Pay {
  return command(name, { schema: paymentSchema, ...options })
}

/** Its reply is the payment, so that each way carries as much as a command does. */
export function payQuery(): QueryContract<Payment, Payment, Payment, Payment> {
  return query(CONTRACT, { schema: paymentSchema, reply: paymentSchema })
}

export function paidEvent(name: string): EventContract<Payment, Payment> {
  return event(name, { schema: paymentSchema })
}

/** A bus in the trial's namespace, which stops when the trial ends, and leaves nothing on the broker. */
export async function busOf(trial: Trial, options: Partial<BusOptions> = {}): Promise<Bus> {
  const bus = createBus({ ...(await busOptionsOf(trial, options.transport)), ...options })
  trial.defer(() => bus.stop())
  return bus
}

/** As `busOf`, with an inbox and an outbox in the trial's schema. */
export async function storingBusOf(
  trial: Trial,
  pool: Pool,
  options: Pick<BusOptions, 'logger'> = {},
): Promise<TransactionalBus<Pick<Pool, 'query'> & Transaction>> {
  const { postgresStore } = await import('waybill/postgres')
  const bus = createBus({
    ...(await busOptionsOf(trial)),
    ...options,
    store: postgresStore(pool, { schema: trial.name }),
  })
  trial.defer(() => bus.stop())
  return bus
}

async function busOptionsOf(trial: Trial, given?: Transport): Promise<Omit<BusOptions, 'store'>> {
  return { service: SERVICE, namespace: trial.name, transport: given ?? tidy(trial, await transportFromUrl(trial.url)) }
}
