import { expect, test } from 'vitest'
import { resultOfClose } from './errors.js'

const closed = (code: number, text: string) => Object.assign(new Error(text), { code })
const tooLarge = closed(406, 'PRECONDITION_FAILED - message size 5000 is larger than configured max size 4096')
const denied = closed(403, "ACCESS_REFUSED - write access to exchange 'pay' refused")

test.each([
  [tooLarge, 4097, true, 'invalid'],
  [tooLarge, 4096, false, 'unknown'],
  [denied, 5000, false, 'refused'],
  [denied, 5000, true, 'unknown'],
])('after %s, a body of %i bytes (channel had access: %s) is %s', (cause, bytes, hadAccess, status) => {
  expect(resultOfClose(cause, bytes, hadAccess).status).toBe(status)
})
