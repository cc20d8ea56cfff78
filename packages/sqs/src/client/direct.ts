import { request as httpRequest, type ClientRequest, type IncomingMessage } from 'node:http'
import { request as httpsRequest } from 'node:https'
import type { SQSClient } from '@aws-sdk/client-sqs'
import { LinkedList, type ConnectionContext } from '@waybill/core/transport'
import type { Agents } from './agents.js'
import { parseAnswer } from './answer.js'

type Signer = Awaited<ReturnType<SQSClient['config']['signer']>>

/** A request as the SDK has it just before it leaves. */
export interface SdkRequest {
  readonly protocol: string
  readonly hostname: string
  readonly port?: number
  readonly path: string
  readonly query?: Record<string, string | string[] | null>
  readonly headers: Record<string, string>
}

/** The headers that are the same in each of the SDK's requests. */
const CONSTANT_HEADERS = ['host', 'content-type', 'user-agent', 'x-amz-user-agent', 'x-amzn-query-mode']
/** Those that are written anew for each request, and the two by which the SDK numbers its retries. */
const OTHER_HEADERS =
  /^(authorization|content-length|x-amz-(target|date|security-token|content-sha256)|amz-sdk-(request|invocation-id))$/

/**
 * Whether a copy of this request would lack nothing that a setting, a plug-in or a later SDK has added. On Lambda the SDK
 * adds the trace id by which AWS detects loops, but only during an invocation.
 */
export function canCopy({ query = {}, headers }: SdkRequest): boolean {
  const isKnown = (name: string): boolean => CONSTANT_HEADERS.includes(name) || OTHER_HEADERS.test(name)
  const onLambda = process.env.AWS_LAMBDA_FUNCTION_NAME !== undefined
  return !onLambda && Object.keys(query).length === 0 && Object.keys(headers).every(isKnown)
}

/**
 * Makes the requests that carry messages. The SDK builds its middleware and walks a schema for each request, which costs
 * several times as much as all else that happens to ten messages. So these copy the address and headers of a request that
 * the SDK has made, and use only its credentials and its signer.
 */
export class Direct {
  private readonly pending = new LinkedList<(error: Error) => void>()
  private readonly template: SdkRequest & { readonly method: string }
  private signer: Signer | undefined

  constructor(
    { protocol, hostname, port, path, headers }: SdkRequest,
    private readonly config: SQSClient['config'],
    private readonly agents: Agents,
    private readonly scope: Pick<ConnectionContext, 'clock' | 'signal'>,
  ) {
    const constant = Object.entries(headers).filter(([name]) => CONSTANT_HEADERS.includes(name))
    this.template = { method: 'POST', protocol, hostname, port, path, headers: Object.fromEntries(constant) }
    scope.signal.addEventListener('abort', () => {
      for (const fail of this.pending.items()) fail(scope.signal.reason as Error)
    })
  }

  /** Rejects with an error of the SDK's shape. A request that has run out of time never leaves afterwards. */
  call(action: string, input: object, timeoutMs: number): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.scope.signal.throwIfAborted()
      let request: ClientRequest | undefined
      let failed = false
      const fail = (error: Error): void => {
        failed = true
        cancel()
        if (seat.remove()) request?.destroy()
        reject(error)
      }
      const cancel = this.scope.clock.after(timeoutMs, () => fail(new Error(`no answer within ${timeoutMs} ms`)))
      const seat = this.pending.add(fail)
      const read = (response: IncomingMessage): void => {
        const chunks: Buffer[] = []
        response.on('error', fail).on('data', (chunk: Buffer) => chunks.push(chunk))
        response.on('end', () => {
          cancel()
          seat.remove()
          try {
            resolve(parseAnswer(response, Buffer.concat(chunks.splice(0)).toString()))
          } catch (error) {
            fail(error as Error)
          }
        })
      }
      const body = JSON.stringify(input)
      this.sign(action, body)
        .then((headers) => {
          if (!failed) request = this.open(headers).on('error', fail).on('response', read).end(body)
        })
        .catch(fail)
    })
  }

  private async sign(action: string, body: string): Promise<Record<string, string>> {
    const headers = {
      ...this.template.headers,
      'x-amz-target': `AmazonSQS.${action}`,
      'content-length': String(Buffer.byteLength(body)),
    }
    const signingDate = new Date(Date.now() + this.config.systemClockOffset)
    this.signer ??= await this.config.signer()
    return (await this.signer.sign({ ...this.template, headers, body }, { signingDate })).headers
  }

  private open(headers: Record<string, string>): ClientRequest {
    const { method, protocol, hostname, port, path } = this.template
    const options = { method, host: hostname.replace(/^\[|\]$/g, ''), port, path, headers }
    return protocol === 'https:'
      ? httpsRequest({ ...options, agent: this.agents.httpsAgent })
      : httpRequest({ ...options, agent: this.agents.httpAgent })
  }
}
