import { randomUUID } from 'node:crypto'
import type { ServerOptions } from 'node:https'
import type { Transport } from '@waybill/core/transport'
import { startServer, type Server } from '@waybill/lab'
import { afterAll, beforeAll, vi, type TestContext } from 'vitest'
import { createBus, type Bus, type BusOptions, type Contract, type DeadLetter } from 'waybill'
import { sqs, type SqsOptions } from 'waybill/sqs'
import { StandIn } from './stand-in/stand-in.js'
import { need } from '../../support/servers.js'

export const available = (await need('sqs')) !== undefined
export const access = { region: 'us-east-1', credentials: { accessKeyId: 'test', secretAccessKey: 'test' } }
export const atLeastOnce = { delivery: 'at-least-once', retry: { attempts: 3, delayMs: 10 } } as const

export function eventually(check: () => unknown): Promise<unknown> {
  return vi.waitFor(check, { timeout: 40_000, interval: 20 })
}

/** Runs one emulator for the calling file. The function gives its URL. */
export function privateEmulator(): () => string {
  let emulator: Server | undefined
  beforeAll(async () => {
    if (available) emulator = await startServer('sqs')
  })
  afterAll(() => emulator?.stop())
  return () => `http://127.0.0.1:${String(emulator?.port)}`
}

/** A namespace and a stand-in of one test's own. */
export interface Rig {
  readonly namespace: string
  readonly aws: StandIn
  /** All that the buses have logged. */
  readonly log: unknown[]
  /** A bus that is not started yet, and is stopped when the test ends. */
  readonly create: (
    options?: Partial<SqsOptions>,
    busOptions?: Partial<BusOptions>,
    adapt?: (real: Transport) => Transport,
  ) => Bus
}

export async function rigFor({ onTestFinished }: TestContext, emulator: string, tls?: ServerOptions): Promise<Rig> {
  const namespace = randomUUID().slice(0, 8)
  const aws = await new StandIn(emulator, tls).listen()
  const buses: Bus[] = []
  const log: unknown[] = []
  const note = (...entry: unknown[]): void => void log.push(entry)
  const logger = { debug: note, info: note, warn: note, error: note }
  onTestFinished(async () => {
    await Promise.all(buses.map((bus) => bus.stop({ timeoutMs: 0 })))
    aws.close()
  })
  const create: Rig['create'] = (options, busOptions, adapt = (real) => real) => {
    const transport = adapt(sqs({ ...access, endpoint: aws.endpoint, pollWaitMs: 1000, ...options }))
    const bus = createBus({ service: 'test', namespace, transport, logger, ...busOptions })
    buses.push(bus)
    return bus
  }
  return { namespace, aws, log, create }
}

export async function lettersOf(bus: Pick<Bus, 'deadLetters'>, contract: Contract): Promise<DeadLetter[]> {
  const letters: DeadLetter[] = []
  for await (const letter of bus.deadLetters(contract).list()) letters.push(letter)
  return letters
}
