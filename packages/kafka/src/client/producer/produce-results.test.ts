import { expect, test } from 'vitest'
import { Code, errorFor } from '../errors.js'
import { unconfirmed } from './produce-results.js'

test.each([
  ['MESSAGE_TOO_LARGE', 'invalid'],
  ['RECORD_LIST_TOO_LARGE', 'invalid'],
  ['INVALID_RECORD', 'refused'],
  ['INVALID_TIMESTAMP', 'refused'],
  ['TOPIC_AUTHORIZATION_FAILED', 'refused'],
  ['POLICY_VIOLATION', 'refused'],
  ['UNSUPPORTED_FOR_MESSAGE_FORMAT', 'refused'],
  ['CORRUPT_MESSAGE', 'unavailable'],
  ['OUT_OF_ORDER_SEQUENCE_NUMBER', 'unavailable'],
  ['UNKNOWN_SERVER_ERROR', 'unknown'],
  ['NOT_ENOUGH_REPLICAS', 'unavailable'],
  ['LEADER_NOT_AVAILABLE', 'unknown'],
] as const)('a record that is answered with %s is %s', (name, status) => {
  expect(unconfirmed(errorFor(Code[name], 'a topic')).status).toBe(status)
})
