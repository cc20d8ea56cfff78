import { expect, it } from 'vitest'
import { z } from 'zod'
import { event, type Contract } from '../../contracts/contract.js'
import { channel } from '../../contracts/shared-channel.js'
import { dispatch, handlerTableOf } from './dispatch.js'

const schema = z.unknown()
const events = { placed: { schema }, paid: { schema, type: 'com.example.paid' } }
const chosen = (contract: Contract, message: object) => {
  const { name, handler } = dispatch(
    handlerTableOf(contract, () => 'batch'),
    { headers: {}, body: new Uint8Array(), ...message },
  )
  return name ?? handler
}

it('gives a message to the handler of its type, and never one of another type', () => {
  const types = ['orders.placed', 'com.example.paid', 'orders.paid', 'orders', 'constructor', undefined]
  expect(types.map((type) => chosen(channel('orders', { events }), { type }))).toEqual([
    'placed',
    'paid',
    ...Array<string>(4).fill('unknown'),
  ])
})

it("reads the type from the channel's typeHeader, and from the attribute only if that header is absent", () => {
  const orders = channel('orders', { events, typeHeader: '__TypeId__' })
  expect(chosen(orders, { type: 'orders.placed', headers: { __TypeId__: 'com.example.paid' } })).toBe('paid')
  expect(chosen(orders, { type: 'orders.placed', headers: { __TypeId__: 'other' } })).toBe('unknown')
  expect(chosen(orders, { type: 'orders.placed' })).toBe('placed')
})

it('gives a contract that is no channel every message, whatever type it names', () => {
  expect(chosen(event('placed', { schema }), { type: 'com.example.paid' })).toBe('batch')
})
