import type { Contract } from '@waybill/core'
import {
  isChannel,
  isMessageType,
  isQuery,
  toDeadLetter,
  WaybillError,
  wholeOf,
  type Channel,
  type Failure,
  type Message,
  type ReceivedMessage,
  type Subscription,
} from '@waybill/core/internal'
import { payloadOf } from './payload-of.js'
import { SendCalls, type SendCall } from './send-calls.js'
import type { SentMessage, TestDeadLetter } from './types.js'

type DeadLetterMessage = Message & { readonly failure: Failure }

/** A message each time that the broker took it. */
interface Copy {
  readonly message: Message
  readonly place: number
}

/** The messages and dead letters that the broker has stored, for `sent()` and `deadLetters()`. */
export class MessageLog {
  readonly calls = new SendCalls()
  /** The copies of each message, by its channel, type and id. */
  private readonly messages = new Map<string, { channel: Channel; position: number; copies: Copy[] }>()
  private copies = 0
  private readonly letters = new Map<string, { subscription: Subscription; letter: DeadLetterMessage }>()
  private readonly subscriptions = new Map<string, Subscription>()
  private readonly expiring = new Set<string>()

  subscribed(subscription: Subscription): void {
    this.subscriptions.set(subscription.name, subscription)
  }

  stored(channel: Channel, message: Message): void {
    if (channel.addressed) return
    const identity = identityOn(channel, message)
    const entry = this.messages.get(identity) ?? { channel, position: this.messages.size, copies: [] }
    entry.copies.push({ message, place: this.copies++ })
    this.messages.set(identity, entry)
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
      .filter(({ channel }) => carries(channel, contract))
      .flatMap(({ copies }) => this.sentOnPurpose(contract, copies))
      .filter(({ message }) => isOfType(message, contract))
      .sort((a, b) => a.place - b.place)
      .map(({ message, call }) => ({
        id: message.id,
        ...(isChannel(wholeOf(contract)) && { type: message.type }),
        key: message.key,
        payload: payloadOf(contract, message, call),
        headers: { ...message.headers },
        sentAt: new Date(message.sentAt),
        dueAt: dateOf(message.dueAt),
        expiresAt: dateOf(message.expiresAt),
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
      .map(({ subscription, letter }) => ({
        ...toDeadLetter({ message: letter }),
        group: subscription.group,
        payload: payloadOf(contract, letter, this.calls.of(contract.kind, letter)[0]),
        body: Buffer.from(letter.body),
      }))
  }

  /**
   * One copy for each call. The others come from a rerun in hostile mode or from the outbox, and repeat an earlier body
   * as a rule. A call that was rolled back has no copy, and a copy that no bus has sent has no call.
   */
  private sentOnPurpose({ kind }: Contract, copies: readonly Copy[]): (Copy & { call?: SendCall })[] {
    const calls = this.calls.of(kind, (copies[0] as Copy).message)
    const bodies = copies.map(({ message }) => Buffer.from(message.body).toString('latin1'))
    const isRepeat = (index: number): boolean => bodies.indexOf(bodies[index] as string) < index
    return [...copies.filter((_, index) => !isRepeat(index)), ...copies.filter((_, index) => isRepeat(index))]
      .slice(0, Math.max(1, calls.length))
      .sort((a, b) => a.place - b.place)
      .map((copy, index) => ({ ...copy, call: calls[index] }))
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
