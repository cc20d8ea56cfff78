/** An event's group that is first set up on the old broker after a cut. */
import { describe, expect, it } from 'vitest'
import { createBus, event, migrating, transportFromUrl, type Transport } from 'waybill'
import { memory } from 'waybill/memory'
import { z } from 'zod'
import { clearedAfterTest, silentLogger } from '../../support/connection.js'
import { stoppedAfterTest, uniqueName } from '../../support/fixture.js'
import { need, withLongTimeouts } from '../../support/servers.js'

const Paid = event('paid', { schema: z.int(), partitions: 1, orderBy: String })
const Other = event('other', { schema: z.int(), partitions: 1 })

describe.each(Object.entries((await need('kafka', 'rabbitmq', 'nats', 'sqs')) ?? {}))('%s', (_, url) => {
  it('refuses a new group without migrating, and no group that it had, nor one of another event', async () => {
    const from = clearedAfterTest(await transportFromUrl(withLongTimeouts(url)))
    const namespace = uniqueName()
    const start = async (service: string, transport: Transport, contract = Paid) => {
      const bus = stoppedAfterTest(createBus({ service, namespace, transport, logger: silentLogger }))
      bus.subscribe(contract, { delivery: 'at-least-once' }, () => undefined)
      await bus.start()
      return bus
    }
    await (await start('forgotten', from)).stop()
    await start('moved', migrating({ from, to: memory(), cutAt: new Date(Date.now() - 60_000) }))

    await expect(start('added', from)).rejects.toThrow(/Cannot set up .*"added".* Use migrating\(\)/)
    await start('forgotten', from)
    await start('added', from, Other)
  })
})
