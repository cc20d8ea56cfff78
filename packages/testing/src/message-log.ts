import type { Contract } from '@waybill/core'
import {
  isChannel,
  isMessageType,
  isQuery,
  WaybillError,
  wholeOf,
  type Channel,
  type Failure,
  type Message,
  type ReceivedMessage,
  type Subscription,
} from '@waybill/core/internal'
import type { SentMessage, TestDeadLetter } from './types.js'

type DeadLetterMessage = Message & { readonly failure: Failure }

/** The messages and dead letters that the broker has stored, for `sent()` and `deadLetters()`. */
export class MessageLog {
  private readonly messages = new Map<string, { channel: Channel; message: Message; position: number }>()
  private readonly letters = new Map<string, { subscription: Subscription; letter: DeadLetterMessage }>()
  private readonly subscriptions = new Map<string, Subscription>()
  private readonly expiring = new Set<string>()

  subscribed(subscription: Subscription): void {
    this.subscriptions.set(subscription.name, subscription)
  }

  stored(channel: Channel, message: Message): void {
    if (channel.addressed) return
    const identity = identityOn(channel, message)
    if (!this.messages.has(identity)) this.messages.set(identity, { channel, message, position: this.messages.size })
    if (message.expiresAt !== undefined) this.expiring.add(channel.name)
  }

  deadLettered(subscription: Subscription, letter: DeadLetterMessage): void {
    // The bus writes its crash log as dead letters too, under a subscription that has no handler. Leave those out.
    if (this.subscriptions.has(subscription.name)) this.letters.set(letter.failure.ref, { subscription, letter })
  }

  removed({ ref }: Failure): void {
    this.letters.delete(ref)
  }

  /** How many messages, of any contract, were sent before this one. */
  positionOf(channel: Channel, message: ReceivedMessage): number {
    return this.messages.get(identityOn(channel, message))?.position ?? this.messages.size
  }

  /** Whether any message on the channel has had an expiry. */
  expires({ name }: Channel): boolean {
    return this.expiring.has(name)
  }

  sent(contract: Contract): SentMessage[] {
    return [...this.messages.values()]
      .filter(({ channel, message }) => carries(channel, contract) && isOfType(message, contract))
      .map(({ message: { id, type, key, body, headers, sentAt, dueAt, expiresAt } }) => ({
        id,
        ...(isChannel(wholeOf(contract)) && { type }),
        key,
        payload: payloadOf(body),
        headers: { ...headers },
        sentAt: new Date(sentAt),
        dueAt: dateOf(dueAt),
        expiresAt: dateOf(expiresAt),
      }))
  }

  deadLetters(contract: Contract, group: string | undefined): TestDeadLetter[] {
    const wanted = (subscription: Subscription): boolean =>
      carries(subscription.channel, contract) && (group === undefined || subscription.group === group)
    // A mistyped group must not pass for one that has no dead letters.
    if (group !== undefined && ![...this.subscriptions.values()].some(wanted)) {
      throw contract.kind === 'command'
        ? new WaybillError('INVALID_OPTIONS', `"${contract.name}" is a command, and only events have groups.`)
        : new WaybillError('UNKNOWN_GROUP', `No bus has started with the group "${group}" of "${contract.name}".`)
    }
    return [...this.letters.values()]
      .filter(({ subscription, letter }) => wanted(subscription) && isOfType(letter, contract))
      .map(
        ({
          subscription,
          letter: { id, key, type, correlationId = id, body, headers, sentAt, expiresAt, failure },
        }) => ({
          ...failure,
          id,
          key,
          type,
          correlationId,
          group: subscription.group,
          payload: payloadOf(body),
          headers: { ...headers },
          sentAt: new Date(sentAt),
          expiresAt: dateOf(expiresAt),
          failedAt: new Date(failure.failedAt),
          body: Buffer.from(body),
        }),
      )
  }
}

function dateOf(time: number | undefined): Date | undefined {
  return time === undefined ? undefined : new Date(time)
}

/** Two types of a channel may use one id. */
function identityOn({ name }: Channel, { type, id }: ReceivedMessage): string {
  return JSON.stringify([name, type, id])
}

/** A command, a query and a channel of one name have nothing in common. */
function carries(channel: Channel, contract: Contract): boolean {
  const whole = wholeOf(contract)
  const isSameSort = (channel.query === true) === isQuery(whole) && (channel.types !== undefined) === isChannel(whole)
  return channel.kind === whole.kind && channel.contract === whole.name && isSameSort
}

function isOfType({ type }: Message, contract: Contract): boolean {
  return !isMessageType(contract) || type === contract.type
}

function payloadOf(body: Uint8Array): unknown {
  return JSON.parse(Buffer.from(body).toString())
}
