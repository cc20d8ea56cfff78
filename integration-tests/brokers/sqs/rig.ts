import { randomUUID } from 'node:crypto'
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import type { ServerOptions } from 'node:https'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { SNS } from '@aws-sdk/client-sns'
import { SQS } from '@aws-sdk/client-sqs'
import { systemClock, type Transport } from '@waybill/core/internal'
import { applicationOf, type Operator } from '@waybill/core/operating'
import { afterAll, beforeEach, expect, vi, type TestContext } from 'vitest'
import { command, createBus, event, type Bus, type BusOptions, type Contract, type DeadLetter } from 'waybill'
import { sqs, type SqsOptions } from 'waybill/sqs'
import { z } from 'zod'
import { needPrivate } from '../../support/servers.js'
import { eventually } from '../../support/wait.js'
import { StandIn } from './stand-in/stand-in.js'

export { eventually }

/** Each test file has an emulator of its own. */
const server = await needPrivate('sqs')
export const available = server !== undefined
export const emulator = `http://127.0.0.1:${String(server?.port)}`
export const access = { region: 'us-east-1', credentials: { accessKeyId: 'test', secretAccessKey: 'test' } }
export const atLeastOnce = { delivery: 'at-least-once', retry: { attempts: 3, delayMs: 10 } } as const

// Made once. A client that is made during a test would read that test's config file too early, and the SDK caches it.
const [queues, topics] = [new SQS({ ...access, endpoint: emulator }), new SNS({ ...access, endpoint: emulator })]
afterAll(() => [queues, topics].forEach((client) => client.destroy()))

export const DAY_MS = 86_400_000

export const schema = z.object({ n: z.int() })
export const Job = command('job', { schema })
export const Ordered = command('ordered', { schema, orderBy: () => 'one key' })
export const Done = event('done', { schema })

export const nothing = (): undefined => undefined
export const upTo = (count: number): number[] => [...Array(count).keys()]
export const sorted = (numbers: number[]): number[] => numbers.toSorted((a, b) => a - b)

/** Short polls make a stop quick. The timeouts are long, so that a busy machine fails no test. */
const TIMING = { pollWaitMs: 1000, connectTimeoutMs: 30_000, sendTimeoutMs: 90_000 }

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
  /** Creates a bus, lets `register` add its handlers, and starts it. */
  readonly start: (
    register?: (bus: Bus) => unknown,
    options?: Partial<SqsOptions>,
    adapt?: (real: Transport) => Transport,
  ) => Promise<Bus>
  /** Plain SDK clients, which reach the emulator without the stand-in. */
  readonly queues: SQS
  readonly topics: SNS
  /** The URLs of the queues, and the ARNs of the topics, whose names start with the namespace. */
  readonly urls: () => Promise<string[]>
  readonly arns: () => Promise<string[]>
  readonly attributesOf: (queueUrl: string | undefined) => Promise<Partial<Record<string, string>>>
}

export async function rigFor({ onTestFinished }: TestContext, tls?: ServerOptions): Promise<Rig> {
  const namespace = randomUUID().slice(0, 8)
  const aws = await new StandIn(emulator, tls).listen()
  const buses: Bus[] = []
  const log: unknown[] = []
  const record = (...entry: unknown[]): void => void log.push(entry)
  const logger = { debug: record, info: record, warn: record, error: record }
  onTestFinished(async () => {
    await Promise.all(buses.map((bus) => bus.stop({ timeoutMs: 0 })))
    aws.close()
  })
  const create: Rig['create'] = (options, busOptions, adapt = (real) => real) => {
    const transport = adapt(sqs({ ...access, endpoint: aws.endpoint, ...TIMING, ...options }))
    const bus = createBus({ service: 'test', namespace, transport, logger, ...busOptions })
    buses.push(bus)
    return bus
  }
  return {
    namespace,
    aws,
    log,
    create,
    queues,
    topics,
    async start(register, options, adapt) {
      const bus = create(options, {}, adapt)
      register?.(bus)
      await bus.start()
      return bus
    },
    urls: async () => (await queues.listQueues({ QueueNamePrefix: namespace })).QueueUrls ?? [],
    async arns() {
      const { Topics = [] } = await topics.listTopics()
      return Topics.map(({ TopicArn = '' }) => TopicArn).filter((arn) => arn.includes(namespace))
    },
    attributesOf: async (QueueUrl) =>
      (await queues.getQueueAttributes({ QueueUrl, AttributeNames: ['All'] })).Attributes ?? {},
  }
}

/** A rig with a started bus that has no handlers. `send` sends the numbers from 0 up to `count`. */
export async function rigWithSender(
  t: TestContext,
): Promise<Rig & { sender: Bus; send: (contract: typeof Job, count: number) => Promise<unknown> }> {
  const rig = await rigFor(t)
  const sender = await rig.start()
  return {
    ...rig,
    sender,
    send: (contract, count) => Promise.all(upTo(count).map((n) => sender.send(contract, { n }))),
  }
}

/** What the `waybill` command uses to work on a bus that is not started. It is closed when the test ends. */
export async function operatorOf({ onTestFinished }: TestContext, bus: Bus): Promise<Operator> {
  const operator = (await applicationOf(bus)?.connect()) as Operator
  onTestFinished(() => operator.close())
  return operator
}

/** Moves the adapter's dates ahead, but not the core's. So the core still holds a message that the adapter lets through early. */
export function shiftedBy(ms: number): (real: Transport) => Transport {
  const clock = { ...systemClock, now: () => Date.now() + ms }
  return (real) => ({ ...real, connect: (context) => real.connect({ ...context, clock }) })
}

export async function deadLettersOf(bus: Pick<Bus, 'deadLetters'>, contract: Contract): Promise<DeadLetter[]> {
  const letters: DeadLetter[] = []
  for await (const letter of bus.deadLetters(contract).list()) letters.push(letter)
  return letters
}

/** Starts the bus, and sends it a command whose handler publishes an event. Resolves when the event has arrived. */
export async function roundTrip(bus: Bus): Promise<void> {
  const [There, Back] = [command('there', { schema: z.null() }), event('back', { schema: z.null() })]
  let arrived = false
  bus.handle(There, atLeastOnce, () => bus.publish(Back, null).then(nothing))
  bus.subscribe(Back, atLeastOnce, () => void (arrived = true))
  await bus.start()
  await bus.send(There, null)
  await eventually(() => expect(arrived).toBe(true))
}

/**
 * For each test of the calling suite, which must not be concurrent: the SDK finds only the settings that the test gives
 * it, and reaches only loopback. Returns a function that writes a file, such as the SDK's `config` or `credentials`.
 */
export function isolatedEnvironment(): (name: string, content: string) => Promise<string> {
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
    vi.stubEnv('AWS_ENDPOINT_URL', emulator)
    vi.stubEnv('AWS_SHARED_CREDENTIALS_FILE', await file('credentials', ''))
    vi.stubEnv('AWS_CONFIG_FILE', await file('config', ''))
  })
  return file
}
