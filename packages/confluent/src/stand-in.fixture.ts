import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'

interface Schema {
  readonly schema: string
  readonly schemaType?: string
  readonly references?: readonly object[]
  readonly ruleSet?: object
}

export interface StandIn {
  readonly url: string
  readonly requests: IncomingMessage[]
  /** While this is set, it answers in place of the registry. */
  fault?: (response: ServerResponse, request: IncomingMessage) => unknown
  /** Registers a schema, and gives its id. */
  add(subject: string, schema: Schema): number
}

/** A stand-in for the parts of Confluent's HTTP API that serializers use, until the end of the test. It parses no schema. */
export async function standInRegistry(): Promise<StandIn> {
  const schemas: Schema[] = []
  const subjects = new Map<string, number[]>()
  const keyOf = ({ schema, references }: Schema): string => JSON.stringify([schema, references ?? []])
  const idOf = (schema: Schema): number => 1 + schemas.findIndex((each) => keyOf(each) === keyOf(schema))

  function add(subject: string, schema: Schema): number {
    const id = idOf(schema) || schemas.push(schema)
    subjects.set(subject, [...new Set([...(subjects.get(subject) ?? []), id])])
    return id
  }

  function byId(id: number, more = {}): object | undefined {
    const { schemaType, ...schema } = schemas[id - 1] ?? {}
    const guid = createHash('md5')
      .update(String(id))
      .digest('hex')
      .replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')
    // Confluent's registry leaves out the type of an Avro schema.
    return schemas[id - 1] && { ...schema, ...(schemaType !== 'AVRO' && { schemaType }), id, guid, ...more }
  }

  function answer([root, name = '', third, version]: string[], body: string): object | undefined {
    if (root === 'schemas') return byId(Number(third))
    if (root !== 'subjects') return undefined
    const ids = subjects.get(name) ?? []
    const versionOf = (id = 0): object | undefined =>
      ids.includes(id) ? byId(id, { subject: name, version: ids.indexOf(id) + 1 }) : undefined
    if (body === '') return versionOf(ids.at(version === 'latest' ? -1 : Number(version) - 1))
    const schema = JSON.parse(body) as Schema
    return third === 'versions' ? byId(add(name, schema)) : versionOf(idOf(schema))
  }

  const server = createServer((request, response) => {
    standIn.requests.push(request)
    void text(request).then((body) => {
      if (standIn.fault) return standIn.fault(response, request)
      const path = new URL(request.url ?? '', standIn.url).pathname.split('/').slice(1).map(decodeURIComponent)
      const found = answer(path, body)
      response.writeHead(found ? 200 : 404, { 'content-type': 'application/json' })
      return response.end(JSON.stringify(found ?? { error_code: 40403, message: 'Schema not found' }))
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    server.close()
    server.closeAllConnections()
  })
  const standIn: StandIn = { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests: [], add }
  return standIn
}
