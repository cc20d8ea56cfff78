import { randomBytes } from 'node:crypto'
import { onTestFinished } from 'vitest'
import {
  createBus,
  type Bus,
  type BusEvents,
  type BusOptions,
  type Contract,
  type DeadLetter,
  type Logger,
} from 'waybill'
import { memory } from 'waybill/memory'
import { ignore, type Transport } from '@waybill/core/transport'

export { gate, quiet, until, untilCount } from '../../packages/conformance/src/wait.js'

export const silent: Logger = { debug: ignore, info: ignore, warn: ignore, error: ignore }

/** Fit to be a namespace, a schema or a database. */
export function uniqueName(): string {
  return `wbtest${randomBytes(5).toString('hex')}`
}

/** One test's broker and namespace. Its buses are stopped when the test ends, the newest first. */
export class Scene {
  readonly namespace = uniqueName()
  readonly transport: Transport = memory({ name: this.namespace })

  get options(): BusOptions {
    return { service: 'bank', namespace: this.namespace, transport: this.transport, logger: silent }
  }

  bus(options: Partial<BusOptions> = {}): Bus {
    return stoppedAfterTest(createBus({ ...this.options, ...options }))
  }
}

export function stoppedAfterTest<B extends Bus>(bus: B): B {
  onTestFinished(() => bus.stop({ timeoutMs: 1000 }))
  return bus
}

/** All that these buses report under this name from now on. */
export function reports<Name extends keyof BusEvents>(name: Name, ...buses: Bus[]): BusEvents[Name][] {
  const seen: BusEvents[Name][] = []
  for (const bus of buses) bus.on(name, (event) => seen.push(event))
  return seen
}

export async function lettersOf(bus: Bus, contract: Contract, group?: string): Promise<DeadLetter[]> {
  const letters: DeadLetter[] = []
  for await (const letter of bus.deadLetters(contract, { group }).list()) letters.push(letter)
  return letters
}

/** What `health()` says is wrong, as one text. */
export function problemsOf(bus: Bus): string {
  return bus
    .health()
    .problems.map(({ component, message }) => `${component}: ${message}`)
    .join('\n')
}

export function range(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index)
}

/** `transport`, and a way to break its newest connection, which ends that connection's leases. */
export function breakable(transport: Transport): { transport: Transport; disconnect: () => void } {
  let lost: (error: Error) => void = ignore
  return {
    transport: {
      ...transport,
      connect(context) {
        lost = (error) => context.lost(error)
        return transport.connect(context)
      },
    },
    disconnect: () => lost(new Error('the test broke the connection')),
  }
}

/** `transport`, whose broker cannot be reached. */
export function unreachable(transport: Transport): Transport {
  return { ...transport, connect: () => Promise.reject(new Error('the test refused the connection')) }
}

/** `transport`, which stores nothing while `status` gives an answer for its sends. */
export function answering(transport: Transport, status: () => 'refused' | 'invalid' | undefined): Transport {
  return {
    ...transport,
    async connect(context) {
      const connection = await transport.connect(context)
      const send: typeof connection.send = (channel, batch) => {
        const answer = status()
        if (answer === undefined) return connection.send(channel, batch)
        return Promise.resolve(batch.map(() => ({ status: answer, cause: new Error('the test says so') })))
      }
      return { ...connection, send }
    },
  }
}
