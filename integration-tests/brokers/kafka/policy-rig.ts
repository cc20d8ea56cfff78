/** Plays a hosted service's policy in front of the lab's broker. */
import type { Transport } from '@waybill/core/internal'
import type { TestContext } from 'vitest'
import { kafka, type KafkaOptions } from 'waybill/kafka'
import { Decoder } from '../../../packages/kafka/src/client/protocol/decoder.js'
import { Encoder } from '../../../packages/kafka/src/client/protocol/encoder.js'
import { TOPIC_ID } from '../../../packages/kafka/src/client/protocol/topic-id-request.js'
import { Api, kafkaProxy } from './proxy.js'
import { url } from './rig.js'

const TOPIC_AUTHORIZATION_FAILED = 29

interface TopicRequest {
  readonly name: string
  readonly partitions: number
  replicas: number
  readonly config: Record<string, string>
  readonly validateOnly: boolean
}

export type Refusal = [code: number, message: string]

export interface Policy {
  /** What it does not refuse goes on to the broker, with any changes that it made. */
  readonly create?: (request: TopicRequest) => Refusal | undefined
  /** Settings that DescribeConfigs does not show. */
  readonly hidden?: readonly string[]
  /** Adds brokers that take no replicas: to the list of those that are up, or to the replicas of the offsets topic. */
  readonly absentBrokers?: 'cordoned' | 'down'
  /** How many brokers a cluster with cordoned ones has. Default: 3. */
  readonly brokers?: number
  /** A topic whose metadata the account may not see. */
  readonly denied?: string
}

interface PolicyProxy {
  readonly transport: (options?: Partial<KafkaOptions>) => Transport
  /** Each request as it came, and whether the policy refused it. */
  readonly requests: (TopicRequest & { refused: boolean })[]
}

export async function policyProxy(t: TestContext, policy: Policy): Promise<PolicyProxy> {
  const proxy = await kafkaProxy(t, url)
  const requests: PolicyProxy['requests'] = []

  proxy.onRequest = ({ api, request: frame }) => {
    if (api !== Api.CreateTopics) return undefined
    const decoder = new Decoder(frame)
    decoder.skip(8) // API, version, correlation id
    decoder.name() // client id
    const header = frame.subarray(0, decoder.skip(4))
    const [name, partitions, replicas] = [decoder.name(), decoder.int32(), decoder.int16(), decoder.int32()]
    const config = Object.fromEntries(decoder.array(() => [decoder.name(), decoder.name()] as const))
    const timeoutMs = decoder.int32()
    const request = { name, partitions, replicas, config, validateOnly: frame.at(-1) === 1 }
    const original = structuredClone(request)
    const refusal = policy.create?.(request)
    requests.push({ ...original, refused: refusal !== undefined })
    const encoder = new Encoder(4096)
    if (refusal !== undefined) {
      const [code, message] = refusal
      return { respond: encoder.int32(0).int32(1).name(name).int16(code).name(message).written }
    }
    encoder.raw(header).int32(1).name(name).int32(partitions).int16(request.replicas).int32(0)
    encoder.int32(Object.keys(config).length)
    for (const [setting, value] of Object.entries(config)) encoder.name(setting).name(value)
    return { forward: encoder.int32(timeoutMs).int8(Number(request.validateOnly)).written }
  }
  proxy.onResponse = ({ api, request, response }) => {
    if (api === Api.DescribeConfigs) return hide(response, policy.hidden ?? [])
    // The response with a topic's id has another layout, and the client reads nothing else from it.
    const isMetadata = api === Api.Metadata && request.readInt16BE(2) !== TOPIC_ID.apiVersion
    return isMetadata ? addBrokers(deny(response, policy.denied), policy) : undefined
  }
  return { requests, transport: (options) => kafka({ hosts: [new URL(url).host], ...proxy.options, ...options }) }
}

/** Spoils the settings' names, which keeps every length as it is. */
function hide(response: Buffer, names: readonly string[]): Buffer {
  for (const name of names) {
    const at = response.indexOf(new Encoder(100).name(name).written)
    if (at >= 0) response.write('_', at + 2)
  }
  return response
}

function deny(response: Buffer, topic: string | undefined): Buffer {
  const at = topic === undefined ? -1 : response.indexOf(new Encoder(300).name(topic).written)
  if (at >= 0) response.writeInt16BE(TOPIC_AUTHORIZATION_FAILED, at - 2)
  return response
}

function addBrokers(response: Buffer, { absentBrokers: how, brokers = 3 }: Policy): Buffer {
  const encoder = new Encoder(response.length + 100)
  if (how === 'cordoned') {
    // The list of brokers follows the throttle time.
    encoder.raw(response.subarray(0, 4)).int32(response.readInt32BE(4) + brokers - 1)
    for (let id = 2; id <= brokers; id++) encoder.int32(id).name('127.0.0.1').int32(1).int16(-1)
    return encoder.raw(response.subarray(8)).written
  }
  if (how !== 'down' || !response.includes('__consumer_offsets')) return response
  // A partition's replicas, in-sync replicas and offline replicas: [1], [1], [].
  const at = response.lastIndexOf(new Encoder(20).int32(1).int32(1).int32(1).int32(1).int32(0).written)
  encoder.raw(response.subarray(0, at)).int32(3).int32(1).int32(2).int32(3)
  return encoder.raw(response.subarray(at + 8)).written
}
