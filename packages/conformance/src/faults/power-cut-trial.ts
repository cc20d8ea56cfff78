import type { Bus, Transport } from '@waybill/core'
import { channelOf } from '@waybill/core/internal'
import assert from 'node:assert/strict'
import type { CaseContext } from '../context.js'
import { AT_LEAST_ONCE, BY_KEY, itemCommand, itemEvent, keyed, range, type Item, type ItemContract } from '../data.js'
import type { PowerCut } from '../target.js'
import { until } from '../wait.js'

/** How many commands are confirmed just before the cut, and wait for a worker. */
const AT_RISK = 2000

const ROUND = 50
/** More than the default lease, which a broker may wait out for a worker that it knew before the cut. */
const RECOVERY_MS = 45_000

/** Of the messages that a power cut put at risk, how many the broker had confirmed and how many of those it lost. */
export interface Loss {
  readonly accepted: number
  readonly lost: number
  /** Those of the lost that were sent after the restart. */
  readonly skipped: number
}

/**
 * One set of contracts through a power cut. Commands that wait for a worker show what is lost. Contracts whose worker
 * runs throughout show whether it skips new messages, which may get the positions of those that it has already handled.
 */
export class PowerCutTrial {
  private readonly waiting: ItemContract
  private readonly live: readonly ItemContract[]
  private readonly sender: Bus
  /** The `text` of each message that was handled, in order. It names the message, also in the broker's files. */
  private readonly handled = new Map<string, Item>()
  private count = 0
  private readonly gapsIn = new Set<string>()
  private synced: string[] = []
  private atRisk: string[] = []

  constructor(
    private readonly context: CaseContext,
    private readonly name: string,
    private readonly transport: Transport,
  ) {
    const [ordered, unordered] = [{ ...BY_KEY, partitions: 2 }, { partitions: 2 }]
    this.waiting = itemCommand(ordered, `${name}.waiting`)
    this.live = [itemCommand(unordered, `${name}.command`), itemEvent(ordered, `${name}.event`)]
    this.sender = context.bus('sender', { transport, sends: [this.waiting, ...this.live] })
  }

  /** Sends what the case then syncs, so that some messages are sure to outlast the cut. */
  async beforeSync(): Promise<void> {
    await this.sender.start()
    await this.startWorker(this.live)
    await this.untilHandled('the first messages', await this.send(this.live, ROUND))
    this.synced = await this.send([this.waiting], ROUND)
  }

  async handleSome(): Promise<void> {
    await this.untilHandled('the messages before the cut', await this.send(this.live, ROUND))
  }

  async sendAtRisk(): Promise<void> {
    this.atRisk = await this.send([this.waiting], AT_RISK)
  }

  /** Resolves to the broker's own loss. Throws if any other message is missing or out of order. */
  async afterRestart(cut: PowerCut): Promise<Loss> {
    const [written, kept] = [textsIn(cut.written), textsIn(cut.kept)]
    await until('the sender to reconnect', () => this.sender.health().status === 'healthy', RECOVERY_MS)
    const skippable = await this.sendUpToReaders()
    // These are more than the cut can have taken, so they reach past the worker's old position.
    const fresh = await this.send(this.live, 2 * ROUND)
    await this.untilHandled('what was sent to the running worker after the cut', fresh)

    const last = await this.send([this.waiting], ROUND)
    await this.startWorker([this.waiting])
    const onDisk = this.atRisk.filter((text) => kept.has(text))
    await this.untilHandled('what the disk had kept, and what was sent later', [...this.synced, ...onDisk, ...last])
    this.checkOrder([...this.synced, ...this.atRisk, ...last])

    const lost = this.atRisk.filter((text) => !this.handled.has(text))
    const unwritten = lost.filter((text) => !written.has(text))
    assert.ok(
      unwritten.length === 0,
      `${unwritten.length} lost messages were confirmed, but never in the broker's files`,
    )
    const skipped = skippable.filter((text) => !this.handled.has(text)).length
    return { accepted: AT_RISK + skippable.length, lost: lost.length + skipped, skipped }
  }

  /** Sends the messages that the broker, by its own account, has already moved its readers past. */
  private async sendUpToReaders(): Promise<string[]> {
    const { probe, namespace } = this.context
    const send = async (contract: ItemContract): Promise<string[]> => {
      const count = (await probe.pastEnd?.(channelOf(contract, namespace))) ?? 0
      if (count > 0) await until('a gap that tells of the messages to be skipped', () => this.gapsIn.has(contract.name))
      return this.send([contract], count)
    }
    return (await Promise.all(this.live.map(send))).flat()
  }

  private async startWorker(contracts: readonly ItemContract[]): Promise<void> {
    const bus = this.context.bus('worker', { transport: this.transport })
    bus.on('gap', ({ contract }) => this.gapsIn.add(contract))
    const handler = (item: Item): void => void this.handled.set(item.text ?? '', item)
    for (const contract of contracts) {
      if (contract.kind === 'command') bus.handle(contract, AT_LEAST_ONCE, handler)
      else bus.subscribe(contract, AT_LEAST_ONCE, handler)
    }
    await bus.start()
  }

  private send(contracts: readonly ItemContract[], each: number): Promise<string[]> {
    const sendOne = async (contract: ItemContract): Promise<string> => {
      const n = this.count++
      const item = { ...keyed(n), text: `<<${this.name}-${n}>>` }
      await (contract.kind === 'command' ? this.sender.send(contract, item) : this.sender.publish(contract, item))
      return item.text
    }
    return Promise.all(contracts.flatMap((contract) => range(0, each).map(() => sendOne(contract))))
  }

  /** Fails only when nothing more arrives, however slow the machine. */
  private async untilHandled(what: string, texts: readonly string[]): Promise<void> {
    const missing = (): string[] => texts.filter((text) => !this.handled.has(text))
    for (let left = missing(); left.length > 0; left = missing()) {
      const goal = `${what}: ${left.length} of ${texts.length} are missing, such as ${left[0] ?? ''}`
      await until(goal, () => missing().length < left.length, RECOVERY_MS)
    }
  }

  private checkOrder(texts: readonly string[]): void {
    const wanted = new Set(texts)
    const newest = new Map<string, number>()
    for (const [text, { key, n }] of this.handled) {
      if (!wanted.has(text)) continue
      assert.ok(n > (newest.get(key) ?? -1), `${text} was handled after a later message of its key`)
      newest.set(key, n)
    }
  }
}

function textsIn(files: Uint8Array): Set<string> {
  return new Set(
    Buffer.from(files)
      .toString('latin1')
      .match(/<<[a-z]+-\d+>>/g),
  )
}
