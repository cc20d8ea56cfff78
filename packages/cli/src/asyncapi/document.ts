import { headersOf, placeOf, serverOf, serversOf } from '@waybill/connect/asyncapi'
import type { Contract } from '@waybill/core'
import type { Application } from '@waybill/core/operating'
import { channelOf, subscriptionOf, type Channel, type Transport } from '@waybill/core/internal'
import { isDeepStrictEqual } from 'node:util'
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

/** An application as AsyncAPI 3 describes it, on this transport. It makes no connection. */
export function toAsyncApi(
  app: Application,
  transport: Transport,
  version: string,
): { document: object; warnings: Warning[] } {
  const builder = new DocumentBuilder(transport)
  for (const { contract, channel } of app.sends) {
    builder.addOperation(`send_${keyOf(contract)}`, contract, channel, { action: 'send' })
  }
  for (const handler of app.handlers) {
    const { contract, subscription } = handler
    const { group, broadcast, channel } = subscription
    const key = `${broadcast ? 'broadcast' : 'receive'}_${keyOf(contract, group)}`
    builder.addOperation(key, contract, channel, { action: 'receive', 'x-waybill': handlerGuarantees(handler) })
  }
  const { servers, headers, channels, operations, messages, schemas, warnings } = builder
  const document = {
    asyncapi: '3.0.0',
    info: { title: app.service, version },
    defaultContentType: 'application/json',
    servers,
    channels: sorted(channels),
    operations: sorted(operations),
    components: { messages: sorted(messages), schemas: sorted({ ...schemas, headers }) },
  }
  const refusals = app.refusals(transport).map(({ contract, message }) => ({
    contract,
    message: `It is described, but would be refused: ${message}`,
  }))
  return { document, warnings: [...warnings.values(), ...refusals] }
}

class DocumentBuilder {
  readonly servers: object
  readonly headers: object | undefined
  readonly channels: Record<string, { messages: Record<string, Reference> }> = {}
  readonly operations: Record<string, object> = {}
  readonly messages: Record<string, object> = {}
  readonly schemas: Schemas = {}
  readonly warnings = new Map<string, Warning>()

  constructor(private readonly transport: Transport) {
    this.servers = serversOf(transport)
    this.headers = headersOf(transport)
  }

  addOperation(key: string, contract: Contract, channel: Channel, fields: object): void {
    const channelKey = keyOf(contract)
    const messageKey = this.addMessage(contract)
    const { messages } = (this.channels[channelKey] ??= { ...this.channelFor(contract, channel), messages: {} })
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
  private addMessage(contract: Contract): string {
    const { name } = contract
    const warn = (message: string): void => void this.warnings.set(`${name}\n${message}`, { contract: name, message })
    const schemasAt = (key: string): Schemas => payloadSchemas(contract, key, warn)
    const holds = ([key, schema]: [string, unknown]): boolean => isDeepStrictEqual(this.schemas[key], schema)
    const key = firstKey(
      keyOf(contract),
      (each) => !this.messages[each] || Object.entries(schemasAt(each)).every(holds),
    )
    Object.assign(this.schemas, schemasAt(key))
    this.messages[key] = {
      name,
      headers: this.headers && { $ref: '#/components/schemas/headers' },
      payload: { $ref: `#/components/schemas/${key}` },
    }
    return key
  }

  private channelFor(contract: Contract, channel: Channel): object {
    const server = serverOf(channel, this.servers)
    return {
      title: contract.name,
      ...placeOf(channel, this.transport),
      servers: server && [{ $ref: `#/servers/${server}` }],
      'x-waybill': channelGuarantees(contract, channel, this.transport),
    }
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
