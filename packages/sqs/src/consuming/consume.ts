import type { Consumer, Intake, Subscription } from '@waybill/core/transport'
import { BroadcastHeartbeat, type KeeperParts } from './broadcast/heartbeat.js'
import { QueueConsumer } from './queue-consumer.js'
import { DelayForwarder } from '../delays/forwarder.js'
import { QueueClient } from '../client/queue-client.js'
import { queuesOf, targetOf } from '../topology/queues.js'
import type { SqsSender } from '../sending/sender.js'

/** Beside a foreign queue, the part of the window that is kept for retries and redrives. */
const OWN_SHARE = 1 / 4

/** Opens all that looks after a subscription's queues, as one consumer. */
export async function consume(
  parts: KeeperParts & { readonly sender: SqsSender },
  subscription: Subscription,
  intake: Intake,
): Promise<Consumer> {
  const { aws, resolver, sender } = parts
  const { channel, broadcast } = subscription
  const { transient = false } = channel
  const find = async (name: string | undefined): Promise<QueueClient | undefined> =>
    name === undefined ? undefined : new QueueClient(aws, name, await resolver.queueUrl(name), channel)
  const names = queuesOf(subscription)
  const [foreign, own, wait] = await Promise.all([names.foreign, names.own, names.wait].map(find))

  const partOf = divide(intake)
  const ownShare = foreign === undefined ? 1 : own === undefined ? 0 : OWN_SHARE
  const members: Consumer[] = []
  if (foreign) members.push(new QueueConsumer(foreign, partOf(1 - ownShare), { transient, foreign: true }))
  if (own) members.push(new QueueConsumer(own, partOf(ownShare), { transient, foreign: false }))
  if (own && wait) members.push(new DelayForwarder(wait, { live: own.name, wait: wait.name }, sender, partOf(0)))
  if (own && broadcast)
    members.push(new BroadcastHeartbeat(parts, own.name, targetOf(channel), broadcast, (error) => intake.fail(error)))
  return {
    pause: () => members.forEach((member) => member.pause()),
    async close() {
      await Promise.all(members.map((member) => member.close()))
    },
  }
}

/** Makes intakes that each have a share of the window, and whose recovery does not hide another's trouble. */
function divide(intake: Intake): (share: number) => Intake {
  const troubles: unknown[] = []
  return (share) => {
    const index = troubles.push(undefined) - 1
    return {
      ...intake,
      window: {
        get messages(): number {
          return Math.max(1, Math.floor(intake.window.messages * share))
        },
        bytes: intake.window.bytes * share,
      },
      report(error): void {
        troubles[index] = error
        intake.report(troubles.find((trouble) => trouble !== undefined))
      },
    }
  }
}
