import type { Guarantee } from '@waybill/conformance/report'
import { channel, command, createBus, query, type Bus, type Contract } from '@waybill/core'
import { applicationOf } from '@waybill/core/operating'
import { memory } from '@waybill/memory'
import assert from 'node:assert/strict'
import { expect, it } from 'vitest'
import { z } from 'zod'
import { reliesOn } from './reliance.js'

const ROWS: Guarantee[] = ['channels', 'repair', 'parked-keys', 'batches', 'requests']

const schema = z.object({ key: z.string() })
const Post = command('post', { schema, orderBy: ({ key }) => key })
const Orders = channel('orders', { events: { placed: { schema } } })
const Quote = query('quote', { schema, reply: z.null() })
const delivery = 'at-least-once'
const handler = (): null => null

it.each<[string, Guarantee[], Contract[], ((bus: Bus) => unknown)?]>([
  ['a sender of a command', [], [Post]],
  ['a sender of one type', ['channels'], [Orders.events.placed]],
  ['an asker', ['requests'], [Quote]],
  ['a handler', ['repair'], [], (bus) => bus.handle(Post, { delivery }, handler)],
  [
    'a subscriber of a channel',
    ['channels', 'repair'],
    [],
    (bus) => bus.subscribe(Orders, { delivery }, { placed: handler }),
  ],
  [
    'a handler that parks',
    ['repair', 'parked-keys'],
    [],
    (bus) => bus.handle(Post, { delivery, onDeadLetter: 'park-key' }, handler),
  ],
  ['a batch handler', ['repair', 'batches'], [], (bus) => bus.handleBatch(Post, { delivery }, handler)],
  ['a responder', ['requests'], [], (bus) => bus.respond(Quote, { delivery }, handler)],
])('%s relies on %j', (_, rows, sends, register) => {
  const store = { kind: 'store', open: () => assert.fail('The bus is never started') } as const
  const bus = createBus({ service: 'shop', transport: memory(), store, sends })
  register?.(bus)
  const application = applicationOf(bus) ?? assert.fail()
  expect(ROWS.filter((row) => reliesOn(application, row))).toEqual(rows)
})
