import { expect, it } from 'vitest'
import { Denied, JetStreamError, NotDelivered, sendFailure, TooLarge } from './errors.js'

const answer = (code: number, err_code: number, description: string) =>
  new JetStreamError({ code, err_code, description })

it.each([
  [new NotDelivered('nothing listens'), 'unavailable'],
  [answer(503, 10077, 'maximum messages exceeded'), 'full'],
  [answer(400, 10002, 'resource limits exceeded for account'), 'unavailable'],
  [answer(429, 10167, 'too many requests'), 'unavailable'],
  [answer(400, 10054, 'message size exceeds maximum allowed'), 'invalid'],
  [answer(400, 10097, 'header size exceeds maximum allowed of 64k'), 'invalid'],
  [answer(503, 10077, 'message too large'), 'invalid'],
  [new TooLarge('too much'), 'invalid'],
  [answer(400, 10109, 'invalid operation on sealed stream'), 'refused'],
  [new Denied('may not publish'), 'refused'],
  [answer(503, 10077, 'input/output error'), 'unknown'],
  [answer(409, 10158, 'duplicate message id is in process'), 'unknown'],
  [new Error('no answer'), 'unknown'],
])('counts a send that failed with %s as %s', (cause, status) => {
  expect(sendFailure(cause)).toEqual({ status, cause })
})
