import { expect, test } from 'vitest'
import { ClientError, Code, errorFor, notStored } from './client/index.js'
import { toWaybillError } from './errors.js'
import { toSendResult } from './sending/sender.js'

test.each([
  ['INVALID_SESSION_TIMEOUT', 'UNSUPPORTED', 'leaseMs'],
  ['OFFSET_METADATA_TOO_LARGE', 'UNSUPPORTED', 'offset.metadata.max.bytes'],
  ['UNSUPPORTED_SASL_MECHANISM', 'AUTHENTICATION_FAILED', 'saslMechanism'],
] as const)("the broker's %s is %s, and names %s", (name, code, setting) => {
  const cause = errorFor(Code[name], 'a group')
  expect(toWaybillError(cause)).toMatchObject({ code, cause, message: expect.stringContaining(setting) as unknown })
})

test('an account that gets no producer id has its sends refused, with the rights that it needs', () => {
  const cause = errorFor(Code.CLUSTER_AUTHORIZATION_FAILED, 'the cluster')
  expect(toSendResult(notStored(new ClientError('no-producer-id', 'No id.', { cause })))).toMatchObject({
    status: 'refused',
    cause: { code: 'BROKER_ERROR', message: expect.stringContaining('IdempotentWrite') as unknown },
  })
})

test('an error with no known fix keeps its code from the broker', () => {
  const error = errorFor(Code.UNKNOWN_TOPIC_OR_PARTITION, 'a topic')
  expect(toWaybillError(error)).toBe(error)
})
