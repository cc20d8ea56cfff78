import { expect, it } from 'vitest'
import { loadClient } from './client.js'

it('gives the install command for a missing client, and for no other failure', async () => {
  const missing = Object.assign(new Error('not found'), { code: 'ERR_MODULE_NOT_FOUND' })
  const refused = loadClient('SQS', ['a', 'b'], () => Promise.reject(missing))
  await expect(refused).rejects.toMatchObject({ code: 'MISSING_CLIENT', cause: missing })
  await expect(refused).rejects.toThrow('npm install a b')
  const other = new SyntaxError('broken')
  await expect(loadClient('SQS', ['a'], () => Promise.reject(other))).rejects.toBe(other)
})
