import type { IncomingMessage } from 'node:http'
import { refusal, xmlRefusal, type Reply } from './stand-in.js'

/** One statement of an IAM policy that allows. */
export interface Statement {
  readonly Sid?: string
  readonly Action: readonly string[]
  readonly Resource: string
}

/** Judges requests as IAM documents it, by action and by the name at the end of an ARN, and records what it saw. */
export class Iam {
  readonly used = new Set<string>()
  readonly denied = new Set<string>()

  constructor(private readonly statements: readonly Statement[]) {}

  /** A stand-in's `gate`. */
  readonly gate = ({ headers }: IncomingMessage, body: string): Reply | undefined => {
    const target = headers['x-amz-target']
    const service = target === undefined ? 'sns' : 'sqs'
    const input = (target === undefined ? Object.fromEntries(new URLSearchParams(body)) : JSON.parse(body)) as Record<
      string,
      string | undefined
    >
    // A batch needs the permission of its single action.
    const action = `${service}:${String(target ?? input.Action).replace(/^AmazonSQS\.|Batch$/g, '')}`
    const name = (input.QueueName ?? input.QueueUrl ?? input.TopicArn ?? input.Name ?? '').replace(/^.*[/:]/, '')
    if (this.statements.some((statement) => allows(statement, action, name))) return void this.used.add(action)
    this.denied.add(`${action} ${name}`)
    return service === 'sqs' ? refusal('AccessDenied', action, 403) : xmlRefusal('AuthorizationError', action)
  }
}

function allows({ Action, Resource }: Statement, action: string, name: string): boolean {
  if (!Action.includes(action)) return false
  const [, service, prefix = ''] = /^arn:aws:(\w+):.*:(.*)\*$/.exec(Resource) ?? []
  return Resource === '*' || (action.startsWith(`${String(service)}:`) && name.startsWith(prefix))
}
