import { startServer } from '@waybill/lab'
import { expect, test } from 'vitest'
import { command } from 'waybill'
import { z } from 'zod'
import { busesOf, eventually, range } from '../brokers/nats/rig.js'

test('a service with 200 ordered contracts starts on NATS, and each of them gets its message', async (context) => {
  const server = await startServer('nats')
  context.onTestFinished(() => server.stop())
  const contracts = range(200).map((n) => command(`post${n}`, { schema: z.string(), orderBy: (key) => key }))
  let handled = 0
  const bus = await busesOf(context).start(server.url, (bus) => {
    for (const contract of contracts)
      bus.handle(contract, { delivery: 'at-least-once' }, () => {
        handled++
      })
  })
  await Promise.all(contracts.map((contract) => bus.send(contract, 'key')))
  await eventually(() => expect([handled, bus.health().status]).toEqual([200, 'healthy']))
})
