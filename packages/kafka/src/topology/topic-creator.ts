import { ignore, WaybillError } from '@waybill/core/transport'
import type { Cluster } from '../client/cluster/cluster.js'
import { Code, errorFor, isPassing } from '../client/errors.js'
import type { TopicResource } from './plan.js'
import { DEFAULT_REPLICAS, minInSyncOf, settingsOf, type TopicSetting } from './topic-config.js'
import { controllerTimeoutOf, countBrokers } from './topics.js'

interface Request {
  readonly name: string
  readonly partitions: number
  readonly replicas: number
  readonly settings: readonly TopicSetting[]
}

interface Answer {
  readonly errorCode: number
  readonly errorMessage?: string | null
}

/** Asks the controller for topics, and adapts to the cluster's size and to its policy on settings. */
export class TopicCreator {
  /** Each `name=value` that the cluster has refused on this connection. */
  private readonly refused = new Set<string>()
  private readonly logged = new Set<string>()
  /** Topics are created together, and only the first needs to find out what is refused. */
  private probing: Promise<unknown> = Promise.resolve()

  constructor(private readonly cluster: Cluster) {}

  /** Resolves when the controller has the topic. `false`: it had it already. */
  async create(
    topic: TopicResource,
    partitions: number,
    replicas = this.cluster.settings.replicas ?? DEFAULT_REPLICAS,
  ): Promise<boolean> {
    const settings = settingsOf(topic, replicas, this.cluster.settings.topicConfig)
    const request = { name: topic.name, partitions, replicas, settings }
    const answer = await this.negotiate(request)
    if (answer.errorCode === Code.TOPIC_ALREADY_EXISTS) return false
    if (answer.errorCode === Code.INVALID_REPLICATION_FACTOR) {
      return this.create(topic, partitions, await this.fewerReplicas(request, answer))
    }
    if (answer.errorCode !== 0) throw failure(request, answer, isRefusal(answer) ? this.adviceOn(request) : '')
    this.logCompromises(request)
    return true
  }

  /** The answer to the request, with as many of its settings as the cluster takes. */
  private async negotiate(request: Request): Promise<Answer> {
    const known = this.refused.size
    const first = await this.ask(request, this.configOf(request.settings))
    if (!isRefusal(first)) return first
    const probed = this.probing.then(async () => {
      if (this.refused.size === known) await this.probe(request)
    })
    this.probing = probed.catch(ignore)
    await probed
    if (this.refused.size > known) return this.negotiate(request)
    // A refusal that passes, such as for a quota, must not cost the topic its settings.
    const again = await this.ask(request, this.configOf(request.settings))
    if (!isRefusal(again)) return again
    // Either what the topic cannot do without is refused, or the service does not apply its policy to a dry run.
    const last = await this.ask(request, leastOf(request.settings))
    if (last.errorCode === 0) {
      for (const setting of request.settings) this.refuse(setting, optionalValuesOf(setting))
    }
    return last
  }

  /**
   * Finds the refused values with dry runs, one at a time. The answer's words are no help: a policy may name no
   * setting, and MSK Serverless also names those that it allows.
   */
  private async probe(request: Request): Promise<void> {
    const accepted = leastOf(request.settings)
    if (isRefusal(await this.ask(request, accepted, true))) return
    for (const setting of request.settings) {
      for (const value of optionalValuesOf(setting)) {
        if (this.refused.has(`${setting.name}=${value}`)) continue
        if (!isRefusal(await this.ask(request, { ...accepted, [setting.name]: value }, true))) {
          accepted[setting.name] = value
          break
        }
        this.refuse(setting, [value])
      }
    }
  }

  private refuse({ name }: TopicSetting, values: readonly string[]): void {
    for (const value of values) this.refused.add(`${name}=${value}`)
  }

  private configOf(settings: readonly TopicSetting[]): Record<string, string> {
    const config = leastOf(settings)
    for (const setting of settings) {
      const value = optionalValuesOf(setting).find((each) => !this.refused.has(`${setting.name}=${each}`))
      if (value !== undefined) config[setting.name] = value
    }
    return config
  }

  private ask(request: Request, config: Record<string, string>, validateOnly = false): Promise<Answer> {
    const { cluster } = this
    const { name, partitions: numPartitions, replicas: replicationFactor } = request
    const configEntries = Object.entries(config).map(([name, value]) => ({ name, value }))
    const topics = [{ topic: name, numPartitions, replicationFactor, configEntries }]
    const timeout = controllerTimeoutOf(cluster)
    return cluster.patiently(async () => {
      const { topicErrors } = await cluster.askController(name, (broker) =>
        broker.createTopics({ topics, timeout, validateOnly }),
      )
      const [answer = { errorCode: 0 }] = topicErrors
      const error = answer.errorCode === 0 ? undefined : errorFor(answer.errorCode, `topic ${name}`)
      if (error !== undefined && isPassing(error)) throw error
      return answer
    })
  }

  /** Throws unless the cluster is really too small. A topic would keep its replicas after an outage has ended. */
  private async fewerReplicas(request: Request, answer: Answer): Promise<number> {
    const { replicas: asked, topicConfig } = this.cluster.settings
    if (asked !== undefined) throw failure(request, answer)
    // Redpanda takes only odd numbers.
    const isEven = request.replicas === 2 && /\bodd\b/.test(answer.errorMessage ?? '')
    const brokers = isEven ? 1 : await countBrokers(this.cluster)
    if (brokers >= request.replicas) {
      const advice = `The cluster has ${brokers} brokers, so some must be down or cordoned. Start again when they are back`
      throw failure(request, answer, `${advice}, or set the option replicas to accept fewer for good.`)
    }
    if (minInSyncOf(brokers, topicConfig) > brokers) {
      throw failure(request, answer, 'The cluster has fewer brokers than the min.insync.replicas in topicConfig.')
    }
    return brokers
  }

  private adviceOn({ replicas, partitions, settings }: Request): string {
    const config = Object.entries(leastOf(settings)).map((entry) => entry.join('='))
    const request = `partitions=${partitions}, replicas=${replicas}, ${config.join(', ')}`
    const options = 'the contract, and the options replicas, maxMessageBytes and topicConfig'
    return `Waybill left out all optional settings, and asked for ${request}. These follow from ${options}.`
  }

  private logCompromises({ name: topic, replicas, settings }: Request): void {
    const log = (message: string): void => {
      if (!this.logged.has(message)) this.cluster.context.logger.warn({ topic }, message)
      this.logged.add(message)
    }
    if (replicas < (this.cluster.settings.replicas ?? DEFAULT_REPLICAS)) {
      const outcome = replicas === 1 ? '1 replica, and a lost disk loses their messages' : `${replicas} replicas`
      log(
        `Kafka has too few brokers for 3 replicas, so new topics get ${outcome}. Set replicas=${replicas} to accept that.`,
      )
    }
    const config = this.configOf(settings)
    for (const { name, values, without = '' } of settings) {
      if (config[name] === values[0]) continue
      const outcome = name in config ? `get ${String(config[name])} instead.` : `go without it. ${without}`
      log(`Kafka refuses ${name}=${String(values[0])}, so new topics ${outcome}`)
    }
  }
}

/** Only the settings that the topic cannot do without, each with its most modest value. */
function leastOf(settings: readonly TopicSetting[]): Record<string, string> {
  const required = settings.filter(({ without }) => without === undefined)
  return Object.fromEntries(required.map(({ name, values }) => [name, values.at(-1) as string]))
}

function optionalValuesOf({ values, without }: TopicSetting): readonly string[] {
  return without === undefined ? values.slice(0, -1) : values
}

function isRefusal({ errorCode }: Answer): boolean {
  return errorCode === Code.INVALID_CONFIG || errorCode === Code.POLICY_VIOLATION
}

function failure({ name }: Request, { errorCode, errorMessage }: Answer, advice = ''): WaybillError {
  const cause = errorFor(errorCode, `topic ${name}`)
  const reason = (errorMessage ?? cause.message).replace(/\.$/, '')
  return new WaybillError('BROKER_ERROR', `Kafka did not create the topic ${name}: ${reason}. ${advice}`.trim(), {
    cause,
  })
}
