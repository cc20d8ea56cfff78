import { PermanentError, type Bus, type Context, type HandlerOptions } from '@waybill/core'
import { setTimeout as delay } from 'node:timers/promises'
import type { Item } from '../data.js'
import { gate } from '../wait.js'
import type { Recorder } from './history.js'
import { contractsFor, draw, HOPELESS, POISON, type Handling, type Part, type Trap } from './part.js'

/** The handlers of a worker, which record all that they do and spring the traps that they are given. */
export class Working {
  trap: Trap | undefined
  readonly permission = gate()

  constructor(
    bus: Bus,
    private readonly part: Pick<Part, 'name' | 'seed'>,
    private readonly handling: Handling,
    private readonly record: Recorder,
  ) {
    const { delivery, concurrency } = handling
    const options: HandlerOptions =
      delivery === 'at-most-once' ? { delivery, concurrency } : { delivery, concurrency, retry: { delayMs: 50 } }
    const { ordered, unordered } = contractsFor(part.seed)
    for (const contract of delivery === 'at-most-once' ? [unordered] : [ordered, unordered]) {
      if (contract.kind === 'command') bus.handle(contract, options, (item, ctx) => this.handle(item, ctx))
      else bus.subscribe(contract, options, (item, ctx) => this.handle(item, ctx))
    }
    for (const type of ['received', 'lease-lost', 'acknowledged', 'dead-lettered'] as const) {
      bus.on(type, ({ id, key }) => record({ type, id, key }))
    }
    bus.on('processed', (message) => this.spring('before the acknowledgement', message))
    bus.on('dead-lettered', (message) => this.spring('after the dead letter', message))
  }

  private async handle({ text }: Item, ctx: Context): Promise<void> {
    const { id, key, attempt } = ctx
    const { seed } = this.part
    const { handlerMs, flakiness } = this.handling
    this.record({ type: 'started', id, key })
    try {
      await delay((handlerMs * (1 + draw(seed, `duration of ${id}`))) / 2)
      if (text === POISON) this.strike('SIGKILL', 'a message kills its worker', id)
      if (text === HOPELESS) throw new PermanentError('hopeless')
      if (attempt === 1 && draw(seed, `failure of ${id}`) < flakiness) throw new Error('a planned failure')
      await this.spring('before the effect', ctx)
      this.record({ type: 'effect', id, key })
      await this.spring('after the effect', ctx)
    } finally {
      this.record({ type: 'ended', id, key })
    }
  }

  private spring(at: Trap['at'], { id, key }: Pick<Context, 'id' | 'key'>): Promise<void> | undefined {
    const { trap } = this
    if (trap?.at !== at || (trap.flavour === 'ordered') !== (key !== undefined)) return undefined
    this.trap = undefined
    this.strike(trap.action, `${trap.action} ${at}`, id)
    return trap.action === 'wait' ? this.permission.opened : undefined
  }

  private strike(action: Trap['action'], what: string, target: string): void {
    this.record({ type: 'fault', what, victim: this.part.name, target })
    if (action !== 'wait') process.kill(process.pid, action)
  }
}
