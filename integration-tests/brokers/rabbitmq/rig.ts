/** What the tests of RabbitMQ's delivery model share. Each test gets its own names, and clears them up. */
import { randomUUID } from 'node:crypto'
import { ignore, type Resource, type Transport } from '@waybill/core/transport'
import { connect, type ConfirmChannel } from 'amqplib'
import { beforeEach, describe, vi } from 'vitest'
import { createBus, transportFromUrl, type Bus } from 'waybill'
import { need } from '../../support/servers.js'

const urls = await need('rabbitmq')
export const url = urls?.rabbitmq ?? ''
export const suite = describe.runIf(urls)

export let namespace: string
/** The bare client, as another team's service has it. */
export let bare: ConfirmChannel

const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore }
const buses: Bus[] = []
const made: Pick<Resource, 'kind' | 'name'>[] = []

beforeEach(async () => {
  if (!urls) return undefined
  namespace = randomUUID().slice(0, 8)
  const connection = await connect(url, { noDelay: true })
  bare = await connection.createConfirmChannel()
  return async (): Promise<void> => {
    await Promise.all(buses.splice(0).map((bus) => bus.stop({ timeoutMs: 0 })))
    for (const { kind, name } of made.splice(0)) {
      await (kind === 'queue' ? bare.deleteQueue(name) : bare.deleteExchange(name))
      if (kind === 'queue' && !name.includes('.')) await bare.deleteQueue(`${name}.drops`)
    }
    await connection.close()
  }
})

export async function started(register: (bus: Bus) => unknown = ignore, given?: Transport): Promise<Bus> {
  const transport = recording(given ?? (await transportFromUrl(url)))
  const bus = createBus({ service: 'test', namespace, logger, transport })
  buses.push(bus)
  register(bus)
  await bus.start()
  return bus
}

/** A queue that someone else made. Returns its name. */
export async function foreignQueue(settings: Record<string, unknown>): Promise<string> {
  const { queue } = await bare.assertQueue(`legacy.${randomUUID()}`, { arguments: settings })
  made.push({ kind: 'queue', name: queue })
  return queue
}

/** A topic exchange that someone else made. Returns its name. */
export async function foreignExchange(): Promise<string> {
  const { exchange } = await bare.assertExchange(`legacy.${randomUUID()}`, 'topic')
  made.push({ kind: 'exchange', name: exchange })
  return exchange
}

/** How many messages wait in a queue, not counting those that a consumer holds. A busy broker can say zero: poll it. */
export async function readyIn(queue: string): Promise<number> {
  return (await bare.checkQueue(queue)).messageCount
}

export function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  return vi.waitFor(check, { timeout: 60_000, interval: 20 })
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, n) => n)
}

function recording(transport: Transport): Transport {
  return {
    ...transport,
    async connect(context) {
      const connection = await transport.connect(context)
      const apply = (resource: Resource): Promise<void> => {
        made.push(resource)
        return connection.topology.apply(resource)
      }
      return { ...connection, topology: { ...connection.topology, apply } }
    },
  }
}
