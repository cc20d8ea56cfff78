import { freePort } from '@waybill/containers/internal'
import { mkdir, readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import { serverKinds } from './catalog.js'
import { stateDirectory } from './directories.js'
import { readJson, writeJson } from './files.js'

const recordSchema = z.object({
  kind: z.enum(serverKinds),
  version: z.string(),
  launcher: z.enum(['native', 'container']),
  /** `peer` is for traffic between nodes. `control` is for Kafka's controller and for Erlang's port mapper. */
  ports: z.object({ client: z.number(), peer: z.number(), control: z.number() }),
  upstreamPort: z.number().optional(),
  configuration: z.string().optional(),
  /** Where a broker keeps its data, if that is on a disk of its own. */
  dataDirectory: z.string().optional(),
  /** The group under which a cluster's node runs, by which a packet filter tells its connections from the others'. */
  gid: z.number().optional(),
})

/** One server, running or not. Its record is written before it starts, so that any process can find the server and end it. */
export type Instance = z.infer<typeof recordSchema> & { directory: string; cluster?: Membership }

/** What the nodes of a cluster know of each other. It has no record on disk, since only the process that made the cluster starts its nodes. */
export interface Membership {
  /** Kafka's cluster id, Erlang's cookie and the name of a NATS cluster. */
  id: string
  nodes: readonly Instance['ports'][]
  /** The port of the one Erlang port mapper that RabbitMQ's nodes share. */
  portMapper?: number
}

const recordFile = 'waybill-lab.json'

/** The instance recorded in `directory`, if there is one. */
export async function readInstance(directory: string): Promise<Instance | undefined> {
  const record = await readJson(join(directory, recordFile), recordSchema)
  return record && { ...record, directory }
}

/** Every recorded instance, shared or private. */
export async function listInstances(): Promise<Instance[]> {
  const state = await stateDirectory()
  const instances = await Promise.all((await readdir(state)).map((name) => readInstance(join(state, name))))
  return instances.filter((instance) => instance !== undefined)
}

/** Writes the record of a new instance. Its ports differ from those of every other server, even a killed one. */
export async function createInstance({ directory, ...record }: Omit<Instance, 'ports'>): Promise<Instance> {
  const ports = { client: await freePort(), peer: await freePort(), control: await freePort() }
  await mkdir(directory, { recursive: true })
  await writeJson(join(directory, recordFile), { ...record, ports })
  return { ...record, ports, directory }
}
