import type { Channel, Subscription } from '../contracts/channel.js'
import { existingOn } from '../contracts/existing.js'
import { WaybillError } from '../support/errors.js'
import type { OptionalFeature, Transport } from '../transport/spi/transport.js'
import { brokersOf } from './brokers.js'

/** Each reason why the broker cannot honour a contract. */
export function* channelRefusals(channel: Channel, transport: Transport): Generator<string> {
  const { name, capabilities } = transport
  const { contract, kind, retentionMs } = channel
  if (retentionMs > capabilities.maxRetentionMs) {
    yield (
      `"${contract}" asks for a retention of ${retentionMs} ms, and ${name} keeps a message for at most ` +
      `${capabilities.maxRetentionMs} ms. Lower retentionMs.`
    )
  }
  for (const cap of ['maxMessages', 'maxBytes'] as const) {
    if (channel[cap] === undefined) continue
    if (existingOn(channel, name)) yield `"${contract}" sets ${cap}, but Waybill never alters an existing resource.`
    else if (!capabilities.caps?.[kind].includes(cap)) {
      yield `"${contract}" sets ${cap}, which ${name} cannot keep to for ${kind}s. ${advice(transport, `${kind}.${cap}`)}`
    }
  }
}

/** Each reason why the broker cannot give a subscription. */
export function* subscriptionRefusals(
  { channel, from, broadcast }: Subscription,
  transport: Transport,
): Generator<string> {
  yield* channelRefusals(channel, transport)
  if (from !== undefined) yield* replayRefusals(channel, transport)
  if (broadcast !== undefined && transport.capabilities.broadcast !== true) {
    yield `${transport.name} cannot broadcast "${channel.contract}". ${advice(transport, 'broadcast')}`
  }
}

/** A process reads its replies as it reads a broadcast. */
export function* replyRefusals(transport: Transport): Generator<string> {
  if (transport.capabilities.broadcast === true) return
  yield `${transport.name} cannot bring a reply to the process that asked. ${advice(transport, 'broadcast')}`
}

export function* replayRefusals({ contract, transient }: Channel, transport: Transport): Generator<string> {
  const { name, capabilities } = transport
  if (transient) yield `Cannot replay "${contract}": a transient event is not kept.`
  else if (!capabilities.replay) {
    yield `Cannot replay "${contract}": ${name} does not keep an event once it is handled. ${advice(transport, 'replay')}`
  }
}

/** Throws `UNSUPPORTED` with the first of the reasons, if there is one. */
export function refuseAny(reasons: Iterable<string>): void {
  for (const reason of reasons) refuse(reason)
}

export function checkChannel(channel: Channel, transport: Transport): void {
  refuseAny(migrationRefusals(channel, transport))
  for (const broker of brokersOf(transport)) refuseAny(channelRefusals(channel, broker))
}

/** Each reason why a contract cannot move between two brokers that both can honour it. */
export function* migrationRefusals(channel: Channel, { migration }: Transport): Generator<string> {
  const existing = migration && channel.ordered ? existingOn(channel, migration.from.name) : undefined
  if (existing === undefined) return
  yield (
    `Cannot migrate "${channel.contract}" in order: other programs may use the existing ${existing.kind} ${existing.name}. ` +
    'Their messages would miss the cut, and they would read its probes. Keep it on one broker, in a route of its own.'
  )
}

export function checkDelay(channel: Channel, delayMs: number, transport: Transport): void {
  const delay = `Cannot delay "${channel.contract}"`
  if (channel.ordered)
    refuse(`${delay}: it would be passed by later messages of its key, and the contract has orderBy.`)
  if (channel.transient) refuse(`${delay}: a transient message has nowhere to wait.`)
  if (brokersOf(transport).some(({ name }) => existingOn(channel, name)))
    refuse(`${delay}: other consumers of the existing resource would get it at once.`)
  if (delayMs > channel.retentionMs) {
    refuse(`${delay} by ${delayMs} ms: that is past its retention of ${channel.retentionMs} ms. Raise retentionMs.`)
  }
}

function advice({ alternatives }: Transport, feature: OptionalFeature): string {
  const names = alternatives?.[feature]
  return names ? `These transports can: ${names.join(', ')}.` : 'Run "waybill compare" to see which transports can.'
}

function refuse(text: string): never {
  throw new WaybillError('UNSUPPORTED', text)
}
