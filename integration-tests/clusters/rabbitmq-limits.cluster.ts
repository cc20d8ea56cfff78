import { ignore, METADATA_RESERVE_BYTES } from '@waybill/core/internal'
import { amazonMqLimits, startServer } from '@waybill/lab'
import { afterAll, describe, expect, onTestFinished, test } from 'vitest'
import { command, createBus, event, transportFromUrl } from 'waybill'
import { z } from 'zod'
import { defineCases } from '../conformance/define.js'

const amazon = await startServer('rabbitmq', { configuration: amazonMqLimits })
afterAll(() => amazon.stop())

describe("with Amazon MQ's limits", () => {
  defineCases('rabbitmq', { url: `${amazon.url}?maxMessageBytes=${524_288 + METADATA_RESERVE_BYTES}` })
})

test('an idle service with 200 contracts takes 1,850 queues and 350 channels', { timeout: 900_000 }, async () => {
  const server = await startServer('rabbitmq', { configuration: 'consumer_max_per_channel = 10' })
  onTestFinished(() => server.stop())
  const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore }
  const bus = createBus({ service: 'test', logger, transport: await transportFromUrl(server.url) })
  onTestFinished(() => bus.stop())
  const schema = z.object({ key: z.string() })
  const options = { delivery: 'at-least-once' } as const
  for (let n = 0; n < 50; n++) {
    bus.handle(command(`plain-${n}`, { schema }), options, ignore)
    bus.handle(command(`ordered-${n}`, { schema, orderBy: ({ key }) => key }), options, ignore)
    bus.subscribe(event(`first-${n}`, { schema }), options, ignore)
    bus.subscribe(event(`second-${n}`, { schema }), options, ignore)
  }
  await bus.start()

  const count = async (list: string): Promise<number> => Number(await server.admin('eval', `length(${list}).`))
  expect(await count('rabbit_amqqueue:list_names()')).toBe(150 * 9 + 50 * 10)
  expect(await count('rabbit_amqqueue:consumers_all(<<"/">>)')).toBe(150 * 7 + 50 * 8)
  // Each connection has one for its pings, and a check of a binding may be under way.
  expect(await count('rabbit_channel:list()')).toBeLessThanOrEqual(150 * 2 + 50 + 3)
  expect(bus.health().status).toBe('healthy')
})
