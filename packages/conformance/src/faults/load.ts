import { SendError, type Bus, type SendOptions } from '@waybill/core'
import { ignore, lifetime, sleep, systemClock } from '@waybill/core/internal'
import assert from 'node:assert/strict'
import { range } from '../data.js'
import { seededRandom, OUTBOX, type Flavour, type Load, type ProcessConfig, type SendTimes } from './config.js'
import type { Database } from './database.js'
import type { MessageEntry, Recorder } from './history.js'
import { describe, inputFor, typeOf, wholeFor } from './payload.js'

/** A bus, and the recorder that writes under its name. */
export interface Sender {
  readonly bus: Bus
  readonly record: Recorder
}

interface Draft {
  readonly flavour: Flavour
  readonly input: ReturnType<typeof inputFor>
}

const RESEND_PAUSE_MS = 200
/** With a database: the shares of bursts that are sent in a transaction, and in one that is then rolled back. */
const IN_TRANSACTION = 0.6
const ROLLED_BACK = 0.15

let calls = 0

/** Records one call of `send` or `publish` and its outcome. In a transaction, only a failure is an outcome. */
export async function recorded(
  record: Recorder,
  message: Omit<MessageEntry, 'type'>,
  send: () => Promise<unknown>,
): Promise<SendError | undefined> {
  const { id, contract, transaction } = message
  const call = ++calls
  record({ ...message, type: 'sent', call, outbox: transaction && OUTBOX })
  try {
    await send()
    if (transaction === undefined) record({ type: 'accepted', id, contract, call })
    return undefined
  } catch (error) {
    if (!(error instanceof SendError)) throw error
    record({ type: error.outcome, id, contract, call, transaction })
    return error
  }
}

/** Sends on both contracts. All senders of a run use the same keys, and the seed picks a bus for each message. */
export class LoadGenerator {
  private readonly contracts: Record<Flavour, ReturnType<typeof wholeFor>>
  private readonly loops: Promise<void>[] = []
  private controller = lifetime()
  private count = 0

  constructor(
    private readonly senders: readonly Sender[],
    private readonly config: Pick<ProcessConfig, 'name' | 'seed' | 'event' | 'channels'>,
    private readonly database: Database | undefined,
  ) {
    this.contracts = { ordered: wholeFor(config, 'ordered'), unordered: wholeFor(config, 'unordered') }
  }

  start(load: Load, flavours: readonly Flavour[] = ['ordered', 'unordered']): void {
    const loops = flavours.flatMap((flavour) => range(0, load.keys).map((index) => this.loop(flavour, index, load)))
    // A loop's failure is thrown by `stop()`. Until then it must not end the process as an unhandled rejection.
    for (const loop of loops) loop.catch(ignore)
    this.loops.push(...loops)
  }

  /** Resolves when every send has settled. Rejects if a loop has failed, as when Postgres is down. */
  async stop(): Promise<void> {
    this.controller.abort()
    await Promise.all(this.loops.splice(0))
    this.controller = lifetime()
  }

  /** Sends once. Resolves to the message's id when the send has settled, either way. */
  async send(flavour: Flavour, keyIndex: number, text?: string, delayMs?: number): Promise<string> {
    const draft = this.draft(flavour, keyIndex, text)
    const id = draft.input.name
    await this.post(this.senderOf(id), draft, { id, delayMs })
    return id
  }

  /** Sends once, under a name that the caller has chosen. */
  async sendAs(id: string, flavour: Flavour, times: SendTimes): Promise<void> {
    await this.post(this.senderOf(id), { flavour, input: inputFor(id, 'k0') }, { id, ...times })
  }

  private async loop(flavour: Flavour, index: number, { keys, burst, pauseMs }: Load): Promise<void> {
    const { signal } = this.controller
    await sleep(systemClock, (pauseMs * index) / keys, signal)
    while (!signal.aborted) {
      const drafts = range(0, burst).map(() => this.draft(flavour, index))
      const transaction = `${this.config.name}-tx${this.count}`
      const random = seededRandom(this.config.seed, transaction)
      if (this.database && random < IN_TRANSACTION)
        await this.sendInTransaction(drafts, transaction, random >= ROLLED_BACK)
      else await Promise.all(drafts.map((draft) => this.sendAndResend(draft, signal)))
      await sleep(systemClock, pauseMs, signal)
    }
  }

  /** After an unknown outcome it sends again with the error's id, until that is accepted or the load ends. */
  private async sendAndResend(draft: Draft, signal: AbortSignal): Promise<void> {
    const sender = this.senderOf(draft.input.name)
    const error = await this.post(sender, draft, { id: draft.input.name })
    if (error?.outcome !== 'unknown') return
    while (!signal.aborted && (await this.post(sender, draft, { id: error.id })) !== undefined) {
      await sleep(systemClock, RESEND_PAUSE_MS, signal)
    }
  }

  private async sendInTransaction(drafts: readonly Draft[], transaction: string, commit: boolean): Promise<void> {
    const sender = this.senderOf(transaction)
    await this.database?.transaction(transaction, commit ? 'commit' : 'rollback', (tx) =>
      Promise.all(drafts.map((draft) => this.post(sender, draft, { id: draft.input.name, tx }, transaction))),
    )
    sender.record({ type: commit ? 'committed' : 'rolled-back', transaction })
  }

  private post(
    { bus, record }: Sender,
    { flavour, input }: Draft,
    options: SendOptions,
    transaction?: string,
  ): Promise<SendError | undefined> {
    const whole = this.contracts[flavour]
    const contract = 'types' in whole ? ('events' in whole ? whole.events : whole.commands)[typeOf(input.name)] : whole
    return recorded(record, { ...describe(flavour, input), transaction }, () =>
      contract.kind === 'command' ? bus.send(contract, input, options) : bus.publish(contract, input, options),
    )
  }

  private draft(flavour: Flavour, keyIndex: number, text?: string): Draft {
    const key = `k${keyIndex}`
    const name = `${this.config.name}${flavour === 'ordered' ? `-${key}` : ''}#${++this.count}`
    return { flavour, input: inputFor(name, key, text) }
  }

  private senderOf(name: string): Sender {
    return (
      this.senders[Math.floor(seededRandom(this.config.seed, `sender of ${name}`) * this.senders.length)] ??
      assert.fail()
    )
  }
}
