import { CodecUnavailableError } from '@waybill/core'
import { inspect } from 'node:util'
import { expect, it } from 'vitest'
import { schemaRegistry, type SchemaRegistryOptions } from './http.js'
import { standInRegistry, type StandIn } from './stand-in.fixture.js'

const SCHEMA = { type: 'AVRO', text: '"int"', references: [] } as const
const SECRET = 's3cr3t'

const failureOf = (work: Promise<unknown>) =>
  work.then(
    () => expect.unreachable(),
    (error: unknown) => error,
  )
const status =
  (code: number, body = ''): StandIn['fault'] =>
  (response) =>
    response.writeHead(code).end(body)

it('registers, finds and fetches a schema under a subject with any characters', async () => {
  const registry = schemaRegistry({ url: `${(await standInRegistry()).url}/` })
  const subject = 'shop/a b?#%.proto'
  expect(await registry.lookUp(subject, SCHEMA)).toBeUndefined()
  expect(await registry.register(subject, SCHEMA)).toBe(1)
  expect(await registry.lookUp(subject, SCHEMA)).toEqual({ id: 1, version: 1 })
  expect(await registry.byVersion(subject, 'latest')).toMatchObject({ ...SCHEMA, id: 1, version: 1 })
  expect([await registry.byId(1), await registry.byId(2)]).toMatchObject([SCHEMA, undefined])
})

it('sends credentials from the URL, from auth, or as the present token', async () => {
  const { url, requests } = await standInRegistry()
  let count = 0
  const rotating = schemaRegistry({ url, token: () => `t${++count}`, headers: { 'target-sr-cluster': 'a' } })
  await schemaRegistry({ url: url.replace('//', '//key:p%40ss@') }).byId(1)
  await schemaRegistry({ url, auth: { username: 'key', password: 'p@ss' } }).byId(1)
  await rotating.byId(1)
  await rotating.byId(1)
  const basic = `Basic ${btoa('key:p@ss')}`
  expect(requests.map(({ headers }) => headers.authorization)).toEqual([basic, basic, 'Bearer t1', 'Bearer t2'])
  expect(requests[3]?.headers['target-sr-cluster']).toBe('a')
})

it.each<[string, StandIn['fault']]>([
  ['refuses the credentials (HTTP 401)', status(401, JSON.stringify({ error_code: 401, message: SECRET }))],
  ['refuses the credentials (HTTP 403)', status(403)],
  ['HTTP 429', status(429)],
  ['HTTP 500', status(500, SECRET)],
  ['HTTP 404', status(404, '<html>')],
  ['HTTP 404', status(404, '{"error_code":404}')],
  ['HTTP 302', (response) => response.writeHead(302, { location: '/elsewhere' }).end()],
  ['an answer that cannot be read', status(200, '<html>')],
  ['an answer that cannot be read', status(200, `{"id":1,"schema":"${'x'.repeat(9_000_000)}"}`)],
  ['cannot be reached (UND_ERR_SOCKET)', (response) => response.destroy()],
])('is unavailable, with no secret in the error: %s', async (problem, fault) => {
  const standIn = Object.assign(await standInRegistry(), { fault })
  const registry = schemaRegistry({ url: standIn.url.replace('//', `//key:${SECRET}@`) })
  for (const error of [await failureOf(registry.byId(1)), await failureOf(registry.register('a', SCHEMA))]) {
    expect(error).toBeInstanceOf(CodecUnavailableError)
    expect(String(error)).toContain(problem)
    expect(inspect(error, { depth: null })).not.toMatch(new RegExp(`${SECRET}|${btoa(`key:${SECRET}`)}`))
  }
  expect(standIn.requests).toHaveLength(2)
})

it('gives up on a silent registry, half an answer, and a token that never comes', async () => {
  const standIn = await standInRegistry()
  const ask = (options = {}) => schemaRegistry({ url: standIn.url, timeoutMs: 20, ...options }).byId(1)
  const timeout = { code: 'CODEC_UNAVAILABLE', message: expect.stringContaining('within 20 ms') as unknown }
  standIn.fault = () => undefined
  await expect(ask()).rejects.toMatchObject(timeout)
  standIn.fault = (response) => response.write('{')
  await expect(ask()).rejects.toMatchObject(timeout)
  await expect(ask({ token: () => new Promise(() => undefined) })).rejects.toMatchObject(timeout)
})

it("passes on the registry's reason for refusing a schema, without credentials", async () => {
  const standIn = await standInRegistry()
  standIn.fault = status(409, JSON.stringify({ error_code: 409, message: `incompatible, for ${SECRET}` }))
  const error = await failureOf(schemaRegistry({ url: standIn.url, token: SECRET }).register('a', SCHEMA))
  expect(error).not.toBeInstanceOf(CodecUnavailableError)
  expect(String(error)).toContain('refuses the schema (HTTP 409): incompatible, for ***')
})

it('keeps a bad token, and the error of a token function or a fetch, out of its own errors', async () => {
  const { url } = await standInRegistry()
  const leak = () => Promise.reject(new Error(SECRET))
  const mistakes: Partial<SchemaRegistryOptions>[] = [
    { token: `${SECRET}\n` },
    { token: () => `${SECRET}\nx` },
    { token: leak },
    { fetch: leak },
    { url: `ftp://key:${SECRET}@127.0.0.1` },
    { url: `${url}?key=${SECRET}` },
    { url: `key:${SECRET}` },
    { token: SECRET, auth: { username: 'key', password: SECRET } },
  ]
  for (const options of mistakes) {
    const error = await failureOf(Promise.resolve().then(() => schemaRegistry({ url, ...options }).byId(1)))
    expect(error).toMatchObject({ code: expect.stringMatching(/INVALID_OPTIONS|CODEC_UNAVAILABLE/) as unknown })
    expect(inspect(error, { depth: null })).not.toContain(SECRET)
  }
})
