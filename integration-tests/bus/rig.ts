import { afterEach, beforeEach, expect, vi } from 'vitest'
import { command, createBus, event, SendError, WaybillError } from 'waybill'
import type { Bus, BusEvents, BusOptions, Contract, ContractOptions, DeadLetter, Logger } from 'waybill'
import { memory } from 'waybill/memory'
import type { Connection, ConnectionContext, Consumer, Delivery, Intake, Message, Transport } from 'waybill/transport'
import { z } from 'zod'
import { changed } from '../support/transports.js'

export const step = z.object({ key: z.string(), n: z.int() })
export type Step = z.infer<typeof step>
export const Plain = command('plain', { schema: step })
export const Ordered = command('ordered', { schema: step, orderBy: ({ key }) => key })
export const Happened = event('happened', { schema: step })
export const Anything = command('anything', { schema: z.unknown() })
export const ONE: Step = { key: 'a', n: 1 }
export const AT_LEAST_ONCE = { delivery: 'at-least-once' } as const

export interface LogLine {
  readonly level: keyof Logger
  readonly fields: Record<string, unknown>
  readonly message: string
}

export interface Rig {
  readonly bus: Bus
  readonly logs: LogLine[]
  /** Collects the events of this name from now on. */
  readonly record: <Name extends keyof BusEvents>(name: Name) => BusEvents[Name][]
}

const buses: Bus[] = []

/** Puts a file's tests on a fake clock. After each test it stops every bus, and demands that no timer is left. */
export function useRig(): void {
  beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date', 'performance'] }))
  afterEach(async () => {
    try {
      const stopped = Promise.all(buses.splice(0).map((bus) => bus.stop({ timeoutMs: 0 })))
      await Promise.all([stopped, advance(1001)])
      expect(vi.getTimerCount(), 'timers left after stop()').toBe(0)
    } finally {
      vi.useRealTimers()
      vi.restoreAllMocks()
    }
  })
}

export function rig(options: Partial<BusOptions> = {}): Rig {
  const logs: LogLine[] = []
  const at = (level: keyof Logger) => (fields: object, message: string) =>
    void logs.push({ level, fields: { ...fields }, message })
  const logger = { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') }
  const bus = createBus({ service: 'tests', transport: memory(), logger, ...options })
  buses.push(bus)
  return {
    bus,
    logs,
    record<Name extends keyof BusEvents>(name: Name) {
      const events: BusEvents[Name][] = []
      bus.on(name, (each) => events.push(each))
      return events
    },
  }
}

export async function advance(ms: number): Promise<void> {
  await vi.advanceTimersByTimeAsync(ms)
}

/** Lets all happen that needs no timer. The memory broker takes one turn of the event loop for each hop. */
export async function settle(): Promise<void> {
  for (let turn = 0; turn < 20; turn++) await new Promise((resolve) => setImmediate(resolve))
}

/** Moves the fake clock on in steps until the condition holds. */
export async function until(condition: () => boolean, stepMs = 10): Promise<void> {
  for (let steps = 0; steps < 2000; steps++) {
    await settle()
    if (condition()) return
    await advance(stepMs)
  }
  throw new Error(`Never came true: ${String(condition)}`)
}

export function never(): Promise<never> {
  return new Promise(() => undefined)
}

export function broken(): never {
  throw new Error('broken')
}

/** What a promise has come to so far. */
export function track(promise: Promise<unknown>): { state: 'pending' | 'resolved' | 'rejected'; error?: unknown } {
  const tracked: ReturnType<typeof track> = { state: 'pending' }
  promise.then(
    () => Object.assign(tracked, { state: 'resolved' }),
    (error: unknown) => Object.assign(tracked, { state: 'rejected', error }),
  )
  return tracked
}

export async function refusal(act: () => unknown): Promise<WaybillError> {
  try {
    await act()
  } catch (error) {
    if (error instanceof WaybillError) return error
    throw error
  }
  throw new Error('It was not refused')
}

export async function sendError(sent: Promise<unknown>): Promise<SendError> {
  const error = await refusal(() => sent)
  if (error instanceof SendError) return error
  throw error
}

export async function lettersOf(bus: Bus, contract: Contract, group?: string): Promise<DeadLetter[]> {
  const letters: DeadLetter[] = []
  for await (const letter of bus.deadLetters(contract, { group }).list()) letters.push(letter)
  return letters
}

type Schema<T> = ContractOptions<T, T>['schema']

/** A Standard Schema from no library. */
export function standard<T>(validate: (value: T) => unknown): Schema<T> {
  return { '~standard': { version: 1, vendor: 'tests', validate } } as Schema<T>
}

export function bodyOf({ body }: Pick<Message, 'body'>): unknown {
  return JSON.parse(Buffer.from(body).toString())
}

/** `base`, with some methods of each connection replaced. */
export function tampered(
  change: (real: Connection, context: ConnectionContext) => Partial<Connection>,
  base: Transport = memory(),
): Transport {
  return changed(base, change)
}

/** `base`, with some members of each consumer and delivery replaced. */
export function tamperedConsumer(
  change: {
    consumer?: (real: Consumer, intake: Intake) => Partial<Consumer>
    delivery?: (real: Delivery) => Partial<Delivery>
  },
  base?: Transport,
): Transport {
  const consume =
    (real: Connection): Connection['consume'] =>
    async (subscription, intake) => {
      const consumer = await real.consume(subscription, {
        ...intake,
        deliver: (delivery) => intake.deliver({ ...delivery, ...change.delivery?.(delivery) }),
      })
      return { pause: () => consumer.pause(), close: () => consumer.close(), ...change.consumer?.(consumer, intake) }
    }
  return tampered((real) => ({ consume: consume(real) }), base)
}

/** A transport that notes each batch, and lets `answer` stand in for the broker. */
export function watched(
  answer: (store: () => ReturnType<Connection['send']>, batch: readonly Message[], call: number) => unknown = (store) =>
    store(),
): { transport: Transport; batches: (readonly Message[])[] } {
  const batches: (readonly Message[])[] = []
  const transport = tampered((real) => ({
    send: (channel, batch) =>
      answer(() => real.send(channel, batch), batch, batches.push(batch)) as ReturnType<Connection['send']>,
  }))
  return { transport, batches }
}

/** An `answer` that gives every message of the batch this status. */
export function all(status: 'unknown' | 'unavailable' | 'refused', batch: readonly Message[]): unknown {
  return Promise.resolve(batch.map(() => ({ status, cause: new Error(`the broker says ${status}`) })))
}
