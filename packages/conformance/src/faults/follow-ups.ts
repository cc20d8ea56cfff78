import type { Context } from '@waybill/core'
import { existsSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { range } from '../data.js'
import type { Recorder } from './history.js'
import { draw, PLANNED_FAILURE, type Part } from './part.js'
import { contractsFor, describe, inputFor, type Payload, type RunContracts } from './payload.js'
import { recorded } from './sending.js'

const ITEMS = 5
const SENT_BEFORE_FAILING = 2
const LONGEST_BRANCH_MS = 30

/** Names that all workers of a drill share, and that survive a SIGKILL. It stands for an application's own records. */
class SharedSet {
  constructor(private readonly prefix: string) {}

  has(name: string): boolean {
    return existsSync(this.prefix + encodeURIComponent(name))
  }

  add(name: string): void {
    writeFileSync(this.prefix + encodeURIComponent(name), '')
  }
}

/** Sends a message's follow-ups through `ctx`, with default ids and one key, in the ways in which reruns differ. */
export class FollowUps {
  /** The ids that the follow-ups' handler has seen. */
  readonly handled: SharedSet
  private readonly sent: SharedSet
  private readonly contract: RunContracts['follow-up']

  constructor(
    private readonly part: Pick<Part, 'name' | 'seed' | 'event' | 'historyPath'>,
    private readonly record: Recorder,
  ) {
    this.handled = new SharedSet(join(dirname(part.historyPath), 'handled-'))
    this.sent = new SharedSet(join(dirname(part.historyPath), 'sent-'))
    this.contract = contractsFor(part)['follow-up']
  }

  /** A first attempt fails half-way. The seed decides whether the handler branches, skips what it has sent, or both. */
  async send({ name, key }: Payload, ctx: Context, transaction: string | undefined): Promise<void> {
    const { seed } = this.part
    const style = draw(seed, `follow-ups of ${name}`)
    const branches = style < 2 / 3
    // What a failed transaction sent is gone, so its rerun must send it again.
    const skips = style >= 1 / 3 && transaction === undefined
    const names = range(0, ITEMS).map((index) => `${name}/${index}`)
    let begun = 0

    const sendOne = async (item: string): Promise<void> => {
      if (branches) await delay(LONGEST_BRANCH_MS * draw(seed, `${item} ${this.part.name} ${ctx.attempt}`))
      if (ctx.attempt === 1 && begun++ >= SENT_BEFORE_FAILING) throw new Error(PLANNED_FAILURE)
      const input = inputFor(item, key)
      const message = { ...describe('follow-up', input), transaction }
      const error = await recorded(this.record, message, () => ctx.send(this.contract, input))
      if (error !== undefined) throw error
      if (skips) this.sent.add(item)
    }
    const items = names.filter((item) => !skips || !this.sent.has(item))
    if (branches) await Promise.all(items.map(sendOne))
    else for (const item of items) await sendOne(item)
  }
}
