import { expect, it } from 'vitest'
import { waybill } from '../support/installed-package.js'
import { userProject } from './project.js'

const { project, write } = await userProject()

/** The bus is told of none of these contracts, as in a service that only sends. */
const app = (fields: string) => `
import { channel, command, createBus, event, query } from 'waybill'
import { memory } from 'waybill/memory'
import { z } from 'zod'

const schema = z.object({ account: z.string(), ${fields} })
const Charge = command('charge', { schema, orderBy: ({ account }) => account })
const Charged = event('charged', { schema })
const Quote = query('quote', { schema: z.string(), reply: schema })
const Orders = channel('orders', { events: { paid: { schema } } })

export default createBus({ service: 'shop', transport: memory() })
`

it('fails the check of a service that only sends, when cents becomes two required strings', async () => {
  const run = async (name: string, fields: string) => {
    const file = await write('bus.mjs', app(fields))
    return waybill(project, 'contracts', name, '--app', file, '--json')
  }
  expect(await run('snapshot', 'cents: z.int()')).toMatchObject({ code: 0, stderr: '' })
  expect(await run('check', 'cents: z.int(), note: z.string().optional()')).toMatchObject({ code: 0, stderr: '' })
  const { code, stdout } = await run('check', 'amount: z.string(), currency: z.string()')
  const findings = [{ payload: { cents: expect.any(Number) as number } }, { affects: 'old-readers' }]
  const contracts = ['charge', 'charged', 'orders', 'quote'].map((name) => ({ name, deployOrder: 'none', findings }))
  expect([code, JSON.parse(stdout)]).toMatchObject([1, { ok: false, contracts }])
})
