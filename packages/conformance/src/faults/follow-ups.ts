import type { Context } from '@waybill/core'
import { existsSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { range } from '../data.js'
import { seededRandom, PLANNED_FAILURE, type ProcessConfig } from './config.js'
import type { Recorder } from './history.js'
import { recorded } from './load.js'
import { contractsFor, describe, inputFor, type Payload, type RunContracts } from './payload.js'

const ITEMS = 5
const SENT_BEFORE_FAILING = 2
const LONGEST_BRANCH_MS = 30

/**
 * A set of names, kept as files so that all workers share it and it survives a SIGKILL. It stands for an application's
 * own records.
 */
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
    private readonly config: Pick<ProcessConfig, 'name' | 'seed' | 'event' | 'historyPath'>,
    private readonly record: Recorder,
  ) {
    this.handled = new SharedSet(join(dirname(config.historyPath), 'handled-'))
    this.sent = new SharedSet(join(dirname(config.historyPath), 'sent-'))
    this.contract = contractsFor(config)['follow-up']
  }

  /** A first attempt fails half-way. The seed decides whether the handler branches, skips what it has sent, or both. */
  async send({ name, key }: Payload, ctx: Context, transaction: string | undefined): Promise<void> {
    const { seed } = this.config
    const style = seededRandom(seed, `follow-ups of ${name}`)
    const branches = style < 2 / 3
    // What a failed transaction sent is gone, so its rerun must send it again.
    const skips = style >= 1 / 3 && transaction === undefined
    const names = range(0, ITEMS).map((index) => `${name}/${index}`)
    let begun = 0

    const sendOne = async (item: string): Promise<void> => {
      if (branches) await delay(LONGEST_BRANCH_MS * seededRandom(seed, `${item} ${this.config.name} ${ctx.attempt}`))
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
