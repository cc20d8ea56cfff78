import fc from 'fast-check'
import { expect, test } from 'vitest'
import { deadLetterName, deduplicationId, groupId, liveName, siblingArn, toggleFifo } from './names.js'

test('the longest stem gives names that SQS takes', () => {
  const stem = 'x'.repeat(64)
  for (const ordered of [false, true]) {
    for (const name of [liveName(stem, ordered), deadLetterName(stem, ordered)]) {
      expect(name).toMatch(ordered ? /^[\w-]{1,75}\.fifo$/ : /^[\w-]{1,80}$/)
    }
    expect(toggleFifo(liveName(stem, ordered))).toBe(liveName(stem, !ordered))
  }
})

test('any key or id gives a group and a deduplication id that SQS takes', () => {
  const text = fc.oneof(
    fc.string({ unit: 'binary', minLength: 1 }),
    fc.string({ minLength: 1, maxLength: 255, size: 'max' }),
    fc.stringMatching(/^\w{127,130}$/),
  )
  fc.assert(
    fc.property(text, (value) => {
      expect(groupId(value)).toMatch(/^[!-~]{1,128}$/)
      expect(deduplicationId(value)).toMatch(/^[!-~]{1,128}$/)
      expect(deduplicationId(deduplicationId(`${value} `))).not.toBe(deduplicationId(`${value} `))
    }),
    { seed: 1 },
  )
})

test('the stored forms never change', () => {
  expect(deadLetterName('a_1', true)).toBe('a_1_dead.fifo')
  expect(groupId('account-1')).toBe('account-1')
  expect(groupId(' ')).toBe('sha256:36a9e7f1c95b82ffb99743e0c5c4ce95d83c9a430aac59f84ef3cbfab6145068')
})

test('a sibling keeps the partition, the region and the account', () => {
  expect(siblingArn('arn:aws-cn:sns:cn-north-1:123:a', 'sqs', 'b.fifo')).toBe('arn:aws-cn:sqs:cn-north-1:123:b.fifo')
})
