import {
  existingOn,
  ignore,
  lifetime,
  planOf,
  systemClock,
  type Channel,
  type Connection,
  type ForeignResource,
  type Probe,
  type Subscription,
  type Transport,
} from '@waybill/core/internal'
import { randomUUID } from 'node:crypto'
import { setTimeout as delay } from 'node:timers/promises'
import type { Flaw } from './flaw.js'
import { deliveries, type Changes } from './wrap.js'

function topicNamed(name: string): Channel {
  return { kind: 'event', contract: name, name, ordered: false, partitions: undefined, retentionMs: Infinity }
}

function adopted(channel: Channel): Channel {
  const existing = existingOn(channel, 'memory')
  return existing === undefined ? channel : { ...topicNamed(existing.name), ordered: channel.ordered }
}

/** A topic with one group, which is the other service. */
async function foreignTopic(name: string, probe: Probe, transport: Transport): Promise<ForeignResource> {
  const controller = lifetime()
  const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore }
  const context = {
    service: 'legacy',
    logger,
    clock: systemClock,
    signal: controller.signal,
    lost: ignore,
    report: ignore,
  }
  const connection = await transport.connect(context)
  const group: Subscription = {
    channel: topicNamed(name),
    group: 'legacy',
    name,
    queues: ['source', 'retry', 'dead-letters'],
  }
  for (const resource of planOf(connection.topology, group)) await connection.topology.apply(resource)
  const bodies: Uint8Array[] = []
  await connection.consume(group, {
    window: { messages: Infinity, bytes: Infinity },
    acksFirst: false,
    deliver: ({ message }) => bodies.push(message.body),
    recall: () => Promise.resolve(),
    report: ignore,
    fail: ignore,
    gap: ignore,
  })
  return {
    resource: { transport: 'memory', kind: 'topic', name },
    stableIds: true,
    send: (body) => probe.sendRaw(group.channel, body),
    take: () => delay(20).then(() => bodies.splice(0)),
    destroy: () => Promise.resolve().then(() => controller.abort()),
  }
}

/** A sound broker that adopts topics, as a log does. `flaw` changes its connections. */
function adopting(flaw: (sound: Connection) => Partial<Connection> = () => ({})): Changes {
  const reader = (subscription: Subscription): Subscription => ({
    ...subscription,
    channel: adopted(subscription.channel),
    from: subscription.channel.kind === 'command' ? 'beginning' : subscription.from,
  })
  return {
    probe: (real, transport) => ({ existing: (_, name) => foreignTopic(name, real, transport) }),
    connection(real) {
      const { topology } = real
      const sound: Connection = {
        ...real,
        topology: {
          ...topology,
          planChannel: (channel) =>
            topology.planChannel(adopted(channel)).map((each) => ({ ...each, existing: adopted(channel) !== channel })),
          planSubscription: (subscription) => topology.planSubscription(reader(subscription)),
        },
        send: (channel, batch) => real.send(adopted(channel), batch),
      }
      return { ...sound, ...flaw(sound) }
    },
  }
}

export const existingFlaws: readonly Flaw[] = [
  {
    name: 'retries-through-a-foreign-topic',
    caughtBy: 'existing.private-retries.event',
    detail: /^the other consumer got the retry/,
    sound: adopting,
    broken: () =>
      adopting((sound) => ({ defer: ({ channel }, message) => sound.send(channel, [message]).then(ignore) })),
  },
  {
    name: 'redrives-through-a-foreign-topic',
    caughtBy: 'existing.private-retries.command',
    detail: /^the other consumer got the dead letter or the redrive/,
    sound: adopting,
    broken: () =>
      adopting((sound) => ({
        deadLetters: (subscription) => ({
          ...sound.deadLetters(subscription),
          requeue: (message) => sound.send(subscription.channel, [message]).then(ignore),
        }),
      })),
  },
  {
    name: 'creates-a-foreign-topic',
    caughtBy: 'existing.never-created.event',
    detail: /^Missing expected rejection: a handler started without the resource/,
    sound: adopting,
    broken: () =>
      adopting(({ topology }) => ({
        topology: {
          ...topology,
          planChannel: (channel) => topology.planChannel(channel).map((each) => ({ ...each, existing: false })),
        },
      })),
  },
  {
    name: 'wraps-what-it-sends-to-others',
    caughtBy: 'existing.plain-json.command',
    detail: /^Timed out waiting for Waybill's message to reach the other consumer, which has: .*\{"data":/,
    sound: adopting,
    broken: () =>
      adopting((sound) => ({
        send: (channel, batch) =>
          sound.send(
            channel,
            batch.map((message) => ({
              ...message,
              body: Buffer.from(`{"data":${Buffer.from(message.body).toString()}}`),
            })),
          ),
      })),
  },
  {
    name: 'makes-up-a-broker-id',
    caughtBy: 'existing.message-ids',
    detail: /^Expected values to be strictly deep-equal/,
    sound: adopting,
    broken: () => ({ ...adopting(), ...deliveries(() => ({ brokerId: randomUUID() })) }),
  },
]
