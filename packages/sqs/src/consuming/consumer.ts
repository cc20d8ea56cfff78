import type { Consumer, Intake, Subscription } from 'waybill/transport'
import type { QueueClient } from '../client/queue-client.js'
import type { Resolver } from '../client/resolver.js'
import { DelayForwarder } from '../delays/delay-forwarder.js'
import type { SqsSender } from '../sending/sender.js'
import { queuesOf, targetOf } from '../topology/queues.js'
import type { SqsTopology } from '../topology/topology.js'
import { BroadcastHeartbeat } from './broadcast/heartbeat.js'
import { QueueConsumer } from './queue-consumer.js'

/** Beside a foreign queue, the share of the prefetch window that is kept for retries and redrives. */
const OWN_SHARE = 1 / 4
/** With `takesWaiting`, the share that is kept for the wait queue. The other queues divide the rest. */
const WAIT_SHARE = 1 / 2

/** Starts everything that works on a subscription's queues, and returns it as one consumer. */
export async function consume(
  { resolver, topology, sender }: { resolver: Resolver; topology: SqsTopology; sender: SqsSender },
  subscription: Subscription,
  intake: Intake,
): Promise<Consumer> {
  const { channel, broadcast } = subscription
  const names = queuesOf(subscription)
  const find = async (name?: string): Promise<QueueClient | undefined> => (name ? resolver.queue(name) : undefined)
  const [foreign, own, wait] = await Promise.all([names.foreign, names.own, names.wait].map(find))

  const takesWaiting = wait !== undefined && intake.takesWaiting === true
  const liveShare = takesWaiting ? 1 - WAIT_SHARE : 1
  const ownShare = liveShare * (foreign === undefined ? 1 : own === undefined ? 0 : OWN_SHARE)
  const parts: Consumer[] = []
  if (foreign) parts.push(new QueueConsumer(foreign, intake, { channel, share: liveShare - ownShare, foreign: true }))
  if (own) parts.push(new QueueConsumer(own, intake, { channel, share: ownShare, foreign: false }))
  if (takesWaiting) parts.push(new QueueConsumer(wait, intake, { channel, share: WAIT_SHARE, foreign: false }))
  else if (own && wait) parts.push(new DelayForwarder(wait, own.name, sender, intake))
  if (own && broadcast) {
    const topic = channel.addressed === true ? undefined : targetOf(channel)
    const deleteOrphans = (): Promise<void> =>
      topology.deleteOrphans({ name: own.name, topic, prefix: broadcast.prefix }, 'next')
    parts.push(new BroadcastHeartbeat(own, broadcast.lingerMs, intake, deleteOrphans))
  }
  return {
    pause: () => parts.forEach((part) => part.pause()),
    async close() {
      await Promise.all(parts.map((part) => part.close()))
    },
  }
}
