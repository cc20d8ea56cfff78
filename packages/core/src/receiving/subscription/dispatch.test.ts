import { expect, it } from 'vitest'
import { z } from 'zod'
import { event } from '../../contracts/contract.js'
import { dispatch, handlerTableOf } from './dispatch.js'

const handlerOf = (name: string) => ({ contract: event(name, { schema: z.unknown() }), handler: () => name })

it('gives a message to the handler of its type, and one of no known type to the default handler', () => {
  const table = handlerTableOf(handlerOf('placed'), handlerOf('paid'))
  const chosen = ['paid', 'placed', 'com.example.paid', undefined].map((type) => dispatch(table, type).contract.name)
  expect(chosen).toEqual(['paid', 'placed', 'placed', 'placed'])
})
