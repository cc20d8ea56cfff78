import {
  ignore,
  lifetime,
  type Channel,
  type Connection,
  type ConnectionContext,
  type DeadLetterQueue,
  type Message,
  type SendResult,
  type Subscription,
  type Transport,
} from '@waybill/core/internal'
import { memory } from 'waybill/memory'
import type { Recorder } from '../../packages/conformance/src/faults/history.js'
import { recordBody } from './history.js'
import type { BrokerFault, BrokerPlan } from './program.js'
import type { Services } from './services.js'

/** Changes what the broker does, so that a test can show that the simulation notices. */
export type Defect = (connection: Connection) => Connection

/** The memory broker of one run, and the faults that it has at the moment. */
export class Broker {
  readonly memory: Transport
  private readonly record: Recorder
  private downUntil = 0
  private readonly faults: BrokerFault[] = []
  private readonly ids = new Set<string>()
  private readonly clients = new Set<ConnectionContext>()

  constructor(
    readonly plan: BrokerPlan,
    private readonly simulation: Services,
    private readonly defect: Defect = (connection) => connection,
  ) {
    this.memory = memory({ sendTimeoutMs: plan.sendTimeoutMs })
    this.record = simulation.history.recorderOf(simulation.nextName('broker'))
  }

  has(fault: BrokerFault): boolean {
    return this.faults.includes(fault)
  }

  wasDownSince(time: number): boolean {
    return this.downUntil >= time
  }

  async injectFault(fault: BrokerFault, forMs: number): Promise<void> {
    this.faults.push(fault)
    const victim = fault === 'outage' ? '*' : undefined
    this.record({ type: 'fault', what: fault, victim })
    if (fault === 'outage') {
      this.downUntil = Math.max(this.downUntil, this.simulation.scheduler.clock.now() + forMs)
      for (const client of this.clients) client.lost(new Error('the broker went down'))
    }
    await this.simulation.scheduler.sleep(forMs)
    this.faults.splice(this.faults.indexOf(fault), 1)
    this.record({ type: 'healed', what: fault, victim })
  }

  /** A connection with no network in between. */
  async connect(context: ConnectionContext): Promise<Connection> {
    this.clients.add(context)
    context.signal.addEventListener('abort', () => this.clients.delete(context))
    const connection = this.defect(await this.memory.connect(context))
    return {
      ...connection,
      send: (channel, batch) => this.send(connection, channel, batch),
      deadLetters: (subscription) => this.recorded(connection.deadLetters(subscription), subscription),
    }
  }

  /** A connection for looking at the queues, which no fault touches. */
  inspect(): Promise<Connection> {
    const { clock } = this.simulation.scheduler
    return this.memory.connect({
      service: 'inspector',
      logger: SILENT,
      clock,
      signal: lifetime().signal,
      lost: ignore,
      report: ignore,
    })
  }

  private async send(connection: Connection, channel: Channel, batch: readonly Message[]): Promise<SendResult[]> {
    const results: SendResult[] = []
    for (const message of batch) {
      if (this.has('denied-sends')) results.push({ status: 'refused', cause: new Error('access denied') })
      else if (this.has('lost-confirmations') && this.simulation.random.chance(0.8)) {
        if (this.simulation.random.chance(0.6)) await this.store(connection, channel, message)
        results.push({ status: 'unknown', cause: new Error('no confirmation') })
      } else results.push(...(await this.store(connection, channel, message)))
    }
    return results
  }

  private async store(connection: Connection, channel: Channel, message: Message): Promise<readonly SendResult[]> {
    const id = `${channel.name} ${message.id}`
    if (this.plan.deduplicates && this.ids.has(id)) return [{ status: 'duplicate' }]
    this.ids.add(id)
    recordBody(this.record, 'transmitted', { channel, group: undefined }, message.body)
    return connection.send(channel, [message])
  }

  private recorded(letters: DeadLetterQueue, subscription: Subscription): DeadLetterQueue {
    return {
      ...letters,
      write: (letter) => {
        recordBody(this.record, 'dead-lettered', subscription, letter.body)
        return letters.write(letter)
      },
      requeue: (message) => {
        // A redrive that is cut short can repeat a dead letter, which excuses a second run under `at-most-once`.
        if (!subscription.channel.ordered) recordBody(this.record, 'transmitted', subscription, message.body)
        return letters.requeue(message)
      },
    }
  }
}

export const SILENT = { debug: ignore, info: ignore, warn: ignore, error: ignore }
