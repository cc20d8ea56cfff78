import { serverOf, type Server } from '../brokers.js'
import type { Contestant } from './contestant.js'

type Load = () => Promise<{ open: Contestant }>

/** Each is loaded on demand, so that a trial's process holds no other contestant's code. */
function byBroker(modules: Record<Server, Load>): Contestant {
  return async (trial, handle, style) => (await modules[serverOf(trial.broker)]()).open(trial, handle, style)
}

export const loadWaybill = (): Promise<typeof import('./waybill.js')> => import('./waybill.js')

export const waybill: Contestant = async (trial, handle, style) => (await loadWaybill()).open(trial, handle, style)

export const bare = byBroker({
  kafka: () => import('./kafka/bare.js'),
  rabbitmq: () => import('./rabbitmq/bare.js'),
  nats: () => import('./nats/bare.js'),
  sqs: () => import('./sqs/bare.js'),
})

/** The fastest client of each broker. */
export const CLIENT_TITLES: Record<Server, string> = {
  kafka: 'Platformatic',
  rabbitmq: 'CloudAMQP',
  nats: 'nats.js',
  sqs: 'AWS SDK',
}

const peers = {
  kafka: () => import('./kafka/nest.js'),
  rabbitmq: () => import('./rabbitmq/nest.js'),
  nats: () => import('./nats/moleculer.js'),
  sqs: () => import('./sqs/sqs-consumer.js'),
} satisfies Record<Server, Load>

export const peer = byBroker(peers)

export const orderedPeer = byBroker({ ...peers, kafka: () => import('./kafka/each-message.js') })

export const PEER_TITLES: Record<Server, string> = {
  kafka: 'NestJS',
  rabbitmq: 'NestJS',
  nats: 'Moleculer Channels',
  sqs: 'sqs-consumer',
}
