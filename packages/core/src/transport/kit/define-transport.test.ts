import { inspect } from 'node:util'
import { expect, it } from 'vitest'
import { z } from 'zod'
import type { ConnectionContext, Transport } from '../spi/transport.js'
import { defineOptions } from './define-options.js'
import { defineTransport } from './define-transport.js'
import { parseBrokerUrl } from './url.js'

function failingToLoad(error: Error) {
  return defineTransport({
    name: 'Acme',
    packages: ['a', 'b'],
    ...defineOptions({ transport: 'Acme', schema: z.strictObject({ password: z.string().optional() }) }),
    load: (): Promise<never> => Promise.reject(error),
    describe: () => ({ address: 'acme://' }) as Transport,
  })
}

const missing = Object.assign(new Error('not found'), { code: 'ERR_MODULE_NOT_FOUND' })

it('gives the install command for a missing client, and for no other failure', async () => {
  const url = parseBrokerUrl('acme://')
  const refused = failingToLoad(missing).fromUrl(url)
  await expect(refused).rejects.toMatchObject({ code: 'MISSING_CLIENT', cause: missing })
  await expect(refused).rejects.toThrow('npm install a b')
  const other = new SyntaxError('broken')
  await expect(failingToLoad(other).fromUrl(url)).rejects.toBe(other)
})

it('makes a transport that holds no secret, and loads its client only to connect', async () => {
  const transport = failingToLoad(missing).create({ password: 'hunter2', leaseMs: 1234 })
  expect(transport).toMatchObject({ name: 'Acme', address: 'acme://', timing: { leaseMs: 1234 } })
  expect(inspect(transport, { depth: 9 })).not.toContain('hunter2')
  await expect(transport.connect({} as ConnectionContext)).rejects.toMatchObject({ code: 'MISSING_CLIENT' })
})
