import {
  PermanentError,
  type Bus,
  type BusEvents,
  type Context,
  type HandlerOptions,
  type Transaction,
} from '@waybill/core'
import { setTimeout as delay } from 'node:timers/promises'
import { gate } from '../wait.js'
import type { Database } from './database.js'
import { FollowUps } from './follow-ups.js'
import type { MessageEntry, Recorder } from './history.js'
import {
  draw,
  groupsOf,
  HOPELESS,
  MAIN_GROUP,
  PLANNED_FAILURE,
  POISON,
  type Group,
  type Handling,
  type Part,
  type Trap,
} from './part.js'
import { contractsFor, describe, type Payload } from './payload.js'

type Message = Omit<MessageEntry, 'type'>

/** The handlers of a worker, which record all that they do and spring the traps that they are given. */
export class Working {
  trap: Trap | undefined
  readonly permission = gate()
  private readonly followUps: FollowUps
  /** By group and id: the transactions of handlers that have returned, until the bus reports their commit. */
  private readonly committing = new Map<string, string>()
  private transactions = 0

  constructor(
    bus: Bus,
    private readonly part: Pick<Part, 'name' | 'seed' | 'event' | 'historyPath'>,
    private readonly handling: Handling,
    private readonly record: Recorder,
    private readonly database: Database | undefined,
  ) {
    this.followUps = new FollowUps(part, record)
    const contracts = contractsFor(part)
    for (const group of groupsOf(part, handling)) {
      const { delivery } = group
      const retry = delivery === 'at-most-once' ? {} : { retry: { delayMs: 50 } }
      // A bus has a store exactly when its handlers are effectively-once, which the type `Bus` cannot know.
      const options = { delivery, concurrency: handling.concurrency, ...retry } as HandlerOptions
      const contract = contracts[group.contract]
      const handler = (payload: Payload, ctx: Context): Promise<void> => this.run(group, payload, ctx)
      if (contract.kind === 'command') bus.handle(contract, options, handler)
      else bus.subscribe(contract, { ...options, group: group.group }, handler)
    }

    // The bus reports ids, and only a follow-up's id is not its name.
    const on = (
      type: 'accepted' | 'processed' | 'acknowledged' | 'dead-lettered',
      act: (message: Message) => unknown,
    ): unknown =>
      bus.on(type, (event: BusEvents['accepted' | 'processed']) => {
        const group = ('group' in event ? event.group : undefined) ?? MAIN_GROUP
        return act({ id: event.id, key: event.key, contract: event.contract.slice('test.'.length), group })
      })
    for (const type of ['acknowledged', 'dead-lettered'] as const) on(type, (message) => record({ ...message, type }))
    on('processed', ({ group, id }) => {
      const transaction = this.committing.get(`${group} ${id}`)
      if (transaction !== undefined) record({ type: 'committed', transaction })
      this.committing.delete(`${group} ${id}`)
    })
    on('processed', (message) => this.spring('before the acknowledgement', message))
    on('dead-lettered', (message) => this.spring('after the dead letter', message))
    on('accepted', (message) => this.spring('after relaying', message))
  }

  private async run({ contract, group }: Group, payload: Payload, ctx: Context & { tx?: Transaction }): Promise<void> {
    const transaction = ctx.tx && `${this.part.name}-tx${++this.transactions}`
    const message = { ...describe(contract, payload), group, transaction }
    const { id, key } = message
    const note = (type: MessageEntry['type']): void => this.record({ type, id, key, contract, group, transaction })
    this.record({ ...message, type: 'started' })
    const lost = (): void => note('lease-lost')
    if (ctx.signal.aborted) lost()
    ctx.signal.addEventListener('abort', lost)
    try {
      if (ctx.tx && transaction) await this.database?.sign(ctx.tx, transaction)
      if (contract !== 'follow-up') await this.handle(message, payload, ctx, () => note('effect'))
      else if (transaction !== undefined) note('effect')
      else if (!this.followUps.handled.has(ctx.id)) {
        // With no inbox, the handler takes `ctx.id` as its idempotency key. So a wrong id is a loss on every broker.
        note('effect')
        this.followUps.handled.add(ctx.id)
      }
      if (transaction !== undefined) this.committing.set(`${group} ${ctx.id}`, transaction)
    } finally {
      ctx.signal.removeEventListener('abort', lost)
      note('ended')
    }
  }

  private async handle(message: Message, payload: Payload, ctx: Context, takeEffect: () => void): Promise<void> {
    const { id, group, transaction } = message
    const { handlerMs, flakiness, followUps } = this.handling
    const lot = (purpose: string): number => draw(this.part.seed, `${purpose} of ${id} in ${group}`)
    await delay((handlerMs * (1 + lot('duration'))) / 2)
    if (payload.text === POISON && group === MAIN_GROUP) this.strike('SIGKILL', 'a message kills its worker', id)
    if (payload.text === HOPELESS) throw new PermanentError('hopeless')
    if (group === MAIN_GROUP && lot('follow-ups') < followUps) await this.followUps.send(payload, ctx, transaction)
    if (ctx.attempt === 1 && lot('failure') < flakiness) throw new Error(PLANNED_FAILURE)
    await this.spring('before the effect', message)
    takeEffect()
    await this.spring('after the effect', message)
  }

  private spring(at: Trap['at'], { id, contract, group }: Message): Promise<void> | undefined {
    const { trap } = this
    if (trap?.at !== at || trap.flavour !== contract || group !== MAIN_GROUP) return undefined
    this.trap = undefined
    this.strike(trap.action, `${trap.action} ${at}`, id)
    return trap.action === 'wait' ? this.permission.opened : undefined
  }

  private strike(action: Trap['action'], what: string, target: string): void {
    this.record({ type: 'fault', what, victim: this.part.name, target })
    if (action !== 'wait') process.kill(process.pid, action)
  }
}
