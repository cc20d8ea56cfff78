import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { open, readFile } from 'node:fs/promises'
import { constants } from 'node:os'
import { join } from 'node:path'
import { z } from 'zod'
import type { ServerKind } from '../catalog.js'
import { motoRelease } from '../chosen-versions.js'
import { readJson, writeJson } from '../files.js'
import type { Instance } from '../instance.js'
import type { Launcher } from '../launcher.js'
import { kafka } from './kafka.js'
import { moto } from './moto.js'
import { nats } from './nats.js'
import { pgbouncer } from './pgbouncer.js'
import { postgres } from './postgres.js'
import { identify, isAlive, killTree, terminate } from './processes.js'
import { rabbitmq, rabbitmqctl } from './rabbitmq.js'
import type { Daemon, Recipe } from './recipe.js'
import { redis } from './redis.js'
import { sqs } from './sqs.js'

const recipes: Record<ServerKind, Recipe> = {
  kafka,
  rabbitmq,
  nats,
  sqs: (instance, progress) => (motoRelease(instance.version) === undefined ? sqs : moto)(instance, progress),
  postgres,
  pgbouncer,
  redis: redis('valkey-server'),
  'redis-server': redis('redis-server'),
}

const startedSchema = z.object({
  pid: z.int().min(2),
  started: z.string(),
  stopSignal: z.custom<NodeJS.Signals>((name) => typeof name === 'string' && name in constants.signals).optional(),
})
type Started = z.infer<typeof startedSchema>

const processFile = ({ directory }: Instance): string => join(directory, 'processes.json')
const logFile = ({ directory }: Instance): string => join(directory, 'server.log')

/** Runs servers as detached processes of this machine. */
export const nativeLauncher: Launcher = {
  async start(instance, progress) {
    const processes: Started[] = []
    for (const daemon of await recipes[instance.kind](instance, progress)) {
      processes.push(await startDaemon(instance, daemon))
      await writeJson(processFile(instance), processes)
    }
  },
  async isRunning(instance) {
    const alive = await Promise.all((await processesOf(instance)).map(isAlive))
    return alive.length > 0 && alive.every(Boolean)
  },
  async kill(instance) {
    for (const started of await processesOf(instance)) await killTree(started)
  },
  async signal(instance, signal) {
    const [server] = await processesOf(instance)
    if (server === undefined || !(await isAlive(server))) throw new Error(`This ${instance.kind} server does not run.`)
    process.kill(server.pid, signal)
  },
  async remove(instance) {
    for (const started of await processesOf(instance)) {
      await (started.stopSignal ? terminate(started, started.stopSignal) : killTree(started))
    }
  },
  rabbitmqctl,
  logs: (instance) => readFile(logFile(instance), 'utf8').catch(() => ''),
}

/** Newest first, so that a server ends before the helper that it depends on. */
async function processesOf(instance: Instance): Promise<Started[]> {
  return (await readJson(processFile(instance), startedSchema.array()))?.reverse() ?? []
}

async function startDaemon(instance: Instance, { file, args, env, stopSignal, ...options }: Daemon): Promise<Started> {
  const log = await open(logFile(instance), 'a')
  try {
    const child = spawn(file, args, {
      cwd: instance.directory,
      gid: instance.gid,
      ...options,
      env: { ...process.env, ...env },
      detached: true,
      stdio: ['ignore', log.fd, log.fd],
    })
    await once(child, 'spawn')
    child.unref()
    const pid = Number(child.pid)
    // A daemon that has already exited gets a start time that matches no process. `untilReady` then reports its log.
    return { pid, started: (await identify(pid))?.started ?? 'never', stopSignal }
  } finally {
    await log.close()
  }
}
