import { CodecUnavailableError } from '@waybill/core'
import { callback, duration, parseOptions, unlessAborted } from '@waybill/core/internal'
import { unescape } from 'node:querystring'
import { z } from 'zod'
import { MAX_ID } from './framing.js'
import type { RegistrySchema, SchemaRegistry } from './registry.js'

/** The options of `schemaRegistry`. */
export interface SchemaRegistryOptions {
  /** Such as `https://registry.example.com`. It may have a path, and a user and password. */
  url: string
  /** For basic authentication. On Confluent Cloud they are an API key and its secret. Default: those in the URL. */
  auth?: { username: string; password: string }
  /** A bearer token, or a function that gives the present one for each request. Default: none. */
  token?: string | (() => string | Promise<string>)
  /** More headers for each request, such as `target-sr-cluster`. Default: none. */
  headers?: Readonly<Record<string, string>>
  /** The limit for one request with its answer. Default: 5 s. */
  timeoutMs?: number
  /** What makes the requests, as for a client certificate or a proxy. Default: Node's `fetch`. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>
}

const MEDIA_TYPE = 'application/vnd.schemaregistry.v1+json'
const MAX_ANSWER_BYTES = 8 * 1024 * 1024
const MAX_REASON_LENGTH = 1000

/** Confluent's codes for an unknown subject, version and schema. Any other 404 comes from a wrong URL or a proxy. */
const NOT_FOUND = [40401, 40402, 40403]

/** The answers to a schema that is incompatible or invalid. */
const REFUSED = [409, 422]

/** `fetch` would repeat an invalid value in its error. */
const headerValue = z.string().regex(/^[ -~]+$/, 'expected printable ASCII')

const optionsSchema = z
  .strictObject({
    url: z.url({ protocol: /^https?$/, error: 'expected an http or https URL' }).transform((url) => new URL(url)),
    auth: z.strictObject({ username: z.string().regex(/^[^:]*$/, 'has a colon'), password: z.string() }).optional(),
    token: z.union([headerValue, callback], 'expected printable ASCII, or a function').optional(),
    headers: z.record(z.string().regex(/^[\w-]+$/), headerValue).default({}),
    timeoutMs: duration.default(5000),
    fetch: callback.optional(),
  })
  .refine(({ url }) => url.search === '' && url.hash === '', { path: ['url'], error: 'may have no query or fragment' })
  .refine(({ url, auth, token }) => [url.username || url.password, auth, token].filter(Boolean).length <= 1, {
    error: 'Give only one of auth, token and a user in the URL',
  })

const idAnswer = z.object({ id: z.int().min(0).max(MAX_ID) })
const versionAnswer = idAnswer.extend({ version: z.int() })
const rules = z.array(z.object({ name: z.string(), kind: z.string().nullish(), disabled: z.boolean().nullish() }))

const schemaAnswer = z
  .object({
    schema: z.string(),
    schemaType: z.enum(['AVRO', 'PROTOBUF', 'JSON']).nullish(),
    references: z.array(z.object({ name: z.string(), subject: z.string(), version: z.int() })).nullish(),
    ruleSet: z.object({ domainRules: rules.nullish(), encodingRules: rules.nullish() }).nullish(),
  })
  .transform(({ schema, schemaType, references, ruleSet }) => ({
    type: schemaType ?? 'AVRO',
    text: schema,
    references: references ?? [],
    transforms: [...(ruleSet?.domainRules ?? []), ...(ruleSet?.encodingRules ?? [])]
      .filter(({ kind, disabled }) => kind !== 'CONDITION' && !disabled)
      .map(({ name }) => name),
  }))

const errorAnswer = z.object({ error_code: z.number().optional(), message: z.string().optional() })

/** A client of Confluent's Schema Registry, or of one with the same HTTP API. No error holds a credential. */
export function schemaRegistry(options: SchemaRegistryOptions): SchemaRegistry {
  const { url, headers, timeoutMs } = parseOptions(optionsSchema, options, 'options for schemaRegistry')
  const { token, fetch: request = fetch } = options
  const inUrl = { username: unescape(url.username), password: unescape(url.password) }
  const auth = options.auth ?? (url.username || url.password ? inUrl : undefined)
  const basic = auth && Buffer.from(`${auth.username}:${auth.password}`).toString('base64')
  const base = url.origin + url.pathname.replace(/\/$/, '')
  const unavailable = (problem: string): CodecUnavailableError =>
    new CodecUnavailableError(`The schema registry at ${url.origin} ${problem}`)

  async function bearer(): Promise<string | undefined> {
    if (typeof token !== 'function') return token
    try {
      return headerValue.parse(await token())
    } catch {
      throw unavailable('was not asked, since the token function threw or gave no valid token')
    }
  }

  async function exchange(path: string, schema: RegistrySchema | undefined, signal: AbortSignal): Promise<Answer> {
    const secret = basic ?? (await bearer())
    try {
      const response = await request(base + path, {
        method: schema ? 'POST' : 'GET',
        headers: {
          accept: `${MEDIA_TYPE}, application/json`,
          ...(schema && { 'content-type': MEDIA_TYPE }),
          ...(secret && { authorization: `${basic ? 'Basic' : 'Bearer'} ${secret}` }),
          ...headers,
        },
        body: schema && JSON.stringify({ schemaType: schema.type, schema: schema.text, references: schema.references }),
        // A redirect could take the credentials elsewhere.
        redirect: 'manual',
        signal,
      })
      return { status: response.status, json: await jsonOf(response), secret }
    } catch (error) {
      // Only a code is passed on, since the rest of a client's error can hold the request's headers.
      const { code = (error as Error | undefined)?.name } = Object((error as Error | undefined)?.cause) as {
        code?: string
      }
      throw unavailable(signal.aborted ? `did not answer within ${timeoutMs} ms` : `cannot be reached (${code ?? ''})`)
    }
  }

  async function ask<T>(path: string, expected: z.ZodType<T>, schema?: RegistrySchema): Promise<T | undefined> {
    const signal = AbortSignal.timeout(timeoutMs)
    // The token function does not get the signal, and must not keep the request in flight for ever.
    const { status, json, secret } = await unlessAborted(exchange(path, schema, signal), signal).catch(
      (error: unknown) => {
        throw error instanceof CodecUnavailableError ? error : unavailable(`did not answer within ${timeoutMs} ms`)
      },
    )
    const answer = status === 200 ? expected.safeParse(json) : undefined
    if (answer?.success) return answer.data
    const { error_code: code = 0, message = '' } = errorAnswer.safeParse(json).data ?? {}
    if (status === 404 && NOT_FOUND.includes(code)) return undefined
    if (schema && REFUSED.includes(status)) {
      const secrets = [secret, auth?.password, ...Object.values(headers)].filter(
        (each) => each !== undefined && each !== '',
      )
      const reason = secrets.reduce<string>((text, each) => text.replaceAll(each as string, '***'), message)
      throw new Error(`the registry refuses the schema (HTTP ${status}): ${reason.slice(0, MAX_REASON_LENGTH)}`)
    }
    if (status === 401 || status === 403) throw unavailable(`refuses the credentials (HTTP ${status})`)
    throw unavailable(`gave ${status === 200 ? 'an answer that cannot be read' : `HTTP ${status}`} for ${path}`)
  }

  const subjectPath = (subject: string): string => `/subjects/${encodeURIComponent(subject)}`
  return {
    byId: (id) => ask(`/schemas/ids/${id}`, schemaAnswer),
    // A stored message's schema may refer to a version that has since been soft-deleted.
    byVersion: (subject, version) =>
      ask(
        `${subjectPath(subject)}/versions/${version === 'latest' ? version : `${version}?deleted=true`}`,
        z.intersection(schemaAnswer, versionAnswer),
      ),
    // Without `normalize` the registry compares spellings. With it, it may miss a schema that was stored without.
    lookUp: async (subject, schema) =>
      (await ask(subjectPath(subject), versionAnswer, schema)) ??
      ask(`${subjectPath(subject)}?normalize=true`, versionAnswer, schema),
    async register(subject, schema) {
      const answer = await ask(`${subjectPath(subject)}/versions`, idAnswer, schema)
      if (answer === undefined) throw new Error(`the registry cannot find what the schema for ${subject} refers to`)
      return answer.id
    },
  }
}

interface Answer {
  readonly status: number
  readonly json: unknown
  /** What the request had in its `authorization` header. */
  readonly secret: string | undefined
}

/** `undefined` if the body is not JSON, or is too large. */
async function jsonOf({ body }: Response): Promise<unknown> {
  const chunks: Uint8Array[] = []
  let length = 0
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    if ((length += chunk.length) > MAX_ANSWER_BYTES) return undefined
    chunks.push(chunk)
  }
  try {
    return JSON.parse(Buffer.concat(chunks).toString())
  } catch {
    return undefined
  }
}
