/** The packed package beside a bare Kafka client with Confluent's serializers. The registry is a stand-in. */
import { create, toJson } from '@bufbuild/protobuf'
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt'
import { Kafka, logLevel, Partitioners } from 'kafkajs'
import { cp, mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { standInRegistry } from '../../packages/confluent/src/stand-in.fixture.js'
import { OrderSchema } from '../../packages/protobuf/src/fixtures/shop/order_pb.js'
import { unpack } from '../package/project.js'
import { withKafka } from '../support/broker-admin.js'
import { sharedTarball } from '../support/builds.js'
import { uniqueName } from '../support/fixture.js'
import { node, waybill } from '../support/installed-package.js'
import { need } from '../support/servers.js'
import { CHARGE, HeaderSchemaIdSerializer, MONEY, NOTE, otherParty } from './other-party.js'

const urls = await need('kafka')

const FORMATS = ['avro', 'protobuf', 'json'] as const
const MODULES = [
  ...['', '/kafka', '/avro', '/protobuf', '/confluent'].map((path) => `waybill${path}`),
  ...['@bufbuild/protobuf', '@bufbuild/protobuf/wkt'],
]
const LOADED = (load: string) => `Object.assign({}, ${MODULES.map((name) => `${load}('${name}')`).join(', ')})`
const ENTRIES = {
  'main.cjs': `require('./app.cjs')(${LOADED('require')}).bus.start()`,
  'main.mjs': `import createApp from './app.cjs'\nawait createApp(${LOADED('await import')}).bus.start()`,
  'cli.cjs': `module.exports = require('./app.cjs')(${LOADED('require')})`,
}

async function projectWith(peers: string[]): Promise<string> {
  const project = await mkdtemp(join(tmpdir(), 'waybill-codecs-'))
  onTestFinished(() => rm(project, { recursive: true, force: true }))
  await unpack(project, await sharedTarball(), peers)
  return project
}

it('waybill/confluent frames JSON with neither peer installed, in both module forms', async () => {
  const program = `
    import { createRequire } from 'node:module'
    for (const load of [createRequire(process.cwd() + '/'), (name) => import(name)]) {
      const [{ json }, { confluent }] = [await load('waybill'), await load('waybill/confluent')]
      console.log(confluent(json()).decode(Buffer.from('\\0\\0\\0\\0\\x01[7]'), { headers: {} })[0] + '')
    }`
  const result = await node(await projectWith([]), ['--input-type=module', '--eval', program])
  expect(result).toEqual({ code: 0, stdout: '7\n7\n', stderr: '' })
})

it.runIf(urls).each(['main.cjs', 'main.mjs'])(
  "%s reads and writes what Confluent's serializers do, on Kafka",
  async (entry) => {
    const brokerUrl = urls?.kafka ?? expect.unreachable()
    const [broker, namespace, { url }] = [new URL(brokerUrl).host, uniqueName(), await standInRegistry()]
    const topicOf = (format: string, way: string) => `${namespace}.${format}.${way}`
    const topics = FORMATS.flatMap((format) =>
      ['in', 'out'].map((way) => ({ topic: topicOf(format, way), numPartitions: 1 })),
    )
    await withKafka(brokerUrl, (admin) => admin.createTopics({ topics }))
    onTestFinished(() =>
      withKafka(brokerUrl, async (admin) => {
        await admin.deleteTopics({ topics: (await admin.listTopics()).filter((name) => name.includes(namespace)) })
      }),
    )

    const project = await projectWith(['kafkajs', 'avsc', '@bufbuild/protobuf'])
    const file = [...OrderSchema.file.dependencies, OrderSchema.file].map(({ proto }) => proto)
    const files = toJson(FileDescriptorSetSchema, create(FileDescriptorSetSchema, { file }))
    const settings = JSON.stringify({ broker, namespace, url, files, charge: CHARGE, money: MONEY, note: NOTE })
    for (const [name, text] of Object.entries({ ...ENTRIES, 'settings.json': settings }))
      await writeFile(join(project, name), text)
    await cp(new URL('app.cjs', import.meta.url), join(project, 'app.cjs'))

    const them = otherParty(url)
    await them.registerCharge(topicOf('avro', 'in'))
    await them.registerNote(topicOf('json', 'in'))
    const payloads = {
      avro: { id: 'é', amount: { cents: 5 }, note: null, at: 1_769_860_800_000 },
      protobuf: create(OrderSchema, { total: { cents: 2n ** 63n - 1n }, signature: Buffer.of(255) }),
      json: { text: '😀' },
    }
    const kafka = new Kafka({ brokers: [broker], logLevel: logLevel.NOTHING })
    const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner })
    const consumer = kafka.consumer({ groupId: namespace, maxWaitTimeInMs: 100 })
    await Promise.all([producer.connect(), consumer.connect()])
    onTestFinished(async () => {
      await Promise.all([producer.disconnect(), consumer.disconnect()])
    })
    await producer.send({ topic: topicOf('avro', 'in'), messages: [{ value: 'not Avro' }] })
    for (const format of FORMATS) {
      const [topic, headers] = [topicOf(format, 'in'), {}]
      const inPrefix = await them.serializer(format).serialize(topic, payloads[format])
      const inHeader = them.serializer(format, { schemaIdSerializer: HeaderSchemaIdSerializer })
      const value = await inHeader.serialize(topic, payloads[format], headers)
      await producer.send({ topic, messages: [{ value: inPrefix }, { value, headers }] })
    }

    const service = node(project, [entry])
    const answers = { avro: [] as unknown[], protobuf: [] as unknown[], json: [] as unknown[] }
    await consumer.subscribe({ topics: FORMATS.map((format) => topicOf(format, 'out')), fromBeginning: true })
    await consumer.run({
      async eachMessage({ topic, message }) {
        const format = FORMATS.find((each) => topic === topicOf(each, 'out')) ?? expect.unreachable()
        answers[format].push(await them.deserializer(format).deserialize(topic, message.value ?? Buffer.of()))
      },
    })
    await expect
      .poll(() => (service.child.exitCode === null ? answers : service.output))
      .toEqual(Object.fromEntries(FORMATS.map((format) => [format, [payloads[format], payloads[format]]])))
    if (entry !== 'main.cjs') return

    const command = (...args: string[]) => waybill(project, ...args, '--app', 'cli.cjs')
    const typed = { id: 'typed', amount: { cents: '7' }, at: '1970-01-01T00:00:01Z' }
    expect(await command('send', 'avro.out', JSON.stringify(typed))).toMatchObject({ code: 0 })
    await expect.poll(() => answers.avro[2]).toEqual({ id: 'typed', amount: { cents: 7 }, note: null, at: 1000 })
    await expect
      .poll(async () => (await command('dlq', 'show', 'avro.in')).stdout)
      .toContain("lacks Confluent's prefix")
  },
)
