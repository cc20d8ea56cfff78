import type { Contract } from '@waybill/core'
import { channelOf, contentTypeOf, isChannel, isQuery, keepsDeadLetters, wholeOf } from '@waybill/core/internal'
import type { Application, HandlerInfo } from '@waybill/core/operating'
import { isCodecSchema, jsonSchemaOf, nameOf, typesOf, type App } from '@waybill/operator'
import type { ContractView, HandlerView, RouteView, SchemaView } from '../protocol.js'
import type { Redact } from './redaction.js'

/** The application's transports, each with its contracts and their handlers. */
export function routesOf({ application, known }: App, redact: Redact): RouteView[] {
  const byId = new Map(known.map(wholeOf).map((contract) => [idOf(application, contract), contract]))
  const contracts = [...byId.values()].sort((a, b) => a.name.localeCompare(b.name, 'en'))
  return application.transports.map((transport) => ({
    broker: nameOf(transport.migration?.from ?? transport),
    migratingTo: transport.migration && nameOf(transport.migration.to),
    contracts: contracts
      .filter((contract) => application.transportOf(contract) === transport)
      .map((contract) => contractViewOf(application, contract, redact)),
  }))
}

/** Throws now for a value that would otherwise fail the whole answer to the page. */
function asJson(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value))
}

function idOf({ namespace }: Application, contract: Contract): string {
  return channelOf(contract, namespace).name
}

function contractViewOf(application: Application, contract: Contract, redact: Redact): ContractView {
  const { name, kind, retentionMs, expiresInMs } = contract
  const id = idOf(application, contract)
  const schemaOf = (title: string, { schema, codec }: Pick<Contract, 'schema' | 'codec'>): SchemaView => {
    const warnings: string[] = []
    const jsonSchema = isCodecSchema(schema, codec)
      ? undefined
      : jsonSchemaOf(schema, (problem) => warnings.push(redact(problem)), asJson)
    return {
      title,
      contentType: contentTypeOf(codec ?? {}),
      jsonSchema,
      layout: codec?.layout?.definition,
      warnings,
    }
  }
  return {
    id,
    name,
    kind: isQuery(contract) ? 'query' : kind,
    isChannel: isChannel(contract),
    sent: application.sends.some(({ channel }) => channel.name === id),
    ordered: contract.orderBy !== undefined,
    transient: contract.durability === 'transient',
    retentionMs,
    expiresInMs,
    schemas: [
      ...typesOf(contract).map((type) => schemaOf(type === contract ? 'Payload' : type.name, type)),
      ...(isQuery(contract) ? [schemaOf('Reply', { schema: contract.reply })] : []),
    ],
    handlers: application.handlers.filter(({ subscription }) => subscription.channel.name === id).map(handlerViewOf),
  }
}

function handlerViewOf(handler: HandlerInfo): HandlerView {
  const { contract, subscription, delivery, concurrency, timeoutMs } = handler
  return {
    id: subscription.name,
    contract: contract.name,
    group: subscription.group,
    broadcast: subscription.broadcast !== undefined,
    delivery,
    dedupe: handler.dedupe !== undefined,
    attempts: handler.retry.attempts,
    concurrency,
    timeoutMs,
    batchSize: handler.batch?.size,
    hasDeadLetters: keepsDeadLetters(subscription),
    parksKeys: handler.onDeadLetter === 'park-key',
  }
}
