import {
  command,
  createBus,
  event,
  PermanentError,
  type Bus,
  type BusOptions,
  type DeadLetter,
  type SendOptions,
  type Transport,
} from 'waybill'
import { avro } from 'waybill/avro'
import { memory } from 'waybill/memory'
import { z } from 'zod'
import { silentLogger } from '../support/connection.js'
import { deadLettersOf, reports, stoppedAfterTest, uniqueName } from '../support/fixture.js'
import { withDeadLetters } from '../support/transports.js'
import { gate, untilCount } from '../support/wait.js'

const schema = z.object({ id: z.string(), account: z.string(), cents: z.int(), memo: z.string().optional() })

export const Charge = command('charge', {
  schema,
  id: ({ id }) => id,
  orderBy: ({ account }) => account,
  partitions: 1,
})

const codec = avro<{ payee: string; cents: bigint }>({
  type: 'record',
  name: 'Payout',
  fields: [
    { name: 'payee', type: 'string' },
    { name: 'cents', type: 'long' },
  ],
})
export const Paid = event('paid', { schema: codec.schema, codec })

export type ChargeInput = z.input<typeof schema>

/** A service that refuses a negative amount, and every message while its gateway is down. A memo becomes the error. */
export class Bank {
  gatewayDown = true
  /** `ID CENTS` of each message that was handled. */
  readonly booked: string[] = []
  readonly worker: Bus
  readonly failures: readonly unknown[]
  private readonly namespace = uniqueName()

  private constructor(
    readonly transport: Transport,
    private readonly options: Partial<BusOptions>,
  ) {
    this.worker = stoppedAfterTest(this.app())
    this.failures = reports('dead-lettered', this.worker)
  }

  static async start(transport: Transport = memory(), options: Partial<BusOptions> = {}): Promise<Bank> {
    const bank = new Bank(transport, options)
    await bank.worker.start()
    return bank
  }

  /** An unstarted bus without handlers. */
  sender(transport = this.transport): Bus {
    const { namespace, options } = this
    return createBus({ service: 'bank', namespace, transport, logger: silentLogger, sends: [Charge], ...options })
  }

  /** An unstarted bus with the handlers. */
  app(transport = this.transport): Bus {
    const bus = this.sender(transport)
    const book = (id: string, cents: number | bigint, memo?: string): void => {
      if (cents < 0) throw new PermanentError(`The amount ${-cents} is negative`)
      if (this.gatewayDown) throw new PermanentError(memo ?? `The gateway timed out on ${id}`)
      this.booked.push(`${id} ${cents}`)
    }
    bus.handle(Charge, { delivery: 'at-least-once' }, ({ id, cents, memo }) => book(id, cents, memo))
    bus.subscribe(Paid, { group: 'ledger', delivery: 'at-least-once' }, ({ payee, cents }) => book(payee, cents))
    return bus
  }

  /** Resolves when each has become a dead letter. */
  async fail(charges: readonly ChargeInput[], options?: SendOptions): Promise<void> {
    const expected = this.failures.length + charges.length
    await Promise.all(charges.map((each) => this.worker.send(Charge, each, options)))
    await untilCount('dead letters', this.failures, expected)
  }

  letters(): Promise<DeadLetter[]> {
    return deadLettersOf(this.worker, Charge)
  }

  async letterIds(): Promise<string[]> {
    return (await this.letters()).map(({ id }) => id).sort()
  }
}

export function charge(id: string, account = id, cents = 100): ChargeInput {
  return { id, account, cents }
}

/** `transport`, whose requeues wait for `release`. A redrive therefore stays in its first page of letters. */
export function holdingRequeues(transport: Transport): { transport: Transport; held: unknown[]; release: () => void } {
  const { opened, open } = gate()
  const held: unknown[] = []
  const holding = withDeadLetters(transport, (real) => ({
    async requeue(message) {
      held.push(message.id)
      await opened
      await real.requeue(message)
    },
  }))
  return { transport: holding, held, release: open }
}
