import { MAX_ERROR_BYTES } from '../../contracts/metadata.js'
import type { QueryContract } from '../../contracts/query.js'
import { parseReplyTo, REPLY_TYPES, replyIdOf, replySubscriptionOf, type RemoteError } from '../../contracts/replies.js'
import type { Contract } from '../../contracts/contract.js'
import { encodeJson } from '../../contracts/json.js'
import type { Route, Router } from '../../routing/router.js'
import type { Runtime } from '../../runtime/runtime.js'
import { encodePayload } from '../../sending/payload.js'
import type { Sender } from '../../sending/sender.js'
import type { Inbox } from '../../storage/idempotency.js'
import type { Transaction } from '../../storage/store.js'
import { PermanentError } from '../../support/errors.js'
import { redactError } from '../../support/logger.js'
import { messageOf, truncate } from '../../support/text.js'
import type { Transport } from '../../transport/spi/transport.js'
import type { Disposition, Job } from '../deliveries/job.js'
import type { Invoke } from '../execution/run.js'
import { callHandler } from '../execution/runner.js'
import type { RetryAndDeadLetterWriter } from '../failure/writer.js'
import type { Registration } from '../subscription/registration.js'
import { KeptReplies } from './kept-replies.js'

const MAX_NAME_BYTES = 255
const MAX_ADDRESSES = 1000

/** Where one asker listens. */
interface Address {
  readonly route: Route
  readonly name: string
}

export interface ReplierParts {
  readonly router: Router
  readonly sender: Sender
  /** With `effectively-once`. */
  readonly inbox: Inbox<Transaction> | undefined
}

/** Sends a query's replies, on the broker that brought the request, since its asker listens there. */
export class Replier {
  /** The reply as a contract of its own, for the code that checks payloads. */
  private readonly reply: Contract
  /** The query's own transport, whose limits are those of both brokers during a migration. */
  private readonly limits: Transport
  /** By asker, since the names take two hashes to work out. */
  private readonly addresses = new Map<string, Address>()
  private readonly kept: KeptReplies | undefined

  constructor(
    query: QueryContract,
    private readonly registration: Registration,
    private readonly parts: ReplierParts,
    private readonly runtime: Runtime,
  ) {
    this.reply = { ...query, name: `${query.name} (reply)`, schema: query.reply, codec: undefined }
    this.limits = parts.router.routeOf(query).transport
    this.kept = parts.inbox && new KeptReplies(parts.inbox, registration, runtime)
  }

  /** The reply is checked within the run, so that an invalid one rolls the run's transaction back. */
  readonly invoke: Invoke = async (run, payload, ctx) => {
    const body = await this.encode(await callHandler(run, payload, ctx))
    if (run.tx !== undefined) await this.kept?.keep(run.tx, run.job, body)
    run.reply = body
  }

  /** Call after a run that succeeded or was a duplicate. The request is acknowledged only after its reply has left. */
  async answer(job: Job, reply: Uint8Array | undefined): Promise<Disposition> {
    const known = reply !== undefined || this.kept === undefined ? { reply } : await this.kept.read(job)
    if (known === undefined) return 'release'
    await this.sendEither(job, known.reply, 'the inbox has its id, and no reply')
    return 'ack'
  }

  /** A failed request goes back to its asker and is no dead letter, since nobody would wait for its redrive. */
  writer(broker: RetryAndDeadLetterWriter): RetryAndDeadLetterWriter {
    const { logger, events } = this.runtime
    return {
      defer: (...copy) => broker.defer(...copy),
      close: () => broker.close?.(),
      deadLetter: async (job, reason, error) => {
        const known = this.kept === undefined || job.hasExpired ? { reply: undefined } : await this.kept.fail(job)
        if (known === undefined) return 'release'
        // A request that would expire before its next attempt has the last attempt's error as its cause.
        await this.sendEither(
          job,
          known.reply,
          reason === 'expired' && error instanceof Error ? (error.cause ?? error) : error,
        )
        logger.warn({ ...job.info, reason, err: error }, 'A request failed')
        events.emit('dropped', { ...job.info, reason, error })
        return 'ack'
      },
    }
  }

  private async encode(value: unknown): Promise<Uint8Array> {
    try {
      return (await encodePayload(this.reply, value, this.limits)).body
    } catch (cause) {
      throw new PermanentError(messageOf(cause), { cause })
    }
  }

  private sendEither(job: Job, reply: Uint8Array | undefined, error: unknown): Promise<void> {
    if (reply !== undefined) return this.send(job, REPLY_TYPES.reply, reply)
    const { name, code } = Object(error) as { name?: unknown; code?: unknown }
    const remote: RemoteError = {
      name: typeof name === 'string' ? truncate(name, MAX_NAME_BYTES) : 'Error',
      message: truncate(messageOf(error), MAX_ERROR_BYTES),
      code: typeof code === 'string' ? truncate(code, MAX_NAME_BYTES) : undefined,
    }
    return this.send(job, REPLY_TYPES.error, encodeJson(remote, 'bmp').body)
  }

  /** The handler has done its work whatever becomes of the reply, so a failure here is only logged. */
  private async send(job: Job, type: string, body: Uint8Array): Promise<void> {
    const { service, clock, logger } = this.runtime
    const { id, replyTo = '', correlationId = id } = job.message
    const address = this.addressOf(replyTo)
    if (address === undefined || job.hasExpired) return
    const { route, name } = address
    const reply = {
      id: replyIdOf(replyTo),
      type,
      source: service,
      idScope: 'contract',
      sentAt: clock.now(),
      correlationId,
      causationId: id,
      onlyGroup: name,
      headers: {},
      body,
    } as const
    try {
      await this.parts.sender.reply(route, reply)
    } catch (err) {
      logger.warn({ ...job.info, err: redactError(err) }, 'A reply could not be sent, so its request will time out')
    }
  }

  private addressOf(replyTo: string): Address | undefined {
    const asker = parseReplyTo(replyTo)
    if (asker === undefined) return undefined
    const key = asker.instance + asker.service
    const known = this.addresses.get(key)
    if (known !== undefined) return known
    const { channel, name } = replySubscriptionOf(this.runtime.namespace, asker, 0)
    const address = { route: this.parts.router.routeTo(channel, this.registration.route.transport), name }
    if (this.addresses.size === MAX_ADDRESSES) this.addresses.clear()
    this.addresses.set(key, address)
    return address
  }
}
