import { placeOf } from '@waybill/connect/asyncapi'
import type { Contract } from '@waybill/core'
import { brokersOf, brokerTitle, type Application } from '@waybill/core/operating'
import { channelOf, isQuery, subscriptionOf, wholeOf, type Channel, type Transport } from '@waybill/core/internal'
import { allBrokers, typesOf } from '@waybill/operator'
import { isDeepStrictEqual } from 'node:util'
import type { Use } from '../check/uses.js'
import type { Warning } from '../warning.js'
import { describeBrokers, type DescribedBroker } from './brokers.js'
import type { Schemas } from './embed.js'
import { channelGuarantees, handlerGuarantees } from './guarantees.js'
import { messageOf, repliesOf, suffixOf, type MessageDraft } from './messages.js'

interface Reference {
  readonly $ref: string
}

/** A channel and some of its messages, as an operation or its reply refers to them. */
interface Target {
  readonly channel: Reference
  readonly messages: readonly Reference[]
}

/** A contract's channel on one of its brokers. */
interface Placement {
  /** Never one type of a channel. */
  readonly contract: Contract
  readonly channel: Channel
  /** That of its route, which may be a migration. */
  readonly transport: Transport
  readonly broker: Transport
  readonly described: DescribedBroker
  /** A channel has one address and a message one form of headers, so a migration's new broker has keys of its own. */
  readonly prefix: '' | 'new_'
}

/** An application as AsyncAPI 3 describes it. It makes no connection. The warnings say what it leaves out or cannot vouch for. */
export function toAsyncApi(app: Application, version: string): { document: object; warnings: Warning[] } {
  const builder = new DocumentBuilder(app)
  for (const use of app.sends) {
    builder.addOperation(`send_${keyOf(use.contract)}${suffixOf(use.contract)}`, use, { action: 'send' })
  }
  for (const handler of app.handlers) {
    const { contract, subscription, ignored } = handler
    const { group, broadcast, channel } = subscription
    const key = `${broadcast ? 'broadcast' : 'receive'}_${keyOf(contract, group)}`
    builder.addOperation(
      key,
      { contract, channel },
      { action: 'receive', 'x-waybill': handlerGuarantees(handler) },
      ignored,
    )
  }
  const { channels, operations, messages, schemas, warnings } = builder
  const brokers = [...builder.brokers.values()]
  const headers = Object.fromEntries(brokers.map((each) => [each.headersKey, each.headers]))
  const document = {
    asyncapi: '3.0.0',
    info: { title: app.service, version },
    defaultContentType: 'application/json',
    servers: Object.fromEntries(brokers.flatMap(({ servers }) => Object.entries(servers))),
    channels: sorted(channels),
    operations: sorted(operations),
    components: { messages: sorted(messages), schemas: sorted({ ...schemas, ...headers }) },
  }
  const refusals = app.refusals().map(({ contract, message, broker }) => ({
    contract,
    message: `It is described, but would be refused${broker ? ` on ${brokerTitle(broker)}` : ''}: ${message}`,
  }))
  return { document, warnings: [...warnings.values(), ...refusals] }
}

class DocumentBuilder {
  readonly brokers: ReadonlyMap<string, DescribedBroker>
  readonly channels: Record<string, { messages: Record<string, Reference>; [field: string]: unknown }> = {}
  readonly operations: Record<string, object> = {}
  readonly messages: Record<string, object> = {}
  readonly schemas: Schemas = {}
  readonly warnings = new Map<string, Warning>()

  constructor(private readonly app: Application) {
    this.brokers = describeBrokers(allBrokers(app))
  }

  /** `contract` may be a whole channel or one of its types. The operation has no message for an `ignored` type. */
  addOperation(key: string, { contract, channel }: Use, fields: object, ignored: readonly Contract[] = []): void {
    const transport = this.app.transportOf(contract)
    const types = typesOf(contract).filter((type) => !ignored.includes(type))
    for (const broker of brokersOf(transport)) {
      const described = this.brokers.get(brokerTitle(broker)) as DescribedBroker
      const prefix = broker === transport.migration?.to ? 'new_' : ''
      const placement = { contract: wholeOf(contract), channel, transport, broker, described, prefix } as const
      const operation = {
        title: contract.name,
        ...fields,
        ...this.addChannel(placement, types),
        reply: this.addReplies(placement),
      }
      // A bus may subscribe to one event's broadcast more than once.
      const fits = (each: string): boolean => isDeepStrictEqual(this.operations[each] ?? operation, operation)
      this.operations[firstKey(prefix + key, fits)] = operation
    }
  }

  /** The channel lists all its types, and the result refers to those that are `wanted`. */
  private addChannel(placement: Placement, wanted: readonly Contract[]): Target {
    const { contract, broker, prefix } = placement
    const key = prefix + keyOf(contract)
    this.channels[key] ??= { ...channelFor(placement), messages: {} }
    const messages = typesOf(contract).flatMap((type) => {
      const message = this.addMessage(key, messageOf(type, broker, this.warnerOf(type)), placement)
      return wanted.includes(type) ? message : []
    })
    return { channel: { $ref: `#/channels/${key}` }, messages }
  }

  /** Each process that asks has an address of its own, so a document cannot name one. */
  private addReplies(placement: Placement): Target | undefined {
    const { contract, transport, broker, described, prefix } = placement
    if (!isQuery(contract)) return undefined
    const key = `${prefix}replies_${channelOf(contract, undefined).name}`
    this.channels[key] ??= {
      title: `${contract.name} (replies)`,
      description:
        "Each process that asks listens at an address of its own, which follows from its request's waybillreplyto.",
      address: null,
      servers: serverReferences(described.serversFor()),
      'x-waybill': { kind: 'reply', maxBodyBytes: transport.capabilities.maxBodyBytes.event },
      messages: {},
    }
    const drafts = repliesOf(contract.reply, broker, this.warnerOf(contract))
    return {
      channel: { $ref: `#/channels/${key}` },
      messages: drafts.map((each) => this.addMessage(key, each, placement)),
    }
  }

  /** One bus may send one version of a contract and handle another. Each schema is then a message of the channel. */
  private addMessage(channelKey: string, draft: MessageDraft, { described }: Placement): Reference {
    const { suffix, name, fields, schemasAt } = draft
    const headers = headersFor(draft, described)
    const messageAt = (key: string): object => ({
      name,
      ...fields,
      headers,
      payload: { $ref: `#/components/schemas/${key}` },
    })
    const holds = ([key, schema]: [string, unknown]): boolean => isDeepStrictEqual(this.schemas[key], schema)
    const isThere = (key: string): boolean =>
      isDeepStrictEqual(this.messages[key], messageAt(key)) && Object.entries(schemasAt(key)).every(holds)
    const key = firstKey(channelKey + suffix, (each) => !this.messages[each] || isThere(each))
    Object.assign(this.schemas, schemasAt(key))
    this.messages[key] = messageAt(key)
    Object.assign(this.channels[channelKey]?.messages ?? {}, { [key]: { $ref: `#/components/messages/${key}` } })
    return { $ref: `#/channels/${channelKey}/messages/${key}` }
  }

  private warnerOf({ name }: Contract): (message: string) => void {
    return (message) => void this.warnings.set(`${name}\n${message}`, { contract: name, message })
  }
}

function headersFor(
  { headers: properties }: MessageDraft,
  { headers, headersKey }: DescribedBroker,
): object | undefined {
  const shared = headers && { $ref: `#/components/schemas/${headersKey}` }
  return Object.keys(properties).length === 0 ? shared : { type: 'object', allOf: shared && [shared], properties }
}

function serverReferences(keys: readonly string[] | undefined): Reference[] | undefined {
  return keys?.map((key) => ({ $ref: `#/servers/${key}` }))
}

function channelFor({ contract, channel, transport, broker, described }: Placement): object {
  return {
    title: contract.name,
    ...placeOf(channel, broker),
    servers: serverReferences(described.serversFor(channel)),
    'x-waybill': channelGuarantees(contract, channel, transport, broker),
  }
}

/** A resource's stem is safe as a key and unique for any name. Without the namespace, it is the same everywhere. */
function keyOf(contract: Contract, group?: string): string {
  const { name } = group === undefined ? channelOf(contract, undefined) : subscriptionOf(contract, undefined, group)
  return `${contract.kind}_${name}`
}

function firstKey(stem: string, fits: (key: string) => boolean): string {
  let key = stem
  for (let number = 2; !fits(key); number++) key = `${stem}_${number}`
  return key
}

function sorted(record: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1)))
}
