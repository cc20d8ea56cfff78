import type { ApiError, ConsumerInfo, JetStreamManager, PubAck, StreamInfo, StreamInfoRequestOptions } from 'nats'
import { deferred, ignore, retry } from 'waybill/transport'
import { JetStreamError } from '../errors.js'
import type { Client } from './client.js'
import { textMessage, type NatsMessage } from './message.js'

const UTF8 = new TextDecoder()

/** The pause before an unanswered info request is first repeated. Each later pause is twice as long. */
const FIRST_REPEAT_MS = 500

export function manage<T>(client: Client, work: (manager: JetStreamManager) => Promise<T>): Promise<T> {
  return client.connection.manage(client.apiPrefix, work)
}

/** Calls an endpoint of JetStream's API where the client's manager will not do. */
export async function callApi<Response>(client: Client, endpoint: string, request: object): Promise<Response> {
  const reply = client.connection.request(`${client.apiPrefix}.${endpoint}`, textMessage(JSON.stringify(request)))
  return parseResponse((await reply).body) as Response
}

/** Resolves when the stream of one of Waybill's own subjects has the message. */
export async function store(client: Client, subject: string, message: NatsMessage): Promise<PubAck> {
  return parsePubAck((await client.connection.request(subject, message)).body)
}

/** Throws unless a stream says that it has the message. The client's `publish` takes any subscriber's JSON for that. */
export function parsePubAck(body: Uint8Array): PubAck {
  const ack = parseResponse(body) as Partial<PubAck>
  if (typeof ack.stream !== 'string' || typeof ack.seq !== 'number') throw new Error('the reply is not from a stream')
  // Some 2.10 clusters call an id a duplicate, with no sequence, while the original is only proposed and may be dropped.
  if (ack.seq === 0) throw new Error('the stream has seen the id, but has not stored its message')
  return ack as PubAck
}

function parseResponse(body: Uint8Array): object {
  const response = JSON.parse(UTF8.decode(body)) as { error?: ApiError }
  if (response.error !== undefined) throw new JetStreamError(response.error)
  return response
}

export function streamInfo(
  client: Client,
  name: string,
  options?: Partial<StreamInfoRequestOptions>,
): Promise<StreamInfo> {
  return requestInfo(client, ({ streams }) => streams.info(name, options))
}

export function consumerInfo(client: Client, stream: string, name: string): Promise<ConsumerInfo> {
  return requestInfo(client, ({ consumers }) => consumers.info(stream, name))
}

/**
 * A cluster may leave an info request unanswered while another process creates the stream or consumer. So the request
 * is repeated until one answer comes, or until the first request times out.
 */
function requestInfo<Info>(client: Client, request: (manager: JetStreamManager) => Promise<Info>): Promise<Info> {
  const { promise, resolve, reject } = deferred<Info>()
  let cancel: () => void = ignore
  const send = (pauseMs: number): void => {
    manage(client, request).then(resolve, reject)
    cancel = client.context.clock.after(pauseMs, () => send(2 * pauseMs))
  }
  return client.limiter.info(() => {
    send(FIRST_REPEAT_MS)
    return promise.finally(() => cancel())
  })
}

class NotFound extends Error {}

/** Finds what has been seen to exist. A node that is still creating its replica may answer "not found". */
export function retryNotFound<Info>(
  client: Client,
  what: string,
  find: () => Promise<Info | undefined>,
): Promise<Info> {
  const ask = async (): Promise<Info> => {
    const info = await find()
    if (info === undefined) throw new NotFound(`${what} does not exist`)
    return info
  }
  const { clock, signal } = client.context
  const when = (error: unknown): boolean => error instanceof NotFound
  return retry(ask, { clock, signal, when, attempts: 7, backoff: { delayMs: 10, maxDelayMs: 500 } })
}
