import type { Topology } from '@waybill/core/transport'
import type { Client } from './client.js'
import {
  createDurables,
  deleteDurables,
  inspectDurables,
  liveResource,
  waitingResource,
  type DurablesResource,
} from './durables.js'
import type { Settings } from './options.js'
import {
  channelStream,
  createStream,
  deadLetterStream,
  deleteStream,
  inspectStream,
  waitingStream,
  type StreamResource,
} from './streams.js'

export function natsTopology(client: Client, settings: Settings): Topology<StreamResource | DurablesResource> {
  return {
    planChannel: (channel) => [channelStream(channel)],
    planSubscription: (subscription) => [
      // First, because the streams after it are the evidence that a group is not new.
      liveResource(subscription),
      deadLetterStream(subscription),
      ...(subscription.channel.ordered ? [] : [waitingStream(subscription), waitingResource(subscription)]),
    ],
    inspect: (plan) => (plan.kind === 'stream' ? inspectStream(client, plan) : inspectDurables(client, plan)),
    apply: (plan) =>
      plan.kind === 'stream'
        ? createStream(client, plan, settings.replicas)
        : createDurables(client, plan, settings.leaseMs),
    destroy: (plan) => (plan.kind === 'stream' ? deleteStream(client, plan.name) : deleteDurables(client, plan)),
  }
}
