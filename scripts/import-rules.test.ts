import { expect, it } from 'vitest'
import { violation } from './import-rules.js'

it.each([
  ['packages/core/src/sending/a.ts', '../receiving/b.js'],
  ['packages/core/src/support/a.ts', '../index.js'],
  ['packages/core/src/bus/a.ts', '@waybill/kafka'],
  ['packages/nats/src/a.ts', '@waybill/sqs/transport'],
  ['packages/nats/src/a.ts', '../../core/src/index.js'],
  ['packages/nats/src/a.ts', 'waybill'],
  ['packages/conformance/src/a.ts', 'kafkajs/src/errors.js'],
  ['packages/kafka/src/a.ts', '@aws-sdk/client-sqs'],
])('refuses %s importing %s', (file, specifier) => {
  expect(violation(file, specifier)).toBeTypeOf('string')
})

it.each([
  ['packages/core/src/receiving/a.ts', '../sending/b.js'],
  ['packages/core/src/index.ts', './bus/a.js'],
  ['packages/kafka/src/a.ts', 'kafkajs'],
  ['packages/kafka/src/a.ts', '@waybill/core/transport'],
])('allows %s importing %s', (file, specifier) => {
  expect(violation(file, specifier)).toBeUndefined()
})
