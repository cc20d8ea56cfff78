import { WaybillError } from '@waybill/core/internal'
import type { ContainerRuntimeClient } from 'testcontainers'
import { connectEngine, pullImage, type Engine } from './engine.js'
import { loopback } from './settings.js'

/** How a server runs in a container. */
export interface ContainerSpec {
  readonly image: string
  readonly hostname?: string
  readonly entrypoint?: string[]
  readonly command?: string[]
  readonly environment?: Record<string, string>
  /** The one port that is published. Without it, the container is on the network of the engine's host. */
  readonly port?: { readonly inside: number; readonly host: string; readonly outside: number }
  /** `UID:GID`. */
  readonly user?: string
  /** Folders of the engine's host, which the container sees under the same paths. */
  readonly folders?: readonly string[]
  /** Set for a server whose data would not survive a kill, so that `kill` only cuts it off from the network. */
  readonly inMemory?: boolean
}

type Container = ReturnType<ContainerRuntimeClient['container']['getById']>

const NAME_LABEL = 'waybill.server'
const IN_MEMORY_LABEL = 'waybill.in-memory'

/** One server's container, found by a label, so that another process than the one that made it can end it. */
export class ServerContainer {
  constructor(readonly name: string) {}

  /** Makes and starts the container, and does not wait for its server. With `reaped`, Testcontainers removes it when this process ends. */
  async create(spec: ContainerSpec, { reaped }: { readonly reaped: boolean }): Promise<void> {
    const engine = await connectEngine()
    await pullImage(engine, spec.image)
    const { image, hostname, entrypoint, command, environment = {}, port, user, folders = [], inMemory } = spec
    const { GenericContainer, Wait } = engine.testcontainers
    // Testcontainers publishes ports on every interface, and has no option for one address.
    class Published extends GenericContainer {
      onlyOnLoopback(): void {
        const bindings = this.hostConfig.PortBindings as Record<string, { HostIp?: string }[]>
        for (const binding of Object.values(bindings).flat()) binding.HostIp = loopback
      }
    }
    const container = new Published(image)
      .withEnvironment(environment)
      .withLabels({ [NAME_LABEL]: this.name, [IN_MEMORY_LABEL]: String(inMemory ?? false) })
      .withBindMounts(folders.map((folder) => ({ source: folder, target: folder })))
      // The caller checks readiness itself, because it must also do so after a restart.
      .withWaitStrategy(Wait.forAll([]))
    if (port === undefined) container.withNetworkMode('host')
    else container.withExposedPorts({ container: port.inside, host: port.outside })
    if (port?.host === loopback) container.onlyOnLoopback()
    if (!reaped) container.withAutoCleanup(false)
    if (hostname) container.withHostname(hostname)
    if (entrypoint) container.withEntrypoint(entrypoint)
    if (command) container.withCommand(command)
    if (user) container.withUser(user)
    await container.start().catch(async (error: unknown) => {
      // For a server that exits at once, Testcontainers tells only that no port was bound. The caller shows its log.
      const state = (await (await this.find())?.inspect())?.State
      if (state?.Status !== 'exited') throw error
    })
  }

  async exists(): Promise<boolean> {
    return (await this.find()) !== undefined
  }

  async isRunning(): Promise<boolean> {
    return (await (await this.find())?.inspect())?.State.Running ?? false
  }

  /** Sends SIGKILL, and resolves when the server is gone. A killed container keeps its file system, and so its data. */
  async kill(): Promise<void> {
    const container = await this.find()
    const { Config, State, NetworkSettings } = (await container?.inspect()) ?? {}
    if (container === undefined || !State?.Running) return
    if (Config?.Labels[IN_MEMORY_LABEL] === 'true') {
      for (const name of Object.keys(NetworkSettings?.Networks ?? {})) {
        await (await networkNamed(name)).disconnect({ Container: container.id })
      }
      return
    }
    await container.kill()
    await container.wait()
  }

  /** Undoes `kill`. */
  async start(): Promise<void> {
    const container = await this.get()
    const { State, HostConfig } = await container.inspect()
    if (!State.Running) await container.start()
    else await (await networkNamed(HostConfig.NetworkMode)).connect({ Container: container.id })
  }

  async signal(signal: NodeJS.Signals): Promise<void> {
    await (await this.get()).kill({ signal })
  }

  /** Runs a program in the container, and gives its standard output. */
  async exec(program: string, args: readonly string[]): Promise<string> {
    const { client } = await connectEngine()
    const { exitCode, stdout, output } = await client.container.exec(await this.get(), [program, ...args])
    if (exitCode !== 0) throw new Error(`${program} failed:\n${output}`)
    return stdout
  }

  async logs(): Promise<string> {
    const frames = await (await this.find())?.logs({ stdout: true, stderr: true })
    return frames ? unframe(frames) : ''
  }

  /** Removes the container with its volumes. Does nothing if it is gone, or if another caller is removing it. */
  async remove(): Promise<void> {
    await (await this.find())?.remove({ force: true, v: true }).catch((error: unknown) => {
      if (![404, 409].includes((error as { statusCode?: number }).statusCode ?? 0)) throw error
    })
  }

  private async find(): Promise<Container | undefined> {
    return (await connectEngine()).client.container.fetchByLabel(NAME_LABEL, this.name, {
      status: ['created', 'restarting', 'running', 'paused', 'exited', 'dead'],
    })
  }

  private async get(): Promise<Container> {
    const container = await this.find()
    if (container === undefined) throw new WaybillError('STOPPED', 'The container has been removed, with its data.')
    return container
  }
}

async function networkNamed(name = 'default'): Promise<ReturnType<Engine['client']['network']['getById']>> {
  return (await connectEngine()).client.network.getById(name === 'default' ? 'bridge' : name)
}

/** The engine puts eight bytes before each piece of a log. The last four give its length. */
function unframe(frames: Buffer): string {
  const pieces: Buffer[] = []
  for (let start = 8; start <= frames.length;) {
    const end = start + frames.readUInt32BE(start - 4)
    pieces.push(frames.subarray(start, end))
    start = end + 8
  }
  return Buffer.concat(pieces).toString()
}
