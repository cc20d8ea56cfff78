import { isModuleNotFound, messageOf, WaybillError } from '@waybill/core/internal'
import type * as Testcontainers from 'testcontainers'
import { loopback } from './settings.js'

/** Testcontainers, and the container engine that it has found. */
export interface Engine {
  readonly testcontainers: typeof Testcontainers
  readonly client: Testcontainers.ContainerRuntimeClient
  /** Where this process reaches the ports that the engine publishes. */
  readonly host: string
}

/** Rejects with `MISSING_CLIENT` or `CONTAINER_FAILED`. Testcontainers is optional and slow to load, so only this loads it. */
export async function connectEngine(): Promise<Engine> {
  const { testcontainers } = await import('./testcontainers.js').catch((cause: unknown) => {
    const problem = isModuleNotFound(cause)
      ? 'Containers need the testcontainers package.'
      : `The testcontainers package does not load on Node ${process.versions.node}: ${messageOf(cause)}. Its version 12 needs Node 22.22.`
    const message = `${problem} Run: npm install --save-dev testcontainers@11`
    throw new WaybillError('MISSING_CLIENT', message, { cause })
  })
  const client = await testcontainers.getContainerRuntimeClient().catch((cause: unknown) => {
    const where = process.env.DOCKER_HOST ? 'at DOCKER_HOST or at' : 'at'
    const message =
      `No container engine answers ${where} the usual sockets. Start Docker, and check that "docker info" works for ` +
      'this user. For another engine, set DOCKER_HOST. DEBUG=testcontainers shows what was tried.'
    throw new WaybillError('CONTAINER_FAILED', message, { cause })
  })
  const { host } = client.info.containerRuntime
  // Node can resolve localhost to ::1, where a port that is published on 127.0.0.1 does not answer.
  return { testcontainers, client, host: host === 'localhost' ? loopback : host }
}

/** Pulls the image unless the engine has it. */
export async function pullImage({ testcontainers, client }: Engine, image: string): Promise<void> {
  try {
    const name = testcontainers.ImageName.fromString(image)
    await client.image.pull(name)
    // Testcontainers resolves also if the engine reports an error in the middle of a pull.
    if (!(await client.image.exists(name))) throw new Error('the pull broke off. "docker pull" shows why.')
  } catch (cause) {
    throw new WaybillError('CONTAINER_FAILED', `Cannot get the image ${image}: ${messageOf(cause).trim()}`, { cause })
  }
}
