// The package's index loads the clients of key services, which are not installed.
import { SchemaRegistryClient } from '@confluentinc/schemaregistry/dist/schemaregistry-client.js'
import { AvroDeserializer, AvroSerializer } from '@confluentinc/schemaregistry/dist/serde/avro.js'
import { JsonDeserializer, JsonSerializer } from '@confluentinc/schemaregistry/dist/serde/json.js'
import { ProtobufDeserializer, ProtobufSerializer } from '@confluentinc/schemaregistry/dist/serde/protobuf.js'
import {
  SerdeType,
  SubjectNameStrategyType,
  type Deserializer,
  type Serializer,
  type SerializerConfig,
} from '@confluentinc/schemaregistry/dist/serde/serde.js'
import { createMutableRegistry } from '@bufbuild/protobuf'
import { OrderSchema } from '../../packages/protobuf/src/fixtures/shop/order_pb.js'

export { HeaderSchemaIdSerializer } from '@confluentinc/schemaregistry/dist/serde/serde.js'

export const MONEY = { type: 'record', name: 'shop.Money', fields: [{ name: 'cents', type: 'long' }] }

export const CHARGE = {
  type: 'record',
  name: 'shop.Charge',
  fields: [
    { name: 'id', type: 'string' },
    { name: 'amount', type: 'Money' },
    { name: 'note', type: ['null', 'string'], default: null },
    { name: 'at', type: { type: 'long', logicalType: 'timestamp-millis' } },
  ],
}

export const NOTE = { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] }

type Format = 'avro' | 'protobuf' | 'json'

export interface OtherParty {
  serializer(format: Format, config?: SerializerConfig): Serializer
  deserializer(format: Format): Deserializer
  /** Registers `CHARGE` for a topic, and `MONEY` for it to refer to. */
  registerCharge(topic: string): Promise<void>
  registerNote(topic: string): Promise<void>
}

/** Confluent's own client and serializers. By default, those for Avro and JSON write with a subject's latest version. */
export function otherParty(url: string): OtherParty {
  const client = new SchemaRegistryClient({ baseURLs: [url], createAxiosDefaults: { proxy: false } })
  const naming = { subjectNameStrategyType: SubjectNameStrategyType.TOPIC }
  const registry = createMutableRegistry(OrderSchema.file)
  return {
    serializer(format, config) {
      const protobuf = { ...naming, registry, autoRegisterSchemas: true, ...config }
      if (format === 'protobuf') return new ProtobufSerializer(client, SerdeType.VALUE, protobuf)
      const latest = { ...naming, useLatestVersion: true, validate: true, ...config }
      return new (format === 'avro' ? AvroSerializer : JsonSerializer)(client, SerdeType.VALUE, latest)
    },
    deserializer(format) {
      const classes = { avro: AvroDeserializer, protobuf: ProtobufDeserializer, json: JsonDeserializer }
      return new classes[format](client, SerdeType.VALUE, { ...naming, validate: true })
    },
    async registerCharge(topic) {
      await client.register('shop.Money', { schema: JSON.stringify(MONEY) }, false)
      const references = [{ name: 'shop.Money', subject: 'shop.Money', version: 1 }]
      await client.register(`${topic}-value`, { schema: JSON.stringify(CHARGE), references }, false)
    },
    async registerNote(topic) {
      await client.register(`${topic}-value`, { schemaType: 'JSON', schema: JSON.stringify(NOTE) }, false)
    },
  }
}
