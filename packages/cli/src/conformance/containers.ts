import type { Target } from '@waybill/conformance'
import { describeTarget } from '@waybill/conformance/report'
import { transportFromUrl } from '@waybill/connect'
import { startBroker, startPostgres, type BrokerName, type StartedServer } from '@waybill/containers'
import { brokerNames, connectEngine, imageOf, pullImage, urlOf } from '@waybill/containers/internal'
import { InvalidArgumentError } from 'commander'
import { createRequire } from 'node:module'
import type { Cli } from '../cli.js'
import { CliError } from '../errors.js'

const NEEDS_THE_LAB = `--containers has no such fault. "waybill compare --all" shows the run that ships with Waybill`

/** One `--image`. */
export interface ImageChoice {
  readonly server: BrokerName | 'postgres'
  readonly image: string
}

/** A broker to start, which becomes one column of the report. */
export interface BrokerImage extends ImageChoice {
  readonly server: BrokerName
}

/** What `--containers` and `--image` ask for. */
export interface ContainerPlan {
  readonly brokers: readonly BrokerImage[]
  /** Absent if no chosen case needs Postgres, or if its client is not installed. */
  readonly postgresImage?: string | undefined
}

/** A running broker, with all that the suite needs to run on it. */
export interface Subject {
  readonly target: Target
  readonly serverVersion?: string
  readonly stop?: () => Promise<void>
}

/** Parses the value of `--containers`. */
export function parseBrokers(list: string, before: BrokerName[] = []): BrokerName[] {
  const names = list.split(',').map((name) => brokerNames.find((each) => each === name.trim().toLowerCase()))
  if (names.every((name) => name !== undefined)) return [...new Set([...before, ...names])]
  throw new InvalidArgumentError(`Expected some of ${brokerNames.join(',')}.`)
}

/** Parses the value of `--image`. */
export function parseImage(text: string): ImageChoice {
  const [, name, image] = /^(\w+)=(\w[\w.:/@-]*)$/.exec(text) ?? []
  const servers = [...brokerNames, 'postgres'] as const
  const server = servers.find((each) => each === name?.toLowerCase())
  if (server !== undefined && image !== undefined) return { server, image }
  throw new InvalidArgumentError(`Expected BROKER=IMAGE, where BROKER is one of ${servers.join(', ')}.`)
}

/** Finds the clients, the engine and every image now, and not after minutes on the first broker. */
export async function planContainers(
  cli: Cli,
  names: readonly BrokerName[],
  choices: readonly ImageChoice[],
  needsPostgres: boolean,
): Promise<ContainerPlan> {
  const stray = choices.find(({ server }) => (server === 'postgres' ? names.length === 0 : !names.includes(server)))
  if (stray) throw new CliError('USAGE', `--image names ${stray.server}, which --containers does not start.`)
  if (names.length === 0) return { brokers: [] }
  const imagesOf = (server: ImageChoice['server']): string[] => {
    const chosen = choices.filter((choice) => choice.server === server).map(({ image }) => image)
    return chosen.length > 0 ? chosen : [imageOf(server)]
  }
  const brokers = names.flatMap((server) => imagesOf(server).map((image) => ({ server, image })))
  // Making a transport loads its client, and connects to nothing.
  for (const name of names) await transportFromUrl(urlOf(name, 1))
  const engine = await connectEngine()
  const postgresImage = needsPostgres && (await hasPostgresClient(cli)) ? imagesOf('postgres').at(-1) : undefined
  for (const image of new Set([...brokers.map(({ image }) => image), postgresImage])) {
    if (image === undefined) continue
    await cli.err.line(`Getting ${image}`)
    await pullImage(engine, image)
  }
  return { brokers, postgresImage }
}

export async function startPlannedPostgres(
  { postgresImage: image }: ContainerPlan,
  signal: AbortSignal,
): Promise<StartedServer | undefined> {
  return image === undefined ? undefined : startPostgres({ image, signal })
}

/** Starts the broker that most cases share. Each case that kills one gets another. */
export async function startSubject(cli: Cli, { server, image }: BrokerImage, signal: AbortSignal): Promise<Subject> {
  await cli.err.line(`Starting ${image}`)
  const start = (): ReturnType<typeof startBroker> => startBroker(server, { image, signal })
  const broker = await start()
  const stop = (): Promise<void> => broker.stop()
  const { serverVersion } = await describeTarget(broker).catch(async (error: unknown) => {
    await stop()
    throw error
  })
  // A tag such as "latest" does not say which version ran.
  const saysAll = serverVersion === undefined || image.includes(serverVersion)
  return {
    target: { url: broker.url, startBroker: start, whyNo: { disks: NEEDS_THE_LAB, partitions: NEEDS_THE_LAB } },
    serverVersion: saysAll ? image : `${image} (${serverVersion})`,
    stop,
  }
}

async function hasPostgresClient(cli: Cli): Promise<boolean> {
  try {
    createRequire(import.meta.url).resolve('pg')
    return true
  } catch {
    await cli.err.line('The cases with a store need the pg package. For them, run: npm install pg')
    return false
  }
}
