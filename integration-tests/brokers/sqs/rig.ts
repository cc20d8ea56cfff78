import { randomUUID } from 'node:crypto'
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import type { ServerOptions } from 'node:https'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Transport } from '@waybill/core/transport'
import { startServer, type Server } from '@waybill/lab'
import { afterAll, beforeAll, beforeEach, expect, vi, type TestContext } from 'vitest'
import { command, createBus, event, type Bus, type BusOptions, type Contract, type DeadLetter } from 'waybill'
import { sqs, type SqsOptions } from 'waybill/sqs'
import { z } from 'zod'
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

/** Starts the bus, and sends it a command whose handler publishes an event. Resolves when the event has arrived. */
export async function roundTrip(bus: Bus): Promise<void> {
  const [There, Back] = [command('there', { schema: z.null() }), event('back', { schema: z.null() })]
  let arrived = false
  bus.handle(There, atLeastOnce, async () => void (await bus.publish(Back, null)))
  bus.subscribe(Back, atLeastOnce, () => void (arrived = true))
  await bus.start()
  await bus.send(There, null)
  await eventually(() => expect(arrived).toBe(true))
}

/**
 * For each test of the calling suite, which must not be concurrent: the SDK finds only the settings that the test gives
 * it, and reaches only loopback. Returns a function that writes a file, such as the SDK's `config` or `credentials`.
 */
export function isolatedEnvironment(emulator: () => string): (name: string, content: string) => Promise<string> {
  let directory: string
  async function file(name: string, content: string): Promise<string> {
    await writeFile(join(directory, name), content)
    return join(directory, name)
  }
  beforeEach(async ({ onTestFinished }) => {
    directory = await mkdtemp(join(tmpdir(), 'waybill-aws-'))
    // The hook that is registered first runs last, when the buses have stopped. `afterEach` would run before that.
    onTestFinished(async () => {
      vi.unstubAllEnvs()
      await rm(directory, { recursive: true })
    })
    for (const name of Object.keys(process.env))
      if (/^AWS_(?!EC2_METADATA_DISABLED|SDK_JS_)/.test(name)) vi.stubEnv(name, undefined)
    vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true')
    vi.stubEnv('AWS_ENDPOINT_URL', emulator())
    vi.stubEnv('AWS_SHARED_CREDENTIALS_FILE', await file('credentials', ''))
    vi.stubEnv('AWS_CONFIG_FILE', await file('config', ''))
  })
  return file
}
