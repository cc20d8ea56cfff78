import { expect, it } from 'vitest'
import { command, event } from 'waybill'
import { createTestKit } from 'waybill/testing'
import { z } from 'zod'
import { busOn } from './setup.js'

const Charge = command('charge', { schema: z.int() })
const Charged = event('charged', { schema: z.int() })

it("runs an application with routes, if each has the kit's transport", async () => {
  const kit = createTestKit()
  const bus = busOn(kit, { routes: [{ contracts: [Charged], transport: kit.transport }] })
  bus.handle(Charge, { delivery: 'at-least-once' }, (cents, ctx) => ctx.publish(Charged, cents))
  const retry = { attempts: 2, delayMs: 60_000 }
  bus.subscribe(Charged, { delivery: 'at-least-once', retry }, () => Promise.reject(new Error('no')))
  await bus.start()
  await bus.send(Charge, 500)
  await kit.idle()
  expect([kit.sent(Charged).length, kit.deadLetters(Charged)]).toEqual([1, []])
  await kit.drain()
  expect(kit.deadLetters(Charged)).toMatchObject([{ payload: 500, attempts: 2 }])
})
