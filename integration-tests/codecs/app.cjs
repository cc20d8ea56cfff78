// A service that answers each message on an existing topic with the same payload on another.
// `modules` holds what the test's entry file has loaded, with `require` or with `import`.
const { readFileSync } = require('node:fs')

module.exports = function createApp(modules) {
  const { createBus, event, json, kafka, kafkaTopic, avro, protobuf, confluent, schemaRegistry } = modules
  const { broker, namespace, url, files, charge, money, note } = JSON.parse(readFileSync('settings.json', 'utf8'))
  const descriptors = modules.createFileRegistry(modules.fromJson(modules.FileDescriptorSetSchema, files))
  const anything = { '~standard': { version: 1, vendor: 'test', validate: (value) => ({ value }) } }
  const codecs = {
    avro: avro(charge, { references: [money] }),
    protobuf: protobuf(descriptors.getMessage('shop.Order')),
    json: json(),
  }
  const registry = schemaRegistry({ url })
  const bus = createBus({ service: 'echo', namespace, transport: kafka({ hosts: [broker] }) })
  const contracts = {}
  for (const [format, inner] of Object.entries(codecs)) {
    const [In, Out] = ['in', 'out'].map((way) => {
      const topic = `${namespace}.${format}.${way}`
      const options = {
        registry,
        subject: `${topic}-value`,
        register: true,
        ...(format === 'json' && { jsonSchema: note }),
      }
      const contract = {
        schema: inner.schema ?? anything,
        codec: confluent(inner, options),
        existing: kafkaTopic(topic),
      }
      return (contracts[`${format}${way}`] = event(`${format}.${way}`, contract))
    })
    bus.subscribe(In, { delivery: 'at-least-once', from: 'beginning' }, async (payload, ctx) => {
      await ctx.publish(Out, payload)
    })
  }
  return { bus, ...contracts }
}
