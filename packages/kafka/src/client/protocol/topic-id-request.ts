/** Version 10 of the Metadata request, the first that gives a topic's id. Brokers offer it from Kafka 2.8 on. */
import type { Exchange } from './broker.js'
import type { Decoder } from './decoder.js'
import { Encoder, MAX_VARINT_BYTES } from './encoder.js'
import { exchange } from './requests.js'

export const TOPIC_ID = { apiName: 'Metadata', apiKey: 3, apiVersion: 10 } as const
const NO_ID = Buffer.alloc(16)
const NO_TAGS = 0
/** The bytes of a request, apart from the topic's name and its length. */
const FIELD_BYTES = 23

/** In this version, each length is a varint that counts from 1, and each structure ends with its tagged fields. */
export function topicId(topic: string): Exchange {
  const encoder = new Encoder(FIELD_BYTES + MAX_VARINT_BYTES + topic.length)
  encoder.int8(NO_TAGS) // of the request's header, which kafkajs writes without them
  encoder
    .int8(2)
    .raw(NO_ID)
    .unsignedVarint(topic.length + 1)
  encoder.raw(Buffer.from(topic, 'latin1')).int8(NO_TAGS)
  encoder.int8(0).int8(0).int8(0) // whether to create it, and to list the rights on the cluster and on the topic
  return exchange(TOPIC_ID, encoder.int8(NO_TAGS), readTopicId)
}

function readTopicId(decoder: Decoder): { id: string | undefined; clientSideThrottleTime: number } {
  const skipText = (): number => decoder.skip(Math.max(0, decoder.unsignedVarint() - 1))
  const skipTags = (): void => {
    for (let left = decoder.unsignedVarint(); left > 0; left--) {
      decoder.unsignedVarint() // tag
      decoder.skip(decoder.unsignedVarint())
    }
  }
  skipTags() // of the response's header
  const clientSideThrottleTime = decoder.int32()
  for (let brokers = decoder.unsignedVarint() - 1; brokers > 0; brokers--) {
    decoder.skip(4) // node
    skipText() // host
    decoder.skip(4) // port
    skipText() // rack
    skipTags()
  }
  skipText() // cluster id
  decoder.skip(4) // controller
  decoder.unsignedVarint() // number of topics
  decoder.skip(2) // an error code, such as for an unknown topic, which then has no id
  skipText() // name
  const id = decoder.raw(NO_ID.length)
  return { id: id.equals(NO_ID) ? undefined : id.toString('base64url'), clientSideThrottleTime }
}
