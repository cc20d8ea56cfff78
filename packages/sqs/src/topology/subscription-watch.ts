import type { ResourceWatch } from 'waybill/transport'
import type { AwsClient } from '../client/aws-client.js'
import type { Resolver } from '../client/resolver.js'
import { unlessMissing } from '../errors.js'
import type { Plan, QueuePlan, SubscriptionPlan } from './plan.js'
import { locksOut, withGrant } from './queue-policy.js'

/** A check that fails is not retried, since the next one comes soon. */
const ONCE = { retry: 'never' } as const

/**
 * Notices that a topic no longer delivers to a group's queue, because the subscription is gone or the queue's policy has
 * lost the topic's grant. Neither a publish nor a receive fails for that.
 */
export class SubscriptionWatch implements ResourceWatch<Plan> {
  readonly intervalMs = 60_000
  /** In many regions an account gets 30 look-ups a second from SNS. Half of these checks are such look-ups. */
  readonly spacingMs = 1000
  /** The queues whose policy was good at the start, and may have to be restored. */
  private readonly toRestore = new Set<string>()

  constructor(
    private readonly aws: AwsClient,
    private readonly resolver: Resolver,
  ) {}

  readonly check = async (plan: Plan): Promise<'present' | 'missing'> => {
    const intact = plan.kind === 'subscription' ? this.isSubscribed(plan) : this.admitsTopic(plan as QueuePlan)
    return (await intact.catch(unlessMissing)) === true ? 'present' : 'missing'
  }

  /** Whether a queue has lost its topic's grant since the start. At a start, a missing grant is a conflict instead. */
  hasLostGrant({ name, topic }: QueuePlan, policy: string | undefined): boolean {
    return this.toRestore.has(name) && topic !== undefined && locksOut(policy, topic)
  }

  /** Adds the topic's statement to a policy that has lost it, and keeps all others. `false`: the grant was not lost. */
  async restoreGrant(plan: QueuePlan): Promise<boolean> {
    const { aws, resolver } = this
    if (!this.toRestore.has(plan.name)) return false
    const policy = await aws.retry(() => this.policyOf(plan)).catch(unlessMissing)
    if (policy === undefined || !this.hasLostGrant(plan, policy)) return false
    const Policy = withGrant(policy, plan, await resolver.topicArn(plan.topic ?? ''))
    await aws.sqs('SetQueueAttributes', { QueueUrl: (await resolver.queue(plan.name)).url, Attributes: { Policy } })
    this.report(plan, undefined)
    return true
  }

  /** For a queue that is deleted, or whose policy is good again. */
  forget(plan: QueuePlan): void {
    for (const queue of queuesWithGrant(plan)) this.toRestore.delete(queue)
    this.report(plan, undefined)
  }

  private async admitsTopic(plan: QueuePlan): Promise<boolean> {
    const { topic = '' } = plan
    if (!locksOut(await this.policyOf(plan), topic)) {
      this.forget(plan)
      return true
    }
    for (const queue of queuesWithGrant(plan)) this.toRestore.add(queue)
    this.report(plan, `it no longer lets the topic ${topic} send to the queue`)
    return false
  }

  private async policyOf({ name }: QueuePlan): Promise<string> {
    return (await (await this.resolver.queue(name)).attributes(['Policy'], ONCE)).Policy ?? ''
  }

  /** The known ARN is tried first, since a listing can take many requests. Another worker may have subscribed anew. */
  private async isSubscribed(plan: SubscriptionPlan): Promise<boolean> {
    const SubscriptionArn = this.resolver.subscriptionArns.get(plan.name)
    const known = SubscriptionArn && this.aws.sns('GetSubscriptionAttributes', { SubscriptionArn }, ONCE)
    if (!known || (await known.catch(unlessMissing)) === undefined) await this.resolver.subscriptionArn(plan, ONCE)
    return true
  }

  private report({ name }: QueuePlan, problem: string | undefined): void {
    this.aws.context.report(`The policy of the queue ${name}`, problem)
  }
}

/** A tool that replaces the policy of a group's queue tends to replace that of its dead-letter queue too. */
function queuesWithGrant({ name, deadLetterQueue }: QueuePlan): string[] {
  return deadLetterQueue === undefined ? [name] : [name, deadLetterQueue]
}
