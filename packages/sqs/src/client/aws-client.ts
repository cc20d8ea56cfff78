import { SNSClient } from '@aws-sdk/client-sns'
import {
  SQSClient,
  type $Command,
  type ServiceInputTypes,
  type ServiceOutputTypes,
  type SQSClientResolvedConfig,
} from '@aws-sdk/client-sqs'
import { sleep, within, type Clock, type ConnectionContext } from '@waybill/core/transport'
import { createAgents } from './agents.js'
import { credentialsOf } from './credentials.js'
import { AwsError, entryError, isThrottled, isTransient, requestError, type FailedEntry } from '../errors.js'
import { RequestLimiter } from './request-limiter.js'
import type { Settings } from '../options.js'
import { Throttling } from './throttling.js'

const RETRY_DELAYS_MS = [50, 200, 500, 1000]
const PATIENCE_MS = 30_000
const LONGEST_PAUSE_MS = 1000

type Request<T> = (options: { abortSignal: AbortSignal }) => Promise<T>

type SqsCommand<Input extends ServiceInputTypes, Output extends ServiceOutputTypes> = $Command<
  Input,
  Output,
  SQSClientResolvedConfig,
  ServiceInputTypes,
  ServiceOutputTypes
>

interface BatchResponse {
  readonly Successful?: readonly { readonly Id?: string | undefined }[] | undefined
  readonly Failed?: readonly FailedEntry[] | undefined
}

/** For each entry of a batch, in order, why it failed. */
export type Outcomes = (AwsError | undefined)[]

/** The two clients and their sockets, for as long as a signal lasts. */
export class AwsClient {
  readonly sqs: SQSClient
  readonly sns: SNSClient
  readonly clock: Clock
  readonly signal: AbortSignal
  readonly report: ConnectionContext['report']
  private readonly throttling: Throttling
  private readonly limiter: RequestLimiter
  /** The `Date` header of SQS's last answer, and when that came. */
  private dated = { date: '', at: 0 }

  constructor(
    readonly settings: Settings,
    { clock, signal, report }: Pick<ConnectionContext, 'clock' | 'signal' | 'report'>,
  ) {
    this.clock = clock
    this.signal = signal
    this.report = report
    this.limiter = new RequestLimiter(clock, settings.requestTimeoutMs)
    this.throttling = new Throttling({ clock, signal, report })
    const { region, endpoint, tls, clientOptions } = settings
    const agents = createAgents(tls, signal)
    const handler: object = clientOptions?.requestHandler ?? {}
    const shared = {
      ...clientOptions,
      region,
      endpoint,
      credentials: credentialsOf(settings, signal),
      requestHandler: 'handle' in handler ? handler : { ...agents, ...handler },
      // The SDK's retries would hide that an earlier try may have landed, and wait on timers that cannot be cancelled.
      maxAttempts: 1,
      // After any throttling, `AWS_RETRY_MODE=adaptive` would make deletes and lease extensions wait in a rate limiter.
      retryMode: 'standard',
    }
    // The signature and TLS already guard the bytes that the MD5 check would hash again.
    this.sqs = new SQSClient({ md5: false, ...shared, useQueueUrlAsEndpoint: false })
    this.sns = new SNSClient(shared)
    this.sqs.middlewareStack.add(
      (next) => async (args) => {
        const result = await next(args)
        const { date = '' } = (result.response as { headers: Record<string, string> }).headers
        if (date !== this.dated.date) this.dated = { date, at: clock.monotonic() }
        return result
      },
      { step: 'deserialize', priority: 'low' },
    )
  }

  /** The time on AWS's clock, as its last answer told it. It is behind by up to a second, and never ahead. */
  serverTime(): number {
    const { date, at } = this.dated
    return Date.parse(date) + Math.floor(this.clock.monotonic() - at) || this.clock.now()
  }

  /**
   * Makes one request, and rejects with an `AwsError`. The SDK's `requestTimeout` ends at the response's headers and
   * leaves out the search for credentials, so the limit is kept here.
   */
  async request<T>(request: Request<T>, timeoutMs = this.settings.requestTimeoutMs): Promise<T> {
    const controller = new AbortController()
    try {
      this.signal.throwIfAborted()
      return await within(request({ abortSignal: controller.signal }), timeoutMs, this)
    } catch (error) {
      controller.abort()
      throw requestError(error)
    }
  }

  /** As `request`, for one that carries messages. */
  call<Input extends ServiceInputTypes, Output extends ServiceOutputTypes>(
    command: SqsCommand<Input, Output>,
    timeoutMs = this.settings.requestTimeoutMs,
  ): Promise<Output> {
    return this.request((options) => this.sqs.send(command, options), timeoutMs)
  }

  /** Reads the answer to a request whose entries have their index as `Id`. It never rejects. */
  async batch(entries: readonly unknown[], answer: Promise<BatchResponse>): Promise<Outcomes> {
    try {
      const { Successful = [], Failed = [] } = await answer
      for (const failed of Failed) this.throttling.note(entryError(failed))
      return entries.map((_, index) => {
        const id = String(index)
        const failed = Failed.find(({ Id }) => Id === id)
        if (failed !== undefined) return entryError(failed)
        if (Successful.some(({ Id }) => Id === id)) return undefined
        return new AwsError('unknown', 'Error', 'the response leaves the entry out')
      })
    } catch (error) {
      this.throttling.note(error)
      return entries.map(() => error as AwsError)
    }
  }

  /** For a request that is safe to repeat, and that the core does not repeat. It waits out throttling. */
  persistentRequest<T>(request: Request<T>): Promise<T> {
    return this.throttling.retry(() => this.impatientRequest(request))
  }

  /** As `persistentRequest`, but throttling ends it at once. For a request that is made regularly anyway. */
  impatientRequest<T>(request: Request<T>): Promise<T> {
    return this.retry(
      () => this.limiter.run(() => this.request(request)),
      (error) => isTransient(error) && !isThrottled(error),
    )
  }

  /** Repeats `work` for 30 seconds, while it fails in a way that only time can mend. */
  async outwait<T>(work: () => Promise<T>, passing: (error: unknown) => boolean): Promise<T> {
    const giveUpAt = this.clock.monotonic() + PATIENCE_MS
    for (let pauseMs = 50; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
      try {
        return await work()
      } catch (error) {
        if (!passing(error) || this.clock.monotonic() >= giveUpAt) throw error
        await sleep(this.clock, pauseMs * (1 + Math.random()), this.signal)
      }
    }
  }

  /** Tries `work` five times in about three seconds. It starts no new try once `requestTimeoutMs` has passed. */
  async retry<T>(work: () => Promise<T>, retryable: (error: unknown) => boolean = isTransient): Promise<T> {
    const giveUpAt = this.clock.monotonic() + this.settings.requestTimeoutMs
    for (const delayMs of RETRY_DELAYS_MS) {
      try {
        return await work()
      } catch (error) {
        if (!retryable(error) || this.clock.monotonic() >= giveUpAt) throw error
        await sleep(this.clock, delayMs * (1 + Math.random()), this.signal)
      }
    }
    return work()
  }
}
