import {
  PermanentError,
  type BatchItem,
  type Bus,
  type BusEvents,
  type Context,
  type HandlerOptions,
  type Transaction,
} from '@waybill/core'
import { setTimeout as delay } from 'node:timers/promises'
import { gate } from '../wait.js'
import {
  seededRandom,
  groupsOf,
  PERMANENT_FAILURE,
  MAIN_GROUP,
  PLANNED_FAILURE,
  POISON,
  type Group,
  type HandlerConfig,
  type ProcessConfig,
  type Failpoint,
} from './config.js'
import type { Database } from './database.js'
import { FollowUps } from './follow-ups.js'
import type { MessageEntry, Recorder } from './history.js'
import { describe, typeOf, wholeFor, type Payload } from './payload.js'

type Message = Omit<MessageEntry, 'type'>

/** Registers the handlers of a worker, which record every step in the history and trigger the failpoint. */
export class RecordingHandlers {
  failpoint: Failpoint | undefined
  readonly resumed = gate()
  private readonly followUps: FollowUps
  /** By group and id: the transactions of handlers that have returned, until the bus reports their commit. */
  private readonly committing = new Map<string, string>()
  private transactions = 0

  constructor(
    bus: Bus,
    private readonly config: Pick<ProcessConfig, 'name' | 'seed' | 'event' | 'channels' | 'historyPath'>,
    private readonly handlers: HandlerConfig,
    private readonly record: Recorder,
    private readonly database: Database | undefined,
  ) {
    this.followUps = new FollowUps(config, record)
    for (const group of groupsOf(config, handlers)) this.register(bus, group)

    // The bus reports message ids. The history uses names, which equal the ids except for follow-ups.
    const on = (
      type: 'accepted' | 'processed' | 'acknowledged' | 'dead-lettered',
      act: (message: Message) => unknown,
    ): unknown =>
      bus.on(type, (event: BusEvents['accepted' | 'processed']) => {
        const group = ('group' in event ? event.group : undefined) ?? MAIN_GROUP
        return act({ id: event.id, key: event.key, contract: event.contract.split('.')[1], group })
      })
    for (const type of ['acknowledged', 'dead-lettered'] as const) on(type, (message) => record({ ...message, type }))
    on('processed', ({ group, id }) => {
      const transaction = this.committing.get(`${group} ${id}`)
      if (transaction !== undefined) record({ type: 'committed', transaction })
      this.committing.delete(`${group} ${id}`)
    })
    on('processed', (message) => this.reach('before the acknowledgement', message))
    on('dead-lettered', (message) => this.reach('after the dead letter', message))
    on('accepted', (message) => this.reach('after relaying', message))
  }

  private register(bus: Bus, group: Group): void {
    const { concurrency, batchSize, parksKeys } = this.handlers
    const { delivery } = group
    const contract = wholeFor(this.config, group.contract)
    // A bus has a store exactly when its handlers are effectively-once, which the type `Bus` cannot know.
    const options = {
      delivery,
      concurrency,
      ...(delivery !== 'at-most-once' && { retry: { delayMs: 50 } }),
      ...(parksKeys && group.contract === 'ordered' && { onDeadLetter: 'park-key' }),
      ...(contract.kind === 'event' && { group: group.group }),
    } as HandlerOptions
    const handler = (payload: Payload, ctx: Context): Promise<void> => this.run(group, payload, ctx)
    if ('types' in contract) {
      // The checker takes a message that reached another type's handler for a corrupted one.
      const of =
        (type: string): typeof handler =>
        (payload, ctx) =>
          handler(typeOf(payload.name) === type ? payload : { ...payload, content: `handled as ${type}` }, ctx)
      const handlers = { first: of('first'), second: of('second') }
      if (contract.kind === 'command') bus.handle(contract, options, handlers)
      else bus.subscribe(contract, options, handlers)
    } else if (batchSize !== undefined) {
      const batched = { ...options, size: batchSize, rateLimit: undefined }
      const batchHandler = (items: readonly BatchItem<Payload>[]): Promise<unknown> => this.runBatch(group, items)
      if (contract.kind === 'command') bus.handleBatch(contract, batched, batchHandler)
      else bus.subscribeBatch(contract, batched, batchHandler)
    } else if (contract.kind === 'command') bus.handle(contract, options, handler)
    else bus.subscribe(contract, options, handler)
  }

  /** The items of one key run in turn, and all others at once. */
  private runBatch(group: Group, items: readonly BatchItem<Payload>[]): Promise<unknown> {
    const lasts = new Map<unknown, Promise<void>>()
    for (const item of items) {
      const key = item.ctx.key ?? item
      const run = async (): Promise<void> => {
        if (!item.heldBack) await this.run(group, item.payload, item.ctx).catch(item.fail)
      }
      lasts.set(key, lasts.get(key)?.then(run) ?? run())
    }
    return Promise.all(lasts.values())
  }

  private async run({ contract, group }: Group, payload: Payload, ctx: Context & { tx?: Transaction }): Promise<void> {
    const transaction = ctx.tx && `${this.config.name}-tx${++this.transactions}`
    const message = { ...describe(contract, payload), group, transaction }
    const { id, key } = message
    const recordStep = (type: MessageEntry['type']): void =>
      this.record({ type, id, key, contract, group, transaction })
    this.record({ ...message, type: 'started' })
    const lost = (): void => recordStep('lease-lost')
    if (ctx.signal.aborted) lost()
    ctx.signal.addEventListener('abort', lost)
    try {
      if (ctx.tx && transaction) await this.database?.sign(ctx.tx, transaction)
      if (contract !== 'follow-up') await this.handle(message, payload, ctx, () => recordStep('effect'))
      else if (transaction !== undefined) recordStep('effect')
      else if (!this.followUps.handled.has(ctx.id)) {
        // With no inbox, the handler takes `ctx.id` as its idempotency key. So a wrong id is a loss on every broker.
        recordStep('effect')
        this.followUps.handled.add(ctx.id)
      }
      if (transaction !== undefined) this.committing.set(`${group} ${ctx.id}`, transaction)
    } finally {
      ctx.signal.removeEventListener('abort', lost)
      recordStep('ended')
    }
  }

  private async handle(message: Message, payload: Payload, ctx: Context, takeEffect: () => void): Promise<void> {
    const { id, group, transaction } = message
    const { handlerMs, failureRate, followUps } = this.handlers
    const random = (purpose: string): number => seededRandom(this.config.seed, `${purpose} of ${id} in ${group}`)
    await delay((handlerMs * (1 + random('duration'))) / 2)
    if (payload.text === POISON && group === MAIN_GROUP) this.injectFault('SIGKILL', 'a message kills its worker', id)
    if (payload.text === PERMANENT_FAILURE) throw new PermanentError('hopeless')
    if (group === MAIN_GROUP && random('follow-ups') < followUps) await this.followUps.send(payload, ctx, transaction)
    if (ctx.attempt === 1 && random('failure') < failureRate) throw new Error(PLANNED_FAILURE)
    await this.reach('before the effect', message)
    takeEffect()
    await this.reach('after the effect', message)
  }

  private reach(at: Failpoint['at'], { id, contract, group }: Message): Promise<void> | undefined {
    const { failpoint } = this
    if (failpoint?.at !== at || failpoint.flavour !== contract || group !== MAIN_GROUP) return undefined
    this.failpoint = undefined
    this.injectFault(failpoint.action, `${failpoint.action} ${at}`, id)
    return failpoint.action === 'wait' ? this.resumed.opened : undefined
  }

  private injectFault(action: Failpoint['action'], what: string, target: string): void {
    this.record({ type: 'fault', what, victim: this.config.name, target })
    if (action !== 'wait') process.kill(process.pid, action)
  }
}
