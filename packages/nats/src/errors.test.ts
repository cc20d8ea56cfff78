import { expect, it } from 'vitest'
import { Denied, JetStreamError, NotDelivered, sendFailure, TooLarge } from './errors.js'

it.each([
  [new NotDelivered('nothing listens'), 'unavailable'],
  [new JetStreamError(503, 10077, 'maximum messages exceeded'), 'full'],
  [new JetStreamError(400, 10002, 'resource limits exceeded for account'), 'unavailable'],
  [new JetStreamError(429, 10167, 'too many requests'), 'unavailable'],
  [new JetStreamError(400, 10054, 'message size exceeds maximum allowed'), 'invalid'],
  [new JetStreamError(400, 10097, 'header size exceeds maximum allowed of 64k'), 'invalid'],
  [new JetStreamError(503, 10077, 'message too large'), 'invalid'],
  [new TooLarge('too much'), 'invalid'],
  [new JetStreamError(400, 10109, 'invalid operation on sealed stream'), 'refused'],
  [new Denied('may not publish'), 'refused'],
  [new JetStreamError(503, 10077, 'input/output error'), 'unknown'],
  [new JetStreamError(409, 10158, 'duplicate message id is in process'), 'unknown'],
  [new Error('no answer'), 'unknown'],
])('counts a send that failed with %s as %s', (cause, status) => {
  expect(sendFailure(cause)).toEqual({ status, cause })
})
