import type { Job } from '../../receiving/deliveries/job.js'
import type { MigrationHooks } from '../../receiving/migration-hooks.js'
import type { Registration } from '../../receiving/subscription/registration.js'
import { fitsOn } from '../../sending/body.js'
import { withSameIdScope } from '../brokers.js'
import type { MigrationContext, Side } from '../context.js'
import type { Presence } from '../presence.js'
import type { RiskReporter } from '../risks.js'
import type { Answers } from './answers.js'
import { CopyFilter } from './copy-filter.js'
import { KeyHandover } from './key-handover.js'
import { OldConsumer } from './old-consumer.js'
import { ProbeResponder } from './probe-responder.js'

/** What the subscriptions of one migration share. */
export interface WorkerContext extends MigrationContext {
  readonly from: Side & { readonly presence: Presence }
  readonly to: Side & { readonly presence: Presence }
  readonly answers: Answers
  readonly risks: RiskReporter
}

/** One subscription's part in a migration. */
export class MigratingSubscription {
  readonly onOld: MigrationHooks
  readonly onNew: MigrationHooks
  private readonly oldConsumer: OldConsumer
  private readonly handover: KeyHandover | undefined

  constructor(
    private readonly registration: Registration,
    private readonly context: WorkerContext,
  ) {
    const { subscription } = registration
    const { from, to, answers, risks, runtime } = context
    const oldConsumer = (this.oldConsumer = new OldConsumer(subscription, context))
    if (subscription.channel.ordered) {
      this.handover = new KeyHandover(subscription, answers, risks, context, () => oldConsumer.use())
    }

    // Both brokers can carry probes and copies, since processes that move back run beside those that moved forth.
    const admitOn = (
      side: Side,
      other: WorkerContext['to'],
      admitOwn: (job: Job, responder: ProbeResponder) => ReturnType<MigrationHooks['admit']>,
    ): MigrationHooks['admit'] => {
      const responder = new ProbeResponder(subscription, side.link, answers, runtime.clock)
      const copies = new CopyFilter(registration, other, risks, context)
      return (job, inFlight) => {
        const { copiedAt } = job.message
        if (!job.active) return 'release'
        if (side === from) oldConsumer.use()
        if (job.isForAnotherGroup) return responder.answer(job, inFlight)
        return copiedAt === undefined ? admitOwn(job, responder) : copies.admit(job, copiedAt)
      }
    }

    this.onOld = {
      admit: admitOn(from, to, (job, responder) => {
        this.reportIfLate(job, responder)
        return 'run'
      }),
      pauses: oldConsumer.pauses,
      takesWaiting: () => oldConsumer.open(),
      retryTarget(copy) {
        if (!context.cut.passed) return { link: from.link, copy }
        if (!fitsOn(to.link.transport, subscription.channel.kind, copy)) return undefined
        return { link: to.link, copy: withSameIdScope(copy, subscription.channel, from.link, to.link) }
      },
    }
    this.onNew = {
      admit: admitOn(to, from, (job) => {
        const held = this.handover?.admit(job)
        return held instanceof Promise ? held.then(() => (job.active ? 'run' : 'release')) : 'run'
      }),
    }
  }

  /** Call when the consumer on the old broker has started. `held` tells how many of its deliveries are unsettled. */
  manageOldConsumer(held: () => number): void {
    void this.oldConsumer.manage(() => held() > 0 || this.handover?.isProbing === true)
  }

  /** A sender whose clock is behind dates its message before the cut, so its place and the broker's clock count too. */
  private reportIfLate({ message, delivery }: Job, responder: ProbeResponder): void {
    const { cut, risks } = this.context
    const { channel, group } = this.registration.subscription
    const { source, sentAt, key } = message
    const cutAt = this.handover?.cutAt ?? cut.at
    const isSentLate = sentAt >= cutAt + 2 * cut.errorMs || (channel.ordered && sentAt >= cutAt)
    const isStoredLate =
      channel.ordered &&
      ((delivery.storedAt ?? 0) > cutAt + cut.errorMs || (!delivery.redeliveries && responder.hasCleared(key ?? '')))
    if (!isSentLate && !isStoredLate) return
    this.handover?.forget()
    const detail = `the old broker got a message of "${source}" after the cut. Check its cutAt and its clock`
    risks.report({
      channel,
      group,
      cause: 'late-sender',
      detail,
      lateSend: isSentLate ? { service: source, sentAt } : undefined,
    })
  }
}
