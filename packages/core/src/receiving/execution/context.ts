import type { Requests, Sends } from '../../sending/types.js'
import type { Transaction } from '../../storage/store.js'
import type { Context } from '../types.js'
import type { Run } from './run.js'

/** What a handler sees of its run. */
export class RunContext implements Context {
  readonly id: string
  readonly key: string | undefined
  readonly attempt: number
  readonly headers: Readonly<Record<string, string>>
  readonly sentAt: Date
  readonly correlationId: string
  readonly causationId: string | undefined
  readonly send: Sends['send']
  readonly publish: Sends['publish']
  readonly request: Requests['request']
  declare readonly tx?: Transaction
  readonly #run: Run

  constructor(run: Run) {
    const { message, attempt } = run.job
    this.id = message.id
    this.key = message.key
    this.attempt = attempt
    this.headers = { ...message.headers }
    this.sentAt = new Date(message.sentAt)
    this.correlationId = run.correlationId
    this.causationId = message.causationId
    this.send = (command, payload, options) => run.send('send', command, payload, options)
    this.publish = (event, payload, options) => run.send('publish', event, payload, options)
    this.request = (query, payload, options) => run.request(query, payload, options) as Promise<never>
    if (run.tx !== undefined) this.tx = run.tx
    this.#run = run
  }

  get signal(): AbortSignal {
    return this.#run.signal
  }
}
