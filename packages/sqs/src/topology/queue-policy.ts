import { namesAccount } from './addresses.js'
import { siblingArn } from './names.js'
import type { QueuePlan } from './plan.js'

interface Statement {
  readonly Effect?: string
  readonly Principal?: unknown
}

interface Policy {
  readonly Statement?: Statement | Statement[]
}

/** Adds to a queue's policy, which may be absent, the statement that lets one topic send to it. */
export function withGrant(policy: string | undefined, { name, topic = '' }: QueuePlan, topicArn: string): string {
  const sibling = siblingArn(topicArn, 'sqs', name)
  // The topic may be another account's, and a new queue's own is not known yet. A policy binds only its own queue.
  const Resource = namesAccount(topic) ? sibling.replace(/:\d{12}:/, ':*:') : sibling
  const statement = {
    Effect: 'Allow',
    Principal: { Service: 'sns.amazonaws.com' },
    Action: 'sqs:SendMessage',
    Resource,
    Condition: { ArnEquals: { 'aws:SourceArn': topicArn } },
  }
  const parsed = parse(policy)
  return JSON.stringify({ Version: '2012-10-17', ...parsed, Statement: [...statementsOf(parsed), statement] })
}

/** Whether a policy allows SNS nothing, or only other topics. Anything subtler is left for AWS to judge. */
export function locksOut(policy: string | undefined, topic: string): boolean {
  return !statementsOf(parse(policy)).some((statement) => {
    const { Effect, Principal = '*' } = statement
    if (Effect !== 'Allow' || !/"\*"|"sns\./.test(JSON.stringify(Principal))) return false
    const sources = JSON.stringify(statement).match(/arn:[^:"]*:sns:[^"]*/g) ?? []
    return sources.length === 0 || sources.some((arn) => /[*?]/.test(arn) || arn === topic || arn.endsWith(`:${topic}`))
  })
}

function parse(policy = ''): Policy {
  return JSON.parse(policy || '{}') as Policy
}

function statementsOf({ Statement = [] }: Policy): Statement[] {
  return [Statement].flat()
}
