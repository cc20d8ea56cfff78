import { GetSubscriptionAttributesCommand } from '@aws-sdk/client-sns'
import { GetQueueAttributesCommand, SetQueueAttributesCommand } from '@aws-sdk/client-sqs'
import type { ResourceWatch } from '@waybill/core/transport'
import type { AwsClient } from '../client/aws-client.js'
import type { Resolver } from '../client/resolver.js'
import { unlessMissing } from '../errors.js'
import type { Plan, QueuePlan, SubscriptionPlan } from './plan.js'
import { locksOut, withGrant } from './queue-policy.js'

/** Notices that a topic no longer feeds a group's queue. Neither a publish nor a receive fails for that. */
export class SubscriptionWatch implements ResourceWatch<Plan> {
  readonly intervalMs = 60_000
  /** In many regions an account gets 30 look-ups a second from SNS. Half of these checks are such look-ups. */
  readonly spacingMs = 1000
  /** Queues whose policy was good when this connection began to use them, and may have to be restored. */
  private readonly toRestore = new Set<string>()

  constructor(
    private readonly aws: AwsClient,
    private readonly resolver: Resolver,
  ) {}

  readonly check = async (plan: Plan): Promise<'present' | 'missing'> => {
    const fed = plan.kind === 'subscription' ? this.isSubscribed(plan) : this.admitsTopic(plan as QueuePlan)
    return (await fed.catch(unlessMissing)) === true ? 'present' : 'missing'
  }

  /** Whether a queue has lost its topic's right to send since the start. At a start, the lack of it is a conflict. */
  hasLostGrant({ name, topic }: QueuePlan, policy: string | undefined): boolean {
    return this.toRestore.has(name) && topic !== undefined && locksOut(policy, topic)
  }

  /** Adds the topic's statement to a policy that has lost it, and keeps all others. `false`: there was no such loss. */
  async restoreGrant(plan: QueuePlan): Promise<boolean> {
    const { aws, resolver } = this
    if (!this.toRestore.has(plan.name)) return false
    const policy = await aws.retry(() => this.policyOf(plan)).catch(unlessMissing)
    if (policy === undefined || !this.hasLostGrant(plan, policy)) return false
    const Policy = withGrant(policy, plan.name, await resolver.topicArn(plan.topic ?? ''))
    const QueueUrl = await resolver.queueUrl(plan.name)
    const command = new SetQueueAttributesCommand({ QueueUrl, Attributes: { Policy } })
    await aws.persistentRequest((options) => aws.sqs.send(command, options))
    this.aws.report(componentOf(plan), undefined)
    return true
  }

  /** For a queue that is deleted, or whose policy is good again. */
  forget(plan: QueuePlan): void {
    for (const queue of queuesOf(plan)) this.toRestore.delete(queue)
    this.aws.report(componentOf(plan), undefined)
  }

  private async admitsTopic(plan: QueuePlan): Promise<boolean> {
    const { topic = '' } = plan
    if (!locksOut(await this.policyOf(plan), topic)) {
      this.forget(plan)
      return true
    }
    for (const queue of queuesOf(plan)) this.toRestore.add(queue)
    this.aws.report(componentOf(plan), `it no longer lets the topic ${topic} send to the queue`)
    return false
  }

  private async policyOf({ name }: QueuePlan): Promise<string> {
    const { aws } = this
    const QueueUrl = await this.resolver.queueUrl(name)
    const command = new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['Policy'] })
    return (await aws.request((options) => aws.sqs.send(command, options))).Attributes?.Policy ?? ''
  }

  /** The list can take many requests, so the known ARN is tried first. Another worker may have subscribed under a new one. */
  private async isSubscribed(plan: SubscriptionPlan): Promise<boolean> {
    const { aws, resolver } = this
    const SubscriptionArn = resolver.lastSubscriptionArn(plan)
    if (SubscriptionArn !== undefined) {
      const command = new GetSubscriptionAttributesCommand({ SubscriptionArn })
      const answer = await aws.request((options) => aws.sns.send(command, options)).catch(unlessMissing)
      if (answer !== undefined) return true
    }
    await resolver.subscriptionArn(plan, 'request')
    return true
  }
}

/** What replaces the policy of a group's queue tends to replace that of its dead-letter queue too. */
function queuesOf({ name, deadLetterQueue }: QueuePlan): string[] {
  return deadLetterQueue === undefined ? [name] : [name, deadLetterQueue]
}

function componentOf({ name }: QueuePlan): string {
  return `The policy of the queue ${name}`
}
