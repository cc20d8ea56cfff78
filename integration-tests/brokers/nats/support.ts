import { randomUUID } from 'node:crypto'
import { ignore } from '@waybill/core/transport'
import { connect, type JetStreamManager, type NatsConnection } from 'nats'
import { afterEach, beforeEach, vi } from 'vitest'
import { createBus, transportFromUrl, type Bus } from 'waybill'

const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore }

/** One test's part of the shared server. */
export interface Scene {
  /** Every stream whose name starts with it is deleted after the test. */
  readonly namespace: string
  readonly bare: NatsConnection
  readonly manager: JetStreamManager
  /** The names of the namespace's streams, from every page of the server's list. */
  readonly streams: () => Promise<string[]>
  /** A bus that is stopped after the test. */
  readonly started: (register?: (bus: Bus) => void, url?: string) => Promise<Bus>
}

/** Returns an object that is filled anew before each test. */
export function useScene(serverUrl: string): Scene {
  const scene = {} as Scene
  let buses: Bus[] = []
  async function streams(): Promise<string[]> {
    const own: string[] = []
    for await (const name of scene.manager.streams.names()) if (name.startsWith(scene.namespace)) own.push(name)
    return own
  }
  beforeEach(async () => {
    const namespace = `n${randomUUID().slice(0, 8)}`
    const bare = await connect({ servers: serverUrl })
    const started: Scene['started'] = async (register = ignore, url = serverUrl) => {
      const bus = createBus({ service: 'test', namespace, logger, transport: await transportFromUrl(url) })
      buses.push(bus)
      register(bus)
      await bus.start()
      return bus
    }
    Object.assign(scene, { namespace, bare, manager: await bare.jetstreamManager(), streams, started })
  })
  afterEach(async () => {
    await Promise.all(buses.map((bus) => bus.stop({ timeoutMs: 0 })))
    buses = []
    await Promise.all((await streams()).map((name) => scene.manager.streams.delete(name)))
    await scene.bare.close()
  })
  return scene
}

export function eventually(check: () => unknown): Promise<unknown> {
  return vi.waitFor(check, { timeout: 30_000, interval: 20 })
}

export function range(length: number, from = 0): number[] {
  return Array.from({ length }, (_, n) => from + n)
}
