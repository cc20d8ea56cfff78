import { expect, test } from 'vitest'
import { parseAnswer } from './answer.js'
import { requestError } from '../errors.js'

test('nulls are left out and binary values are bytes, as with the SDK', () => {
  const text = '{"Messages":[{"Body":"null","Attributes":null,"MessageAttributes":{"a":{"BinaryValue":"AQI="}}}]}'
  expect(parseAnswer({ statusCode: 200, headers: {} }, text)).toStrictEqual({
    Messages: [{ Body: 'null', MessageAttributes: { a: { BinaryValue: Buffer.of(1, 2) } } }],
  })
})

test.each([
  [
    400,
    'AWS.SimpleQueueService.NonExistentQueue;Sender',
    '{"__type":"com.amazonaws.sqs#QueueDoesNotExist"}',
    'missing',
  ],
  [400, undefined, '{"__type":"com.amazonaws.sqs#RequestThrottled","message":"slow down"}', 'busy'],
  [400, undefined, '{"__type":"InvalidMessageContents"}', 'invalid'],
  [403, 'AccessDenied;Sender', '{}', 'denied'],
  [503, undefined, '<html>', 'unknown'],
  [200, undefined, '<html>', 'unknown'],
  [302, undefined, '', 'unknown'],
])('status %s with %s and %s is %s', (statusCode, code, text, fault) => {
  expect.assertions(1)
  try {
    parseAnswer({ statusCode, headers: { 'x-amzn-query-error': code } }, text)
  } catch (error) {
    expect(requestError(error).fault).toBe(fault)
  }
})
