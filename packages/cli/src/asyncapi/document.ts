import { placeOf } from '@waybill/connect/asyncapi'
import type { Contract } from '@waybill/core'
import { brokersOf, brokerTitle, type Application } from '@waybill/core/operating'
import { channelOf, subscriptionOf, type Channel, type Transport } from '@waybill/core/internal'
import { isDeepStrictEqual } from 'node:util'
import { allBrokers } from '../brokers.js'
import { describeBrokers, type DescribedBroker } from './brokers.js'
import type { Schemas } from './embed.js'
import { channelGuarantees, handlerGuarantees } from './guarantees.js'
import { payloadSchemas } from './payload.js'

interface Reference {
  readonly $ref: string
}

/** What a document leaves out or cannot vouch for. */
export interface Warning {
  readonly contract: string
  readonly message: string
}

/** A contract's channel on one of its brokers. */
interface Placement {
  readonly contract: Contract
  readonly channel: Channel
  /** That of its route, which may be a migration. */
  readonly transport: Transport
  readonly broker: Transport
  readonly described: DescribedBroker
  /** A channel has one address and a message one form of headers, so a migration's new broker has keys of its own. */
  readonly prefix: '' | 'new_'
}

/** An application as AsyncAPI 3 describes it. It makes no connection. */
export function toAsyncApi(app: Application, version: string): { document: object; warnings: Warning[] } {
  const builder = new DocumentBuilder(app)
  for (const { contract, channel } of app.sends) {
    builder.addOperation(`send_${keyOf(contract)}`, contract, channel, { action: 'send' })
  }
  for (const handler of app.handlers) {
    const { contract, subscription } = handler
    const { group, broadcast, channel } = subscription
    const key = `${broadcast ? 'broadcast' : 'receive'}_${keyOf(contract, group)}`
    builder.addOperation(key, contract, channel, { action: 'receive', 'x-waybill': handlerGuarantees(handler) })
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
  readonly channels: Record<string, { messages: Record<string, Reference> }> = {}
  readonly operations: Record<string, object> = {}
  readonly messages: Record<string, object> = {}
  readonly schemas: Schemas = {}
  readonly warnings = new Map<string, Warning>()

  constructor(private readonly app: Application) {
    this.brokers = describeBrokers(allBrokers(app))
  }

  addOperation(key: string, contract: Contract, channel: Channel, fields: object): void {
    const transport = this.app.transportOf(contract)
    for (const broker of brokersOf(transport)) {
      const described = this.brokers.get(brokerTitle(broker)) as DescribedBroker
      const prefix = broker === transport.migration?.to ? 'new_' : ''
      this.addPlaced(prefix + key, { contract, channel, transport, broker, described, prefix }, fields)
    }
  }

  private addPlaced(key: string, placement: Placement, fields: object): void {
    const { contract, prefix } = placement
    const channelKey = prefix + keyOf(contract)
    const messageKey = this.addMessage(placement)
    const { messages } = (this.channels[channelKey] ??= { ...channelFor(placement), messages: {} })
    messages[messageKey] = { $ref: `#/components/messages/${messageKey}` }
    const operation = {
      title: contract.name,
      ...fields,
      channel: { $ref: `#/channels/${channelKey}` },
      messages: [{ $ref: `#/channels/${channelKey}/messages/${messageKey}` }],
    }
    // A bus may subscribe to one event's broadcast more than once.
    const fits = (each: string): boolean => isDeepStrictEqual(this.operations[each] ?? operation, operation)
    this.operations[firstKey(key, fits)] = operation
  }

  /** One bus may send one version of a contract and handle another. Each schema is then a message of the channel. */
  private addMessage({ contract, described, prefix }: Placement): string {
    const { name } = contract
    const warn = (message: string): void => void this.warnings.set(`${name}\n${message}`, { contract: name, message })
    const schemasAt = (key: string): Schemas => payloadSchemas(contract, key, warn)
    const holds = ([key, schema]: [string, unknown]): boolean => isDeepStrictEqual(this.schemas[key], schema)
    const key = firstKey(
      prefix + keyOf(contract),
      (each) => !this.messages[each] || Object.entries(schemasAt(each)).every(holds),
    )
    Object.assign(this.schemas, schemasAt(key))
    this.messages[key] = {
      name,
      headers: described.headers && { $ref: `#/components/schemas/${described.headersKey}` },
      payload: { $ref: `#/components/schemas/${key}` },
    }
    return key
  }
}

function channelFor({ contract, channel, transport, broker, described }: Placement): object {
  return {
    title: contract.name,
    ...placeOf(channel, broker),
    servers: described.serversFor(channel)?.map((key) => ({ $ref: `#/servers/${key}` })),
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
