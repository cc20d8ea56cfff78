import { randomBytes } from 'node:crypto'
import { onTestFinished } from 'vitest'
import { createBus, type Bus, type BusEvents, type BusOptions, type Contract, type DeadLetter } from 'waybill'
import { memory } from 'waybill/memory'
import type { Transport } from '@waybill/core/internal'
import { silentLogger } from './connection.js'

/** A name that is valid as a namespace, a schema or a database. */
export function uniqueName(): string {
  return `wbtest${randomBytes(5).toString('hex')}`
}

/** One test's memory broker and namespace. Its buses are stopped when the test ends, the newest first. */
export class Fixture {
  readonly namespace = uniqueName()
  readonly transport: Transport = memory({ name: this.namespace })

  get options(): BusOptions {
    return { service: 'bank', namespace: this.namespace, transport: this.transport, logger: silentLogger }
  }

  bus(options: Partial<BusOptions> = {}): Bus {
    return stoppedAfterTest(createBus({ ...this.options, ...options }))
  }
}

export function stoppedAfterTest<B extends Bus>(bus: B): B {
  onTestFinished(() => bus.stop({ timeoutMs: 1000 }))
  return bus
}

/** Collects the events of this name that these buses emit from now on. */
export function reports<Name extends keyof BusEvents>(name: Name, ...buses: Bus[]): BusEvents[Name][] {
  const seen: BusEvents[Name][] = []
  for (const bus of buses) bus.on(name, (event) => seen.push(event))
  return seen
}

export async function deadLettersOf(bus: Bus, contract: Contract, group?: string): Promise<DeadLetter[]> {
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
