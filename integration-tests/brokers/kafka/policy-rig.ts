/** A proxy in front of a Kafka broker, which answers CreateTopics as a service's policy would. */
import { once } from 'node:events'
import { connect, createServer, type AddressInfo, type Socket } from 'node:net'
import { ignore, type Transport } from '@waybill/core/transport'
import type { TestContext } from 'vitest'
import { kafka, type KafkaOptions } from 'waybill/kafka'
import { Decoder } from '../../../packages/kafka/src/client/protocol/decoder.js'
import { Encoder } from '../../../packages/kafka/src/client/protocol/encoder.js'

const API = { metadata: 3, createTopics: 19, describeConfigs: 32 }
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

export async function policyProxy(t: TestContext, url: string, policy: Policy): Promise<PolicyProxy> {
  const { hostname, port, host } = new URL(url)
  const requests: PolicyProxy['requests'] = []
  const sockets: Socket[] = []

  /** The frame for the broker. A refused request becomes a dry run, so that the answers keep their order. */
  function judge(frame: Buffer, edits: Map<number, (answer: Buffer) => Buffer>): Buffer {
    const decoder = new Decoder(frame)
    const [api, , id] = [decoder.int16(), decoder.int16(), decoder.int32(), decoder.name()]
    if (api === API.describeConfigs) edits.set(id, (answer) => hide(answer, policy.hidden ?? []))
    if (api === API.metadata) edits.set(id, (answer) => addBrokers(deny(answer, policy.denied), policy))
    if (api !== API.createTopics) return frame
    const header = frame.subarray(0, decoder.skip(4))
    const [name, partitions, replicas] = [decoder.name(), decoder.int32(), decoder.int16(), decoder.int32()]
    const config = Object.fromEntries(decoder.array(() => [decoder.name(), decoder.name()] as const))
    const timeoutMs = decoder.int32()
    const request = { name, partitions, replicas, config, validateOnly: frame.at(-1) === 1 }
    const original = structuredClone(request)
    const refusal = policy.create?.(request)
    requests.push({ ...original, refused: refusal !== undefined })
    if (refusal !== undefined) {
      const [code, message] = refusal
      edits.set(id, () => new Encoder(4096).int32(id).int32(0).int32(1).name(name).int16(code).name(message).written)
    }
    const encoder = new Encoder(4096).raw(header).int32(1).name(name).int32(partitions).int16(request.replicas).int32(0)
    encoder.int32(Object.keys(config).length)
    for (const [setting, value] of Object.entries(config)) encoder.name(setting).name(value)
    return encoder.int32(timeoutMs).int8(request.validateOnly || refusal ? 1 : 0).written
  }

  const server = createServer((client) => {
    const broker = connect(Number(port), hostname)
    const edits = new Map<number, (answer: Buffer) => Buffer>()
    sockets.push(client, broker)
    relay(client, broker, (frame) => judge(frame, edits))
    relay(broker, client, (frame) => edits.get(frame.readInt32BE())?.(frame) ?? frame)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.onTestFinished(() => {
    server.close()
    for (const socket of sockets) socket.destroy()
  })
  const socketFactory = ({ onConnect }: { onConnect: () => void }): Socket =>
    connect((server.address() as AddressInfo).port, '127.0.0.1', onConnect).setNoDelay()
  return { requests, transport: (options) => kafka({ hosts: [host], clientOptions: { socketFactory }, ...options }) }
}

function relay(from: Socket, to: Socket, edit: (frame: Buffer) => Buffer): void {
  let pending = Buffer.alloc(0)
  from.setNoDelay().on('error', ignore)
  from.on('close', () => to.destroy())
  from.on('data', (chunk: Buffer) => {
    pending = Buffer.concat([pending, chunk])
    while (pending.length >= 4 && pending.length >= 4 + pending.readInt32BE()) {
      const end = 4 + pending.readInt32BE()
      const frame = edit(pending.subarray(4, end))
      pending = pending.subarray(end)
      to.write(new Encoder(4 + frame.length).int32(frame.length).raw(frame).written)
    }
  })
}

/** Spoils the settings' names, which keeps every length as it is. */
function hide(answer: Buffer, names: readonly string[]): Buffer {
  for (const name of names) {
    const at = answer.indexOf(new Encoder(100).name(name).written)
    if (at >= 0) answer.write('_', at + 2)
  }
  return answer
}

function deny(answer: Buffer, topic: string | undefined): Buffer {
  const at = topic === undefined ? -1 : answer.indexOf(new Encoder(300).name(topic).written)
  if (at >= 0) answer.writeInt16BE(TOPIC_AUTHORIZATION_FAILED, at - 2)
  return answer
}

function addBrokers(answer: Buffer, { absentBrokers: how, brokers = 3 }: Policy): Buffer {
  const encoder = new Encoder(answer.length + 100)
  if (how === 'cordoned') {
    // The list of brokers follows the correlation id and the throttle time.
    encoder.raw(answer.subarray(0, 8)).int32(answer.readInt32BE(8) + brokers - 1)
    for (let id = 2; id <= brokers; id++) encoder.int32(id).name('127.0.0.1').int32(1).int16(-1)
    return encoder.raw(answer.subarray(12)).written
  }
  if (how !== 'down' || !answer.includes('__consumer_offsets')) return answer
  // A partition's replicas, in-sync replicas and offline replicas: [1], [1], [].
  const at = answer.lastIndexOf(new Encoder(20).int32(1).int32(1).int32(1).int32(1).int32(0).written)
  encoder.raw(answer.subarray(0, at)).int32(3).int32(1).int32(2).int32(3)
  return encoder.raw(answer.subarray(at + 8)).written
}
