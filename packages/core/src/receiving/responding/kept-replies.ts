import { titleOf } from '../../contracts/channel.js'
import type { Runtime } from '../../runtime/runtime.js'
import type { Inbox } from '../../storage/idempotency.js'
import type { Transaction } from '../../storage/store.js'
import { PermanentError } from '../../support/errors.js'
import type { Job } from '../deliveries/job.js'
import { claimedIdOf } from '../execution/idempotency.js'
import { DependencyBackoff } from '../flow-control/dependency-backoff.js'
import type { Registration } from '../subscription/registration.js'

/** What the inbox has of a request. `undefined`: the job became inactive before the store answered. */
type Kept = { readonly reply: Uint8Array | undefined } | undefined

/**
 * The outcomes of an `effectively-once` responder. A reply is kept under the request's id. A failure is recorded for the
 * one call, so that no copy of that call commits after its asker was told of the failure, while a new call may.
 */
export class KeptReplies {
  private readonly backoff: DependencyBackoff

  constructor(
    private readonly inbox: Inbox<Transaction>,
    private readonly registration: Registration,
    runtime: Runtime,
  ) {
    this.backoff = new DependencyBackoff(`Keeping the replies of ${titleOf(registration.subscription)}`, runtime)
  }

  /** Throws if the job's call has been reported as failed. */
  async keep(tx: Transaction, job: Job, reply: Uint8Array): Promise<void> {
    const request = { subscription: this.registration.subscription.name, id: job.typedId, callId: callIdOf(job) }
    if (!(await this.inbox.keepReply(tx, request, reply)))
      throw new PermanentError('An earlier copy of this request has failed')
  }

  read(job: Job): Promise<Kept> {
    return this.backoff.until(job, () => this.replyTo(job))
  }

  /** Records that the job's call has failed. The result has a reply if another copy has succeeded meanwhile. */
  fail(job: Job): Promise<Kept> {
    const { subscription, timeoutMs, graceMs } = this.registration
    const claim = {
      ...claimedIdOf(job),
      id: callIdOf(job),
      subscription: subscription.name,
      limitMs: timeoutMs + graceMs,
      // A stop must not keep the failure from its asker, so only a lost lease ends the wait.
      cancelSignal: job.delivery.lease,
      interrupted: job.delivery.lease,
    }
    return this.backoff.until(job, async () => {
      if ((await this.inbox.once(claim, () => Promise.resolve())) === 'busy') throw new Error('another copy is failing')
      return this.replyTo(job)
    })
  }

  private async replyTo(job: Job): Promise<Kept> {
    return { reply: await this.inbox.replyTo(this.registration.subscription.name, job.typedId) }
  }
}

function callIdOf({ typedId, message }: Job): string {
  return JSON.stringify([typedId, message.replyTo])
}
