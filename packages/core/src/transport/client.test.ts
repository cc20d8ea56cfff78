import { expect, it } from 'vitest'
import { loadedTransport } from './client.js'

function loadFailing(error: Error) {
  const adapter = {
    name: 'SQS',
    packages: ['a', 'b'],
    load: () => Promise.reject(error),
    describe: () => expect.fail(),
  }
  return loadedTransport(adapter, { connectTimeoutMs: 1, requestTimeoutMs: 1, sendTimeoutMs: 1, leaseMs: 1000 })
}

it('gives the install command for a missing client, and for no other failure', async () => {
  const missing = Object.assign(new Error('not found'), { code: 'ERR_MODULE_NOT_FOUND' })
  const refused = loadFailing(missing)
  await expect(refused).rejects.toMatchObject({ code: 'MISSING_CLIENT', cause: missing })
  await expect(refused).rejects.toThrow('npm install a b')
  const other = new SyntaxError('broken')
  await expect(loadFailing(other)).rejects.toBe(other)
})
