import type { Stats, SubscriptionStats, Transport } from '@waybill/core'
import { ignore, keepsDeadLetters, messageOf } from '@waybill/core/internal'
import {
  brokersOf,
  isSameBroker,
  subscriptionTitle,
  type Application,
  type HandlerInfo,
  type Operator,
} from '@waybill/core/operating'
import { allBrokers, nameOf } from '@waybill/operator'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Outage, OutboxFigures, Overview, SubscriptionFigures } from '../protocol.js'
import { concernOf, worstFirst } from './concern.js'
import type { Redact } from './redaction.js'

/** How many readings the charts show. */
const HISTORY = 180

/** A broker or a store that is silent for longer must not hold back the figures of the others. */
const ANSWER_LIMIT_MS = 5000

interface Sample {
  readonly atMs: number
  readonly stats: Stats
}

/** Reads the counts of the brokers and the store at intervals, and keeps the latest readings. It reads no message. */
export class Sampler {
  private readonly samples: Sample[] = []
  private readonly outages = new Map<Transport, Outage>()
  /** By subscription, in the order of `handlers`: since when its backlog has been above 0 without shrinking. */
  private stalledSince: number[] = []
  private readonly stopping = new AbortController()
  private readonly brokers: readonly Transport[]
  /** In the order of the operator's stats. */
  private readonly handlers: readonly HandlerInfo[]
  private readonly firstReading: Promise<void>

  constructor(
    private readonly application: Application,
    private readonly operator: Operator,
    intervalMs: number,
    private readonly redact: Redact,
  ) {
    this.brokers = allBrokers(application)
    this.handlers = application.handlers.filter(({ subscription }) => subscription.broadcast === undefined)
    this.firstReading = this.read()
    this.keepReading(intervalMs).catch(ignore)
  }

  async overview(): Promise<Overview> {
    await this.firstReading
    const latest = this.samples.at(-1) as Sample
    return {
      ageMs: Date.now() - latest.atMs,
      timesMs: this.samples.map(({ atMs }) => atMs),
      brokers: this.brokers.map((broker) => ({ ...nameOf(broker), down: this.outages.get(broker) })),
      subscriptions: this.handlers.map((handler, index) => this.figuresOf(handler, index, latest)).sort(worstFirst),
      outbox: this.application.hasStore ? this.outboxOf(latest.stats) : undefined,
    }
  }

  stop(): void {
    this.stopping.abort()
  }

  /** Rejects at the stop. */
  private async keepReading(intervalMs: number): Promise<never> {
    await this.firstReading
    for (;;) {
      await sleep(intervalMs, undefined, { signal: this.stopping.signal })
      await this.read()
    }
  }

  private async read(): Promise<void> {
    const [stats] = await Promise.all([
      this.operator.stats(ANSWER_LIMIT_MS),
      ...this.brokers.map((each) => this.ping(each)),
    ])
    const atMs = Date.now()
    const before = this.samples.at(-1)?.stats.subscriptions
    this.stalledSince = stats.subscriptions.map(({ backlog = 0 }, index) => {
      const earlier = before?.[index]?.backlog ?? 0
      return earlier > 0 && backlog >= earlier ? (this.stalledSince[index] ?? atMs) : atMs
    })
    if (this.samples.push({ atMs, stats }) > HISTORY) this.samples.shift()
  }

  private async ping(broker: Transport): Promise<void> {
    try {
      await this.operator.ping(broker, ANSWER_LIMIT_MS)
      this.outages.delete(broker)
    } catch (error) {
      const since = this.outages.get(broker)?.since ?? new Date().toISOString()
      this.outages.set(broker, { since, message: this.redact(messageOf(error)) })
    }
  }

  private figuresOf(handler: HandlerInfo, index: number, { atMs, stats: all }: Sample): SubscriptionFigures {
    const { subscription, route } = handler
    const stats = all.subscriptions[index] as SubscriptionStats
    const title = subscriptionTitle(subscription)
    const problems = all.problems.filter(
      ({ component }) =>
        component.startsWith(`${title} on `) || [title, `The parked keys of ${title}`].includes(component),
    )
    const down = [...this.outages.keys()]
    const isDown = brokersOf(route.transport).some((own) => down.some((each) => isSameBroker(own, each)))
    const stalledMs = atMs - (this.stalledSince[index] ?? atMs)
    const seriesOf = (figure: 'backlog' | 'deadLetters'): (number | null)[] =>
      this.samples.map((sample) => sample.stats.subscriptions[index]?.[figure] ?? null)
    const { backlog, oldestAgeMs, inFlight, delayed, deadLetters, deadLettersExpireInMs, parkedKeys, parkedMessages } =
      stats
    return {
      id: subscription.name,
      concern: concernOf({
        stats,
        unread: problems.length > 0,
        hasDeadLetters: keepsDeadLetters(subscription),
        stalledMs,
      }),
      problems: isDown ? [] : [...new Set(problems.map(({ message }) => this.redact(message)))],
      ...{ backlog, oldestAgeMs, inFlight, delayed, deadLetters, deadLettersExpireInMs, parkedKeys, parkedMessages },
      history: { backlog: seriesOf('backlog'), deadLetters: seriesOf('deadLetters') },
    }
  }

  private outboxOf({ store, problems }: Stats): OutboxFigures {
    const problem = problems.find(({ component }) => component === 'The store')
    return {
      problem: problem && this.redact(problem.message),
      backlog: store?.outboxBacklog,
      oldestAgeMs: store?.outboxOldestAgeMs,
      stranded: store?.stranded,
      setAside: store?.setAside,
      blocked: store?.blocked,
      history: this.samples.map(({ stats }) => stats.store?.outboxBacklog ?? null),
    }
  }
}
