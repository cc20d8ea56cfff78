import { connect } from 'amqplib'
import type { Trial } from '../../trial/trial.js'

export const QUORUM = { durable: true, arguments: { 'x-queue-type': 'quorum' } }

export async function createQueue(trial: Trial): Promise<void> {
  const connection = await connect(trial.url)
  trial.defer(() => connection.close())
  const channel = await connection.createChannel()
  await channel.assertQueue(trial.name, QUORUM)
  trial.defer(() => channel.deleteQueue(trial.name))
}
