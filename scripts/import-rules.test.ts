import { expect, it } from 'vitest'
import { circles, folderProblems, problemsOf, violation } from './import-rules.js'

it.each([
  ['core/src/sending/a.ts', '../receiving/b.js', 'sending may import only'],
  ['core/src/runtime/a.ts', '../routing/b.js', 'runtime may import only'],
  ['core/src/operations/a.ts', '../bus/b.js', 'operations may import only'],
  ['core/src/transport/kit/a.ts', '../../entry/index.js', 'transport may import only'],
  ['core/src/a.ts', './support/b.js', 'belongs in one of'],
  ['core/src/bus/a.ts', '@waybill/kafka', 'core may not import kafka'],
  ['cli/src/a.ts', 'waybill/transport', 'not the bundle'],
  ['nats/src/a.ts', '../../core/src/entry/index.js', 'leaves its package'],
  ['nats/src/a.ts', '@waybill/sqs/transport', 'only waybill/transport'],
  ['nats/src/a.ts', 'waybill', 'only waybill/transport'],
  ['memory/src/a.ts', '@waybill/core/internal', 'only waybill/transport'],
  ['sqs/src/conformance/a.ts', '@waybill/core', 'only waybill/transport'],
  ['conformance/src/client/a.ts', 'kafkajs/src/errors.js', 'of the kafka adapter'],
  ['kafka/src/client/a.ts', '@aws-sdk/client-sqs', 'of the sqs adapter'],
  ['rabbitmq/src/client.ts', 'amqplib', 'only client/ and conformance/'],
  ['nats/src/sending/a.ts', '@nats-io/jetstream', 'only client/ and conformance/'],
  ['kafka/src/client/protocol/a.ts', 'waybill/transport', 'nothing of Waybill'],
  ['kafka/src/client/a.ts', '../errors.js', 'nothing of its adapter'],
  ['kafka/src/sending/a.ts', '../client/pool.js', 'only through client/index.ts'],
])('refuses %s importing %s', (file, specifier, reason) => {
  expect(violation(`packages/${file}`, specifier)).toContain(reason)
})

it.each([
  ['core/src/receiving/failure/a.ts', '../../routing/b.js'],
  ['core/src/entry/index.ts', '../bus/a.js'],
  ['postgres/src/a.ts', '@waybill/core/internal'],
  ['kafka/src/client/a.ts', 'kafkajs'],
  ['kafka/src/client/protocol/a.ts', '../b.js'],
  ['kafka/src/a.ts', './client/index.js'],
  ['rabbitmq/src/conformance/probe.ts', 'amqplib'],
  ['nats/src/client/a.ts', 'waybill/transport'],
  ['nats/src/a.test.ts', '@waybill/core/internal'],
])('allows %s importing %s', (file, specifier) => {
  expect(violation(`packages/${file}`, specifier)).toBeUndefined()
})

const ONE_SHAPE = ['kafka', 'rabbitmq', 'nats', 'sqs'].flatMap((adapter) =>
  ['.', 'client', 'conformance', 'consuming/deeper', 'dead-letters', 'delays', 'sending', 'topology'].map((folder) =>
    `packages/${adapter}/src/${folder}/a.ts`.replace('/./', '/'),
  ),
)

it('holds the four adapters to the same subfolders', () => {
  expect(folderProblems(ONE_SHAPE)).toEqual([])
  expect(folderProblems(ONE_SHAPE.map((file) => file.replace('sqs/src/delays', 'sqs/src/waits')))).toEqual([
    'packages/sqs/src lacks the folder delays',
    "packages/sqs/src/waits is not one of an adapter's folders",
  ])
})

it('finds a circle through several folders, and takes a diamond for none', () => {
  const diamond = { 'a.ts': ['./b.js', './x/c.js'], 'b.ts': ['./d.js'], 'x/c.ts': ['../d.js'], 'd.ts': ['node:fs'] }
  expect(circles(new Map(Object.entries(diamond)))).toEqual([])
  expect(circles(new Map(Object.entries({ ...diamond, 'd.ts': ['./x/c.js'] })))).toEqual([
    'an import circle: d.ts -> x/c.ts -> d.ts',
  ])
})

it('reports the breaches of all three kinds of rule together', () => {
  const imports = new Map<string, string[]>(ONE_SHAPE.map((file) => [file, []]))
  expect(problemsOf(imports)).toEqual([])
  imports.set('packages/nats/src/extra/a.ts', ['waybill', './a.js'])
  expect(problemsOf(imports).join('\n')).toMatch(/only waybill\/transport\n.*adapter's folders\nan import circle/)
})
