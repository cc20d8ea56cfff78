import { GenericContainer, getContainerRuntimeClient, Wait, type ContainerRuntimeClient } from 'testcontainers'
import { host } from '../catalog.js'
import type { Instance } from '../instance.js'
import type { Launcher } from '../launcher.js'
import { containerSpec } from './specs.js'

type Container = ReturnType<ContainerRuntimeClient['container']['getById']>

const label = 'waybill.lab'
const labelOf = ({ directory, ports }: Instance): string => `${directory}:${ports.client}`

/** Whether Testcontainers finds an engine. */
export function engineAnswers(): Promise<boolean> {
  return getContainerRuntimeClient().then(
    () => true,
    () => false,
  )
}

/** Runs servers in containers. A killed container keeps its file system, and so its data. */
export const containerLauncher: Launcher = {
  async start(instance, progress) {
    const existing = await find(instance)
    if (existing) {
      await existing.start()
      return
    }
    const { kind, ports } = instance
    const { image, port, hostname, command, environment = {} } = containerSpec(kind, ports.client)
    progress(`starting ${image}`)
    const container = new LoopbackContainer(image)
      .withLoopbackPort(port, ports.client)
      .withEnvironment(environment)
      .withLabels({ [label]: labelOf(instance) })
      // Shared servers outlive this process, and private ones have the lab's watchdog.
      .withAutoCleanup(false)
      // The lab checks readiness itself, because it must also do so after a restart.
      .withWaitStrategy(Wait.forAll([]))
    if (hostname) container.withHostname(hostname)
    if (command) container.withCommand(command)
    await container.start()
  },
  isRunning: async (instance) => isRunning(await find(instance)),
  async kill(instance) {
    const container = await find(instance)
    if (!container || !(await isRunning(container))) return
    await container.kill()
    await container.wait()
  },
  async remove(instance) {
    // A record left by an engine that no longer runs must not block a native start.
    if (!(await engineAnswers())) return
    await (await find(instance))?.remove({ force: true, v: true })
  },
  async rabbitmqctl(instance, args) {
    const container = await find(instance)
    if (!container) throw new Error('The RabbitMQ container is gone.')
    const client = await getContainerRuntimeClient()
    const { exitCode, stdout, output } = await client.container.exec(container, ['rabbitmqctl', ...args])
    if (exitCode !== 0) throw new Error(`rabbitmqctl failed:\n${output}`)
    return stdout
  },
  async logs(instance) {
    const frames = await (await find(instance))?.logs({ stdout: true, stderr: true })
    return frames ? unframe(frames) : ''
  },
}

/** Testcontainers publishes ports on every interface, and has no option for one address. */
class LoopbackContainer extends GenericContainer {
  withLoopbackPort(inside: number, outside: number): this {
    this.withExposedPorts({ container: inside, host: outside })
    this.hostConfig.PortBindings = { [`${inside}/tcp`]: [{ HostIp: host, HostPort: String(outside) }] }
    return this
  }
}

async function find(instance: Instance): Promise<Container | undefined> {
  return (await getContainerRuntimeClient()).container.fetchByLabel(label, labelOf(instance), {
    status: ['created', 'restarting', 'running', 'paused', 'exited', 'dead'],
  })
}

async function isRunning(container: Container | undefined): Promise<boolean> {
  return (await container?.inspect())?.State.Running ?? false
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
