import { connectEngine, ServerContainer } from '@waybill/containers/internal'
import type { Instance } from '../instance.js'
import type { Launcher } from '../launcher.js'
import { specOf } from './specs.js'

const containerOf = ({ directory, ports }: Instance): ServerContainer =>
  new ServerContainer(`${directory}:${ports.client}`)

/** Whether Testcontainers finds an engine. */
export function engineAnswers(): Promise<boolean> {
  return connectEngine().then(
    () => true,
    () => false,
  )
}

/** Runs servers in containers. */
export const containerLauncher: Launcher = {
  async start(instance, progress) {
    const container = containerOf(instance)
    if (await container.exists()) return container.start()
    const spec = await specOf(instance)
    progress(`starting ${spec.image}`)
    // Shared servers outlive this process, and private ones have the lab's watchdog.
    await container.create(spec, { reaped: false })
  },
  isRunning: (instance) => containerOf(instance).isRunning(),
  kill: (instance) => containerOf(instance).kill(),
  signal: (instance, signal) => containerOf(instance).signal(signal),
  async remove(instance) {
    // A record left by an engine that no longer runs must not block a native start.
    if (await engineAnswers()) await containerOf(instance).remove()
  },
  rabbitmqctl: (instance, args) => containerOf(instance).exec('rabbitmqctl', args),
  logs: (instance) => containerOf(instance).logs(),
}
