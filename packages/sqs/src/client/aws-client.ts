import * as sns from '@aws-sdk/client-sns'
import * as sqs from '@aws-sdk/client-sqs'
import { ignore, retry, within, type Clock, type ConnectionContext } from 'waybill/transport'
import { AwsError, entryError, isThrottled, isTransient, requestError, type FailedEntry } from '../errors.js'
import type { Settings } from '../options.js'
import { createAgents } from './agents.js'
import { credentialsOf } from './credentials.js'
import { RequestLimiter } from './request-limiter.js'
import { Throttling } from './throttling.js'

const RETRY_DELAYS_MS = [50, 200, 500, 1000]

/** The input and output of each of the SDK's commands, by the name of its action, such as `SendMessageBatch`. */
type Actions<Sdk> = {
  [Name in keyof Sdk as Name extends `${infer Action}Command` ? Action : never]: Sdk[Name] extends new (
    ...args: never
  ) => sqs.$Command<infer Input, infer Output, never>
    ? { input: Input; output: Output }
    : never
}
type Sqs = Omit<Actions<typeof sqs>, '$'>
type Sns = Omit<Actions<typeof sns>, '$'>
/** TypeScript cannot pair an action with its command's class. `Actions` checks the input and output instead. */
type AnyCommand = new (input: unknown) => never

export interface RequestOptions {
  /**
   * - `always`, the default: for a request that is safe to repeat. It is repeated after transient faults and throttling.
   * - `unless-throttled`: for a request that is made regularly anyway.
   * - `never`: for a request that carries messages, or whose caller decides. Only these skip the `RequestLimiter`.
   */
  readonly retry?: 'always' | 'unless-throttled' | 'never'
  /** For each try. Default: `requestTimeoutMs`. */
  readonly timeoutMs?: number
}

type Send<Output> = (options: { abortSignal: AbortSignal }) => Promise<Output>

interface BatchResponse {
  readonly Successful?: readonly { readonly Id?: string | undefined }[] | undefined
  readonly Failed?: readonly FailedEntry[] | undefined
}

/** The error of each entry of a batch, in order. `undefined` stands for success. */
export type Outcomes = (AwsError | undefined)[]

/** The SDK's SQS and SNS clients for one connection. Every request goes through here, and rejects with an `AwsError`. */
export class AwsClient {
  readonly clock: Clock
  readonly signal: AbortSignal
  private readonly sqsClient: sqs.SQSClient
  private readonly snsClient: sns.SNSClient
  private readonly throttling: Throttling
  private readonly limiter: RequestLimiter
  /** The `Date` header of SQS's last response, and when that value was first seen. */
  private lastDate = { date: '', at: 0 }

  constructor(
    readonly settings: Settings,
    readonly context: ConnectionContext,
  ) {
    const { clock, signal } = context
    const { region, endpoint, tls, clientOptions } = settings
    this.clock = clock
    this.signal = signal
    this.limiter = new RequestLimiter(clock, settings.requestTimeoutMs)
    this.throttling = new Throttling(context)
    const handler: object = clientOptions?.requestHandler ?? {}
    const config = {
      ...clientOptions,
      region,
      endpoint,
      credentials: credentialsOf(settings, signal),
      requestHandler: 'handle' in handler ? handler : { ...createAgents(tls, signal), ...handler },
      // The SDK's retries would hide that an earlier try may have been stored, and wait on timers that cannot be cancelled.
      maxAttempts: 1,
      // After any throttling, `AWS_RETRY_MODE=adaptive` would make deletes and lease extensions wait in a rate limiter.
      retryMode: 'standard',
    }
    // The signature and TLS already guard the bytes that the MD5 check would hash again.
    this.sqsClient = new sqs.SQSClient({ md5: false, ...config, useQueueUrlAsEndpoint: false })
    this.snsClient = new sns.SNSClient(config)
    this.sqsClient.middlewareStack.add(
      (next) => async (args) => {
        const result = await next(args)
        const { date = '' } = (result.response as { headers: Record<string, string> }).headers
        if (date !== this.lastDate.date) this.lastDate = { date, at: clock.monotonic() }
        return result
      },
      { step: 'deserialize', priority: 'low' },
    )
  }

  sqs<Action extends keyof Sqs>(
    action: Action,
    input: Sqs[Action]['input'],
    options?: RequestOptions,
  ): Promise<Sqs[Action]['output']> {
    const Command = sqs[`${action}Command`] as unknown as AnyCommand
    return this.request((http) => this.sqsClient.send(new Command(input), http), options)
  }

  sns<Action extends keyof Sns>(
    action: Action,
    input: Sns[Action]['input'],
    options?: RequestOptions,
  ): Promise<Sns[Action]['output']> {
    const Command = sns[`${action}Command`] as unknown as AnyCommand
    return this.request((http) => this.snsClient.send(new Command(input), http), options)
  }

  /** The time on AWS's clock, by its last response. It is behind by up to a second, and never ahead. */
  serverTime(): number {
    const { date, at } = this.lastDate
    return Date.parse(date) + Math.floor(this.clock.monotonic() - at) || this.clock.now()
  }

  /** Reads the response to a batch request whose entries have their index as `Id`. Never rejects. */
  async outcomesOf(entries: readonly unknown[], response: Promise<BatchResponse>): Promise<Outcomes> {
    try {
      const { Successful = [], Failed = [] } = await response
      for (const failed of Failed) this.throttling.report(entryError(failed))
      return entries.map((_, index) => {
        const id = String(index)
        const failed = Failed.find(({ Id }) => Id === id)
        if (failed !== undefined) return entryError(failed)
        if (Successful.some(({ Id }) => Id === id)) return undefined
        return new AwsError('unknown', 'Error', 'the response leaves the entry out')
      })
    } catch (error) {
      this.throttling.report(error)
      return entries.map(() => error as AwsError)
    }
  }

  /** Tries `work` five times in about three seconds. It starts no new try once `requestTimeoutMs` has passed. */
  retry<T>(work: () => Promise<T>, when: (error: unknown) => boolean = isTransient): Promise<T> {
    const { clock, signal, settings } = this
    const backoff = (failures: number): number => (RETRY_DELAYS_MS[failures - 1] ?? 0) * (1 + Math.random())
    const attempts = RETRY_DELAYS_MS.length + 1
    return retry(work, { clock, signal, when, backoff, attempts, timeoutMs: settings.requestTimeoutMs })
  }

  /** Like `retry`, for a batch: only the items that met a transient fault are repeated. Never rejects. */
  async retryBatch<Item>(items: readonly Item[], request: (items: Item[]) => Promise<Outcomes>): Promise<Outcomes> {
    const unsent = new AwsError('busy', 'Error', 'the entry was not sent')
    const entries: { item: Item; error: AwsError | undefined }[] = items.map((item) => ({ item, error: unsent }))
    await this.retry(async () => {
      const pending = entries.filter(({ error }) => isTransient(error))
      const outcomes = pending.length === 0 ? [] : await request(pending.map(({ item }) => item))
      pending.forEach((entry, index) => (entry.error = outcomes[index]))
      const transient = outcomes.find(isTransient)
      if (transient !== undefined) throw transient
    }).catch(ignore)
    return entries.map(({ error }) => error)
  }

  private request<Output>(send: Send<Output>, { retry = 'always', timeoutMs }: RequestOptions = {}): Promise<Output> {
    const once = (): Promise<Output> => this.requestOnce(send, timeoutMs)
    if (retry === 'never') return once()
    const unlessThrottled = (): Promise<Output> =>
      this.retry(
        () => this.limiter.run(once),
        (error) => isTransient(error) && !isThrottled(error),
      )
    return retry === 'always' ? this.throttling.retry(unlessThrottled) : unlessThrottled()
  }

  /**
   * The SDK's `requestTimeout` ends at the response's headers and leaves out the search for credentials, so the timeout
   * is kept here. The abort destroys the request's socket, or stops the request if it has not left yet.
   */
  private async requestOnce<Output>(send: Send<Output>, timeoutMs = this.settings.requestTimeoutMs): Promise<Output> {
    const controller = new AbortController()
    try {
      this.signal.throwIfAborted()
      return await within(send({ abortSignal: controller.signal }), timeoutMs, this)
    } catch (error) {
      controller.abort()
      throw requestError(error)
    }
  }
}
