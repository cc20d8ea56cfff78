import { ignore, logOnce, WaybillError } from 'waybill/transport'
import { Code, errorFor, type CreateTopicResult } from '../client/index.js'
import type { KafkaContext } from '../context.js'
import type { TopicResource } from './resources.js'
import { DEFAULT_REPLICAS, minInSyncOf, settingsOf, type TopicSetting } from './topic-config.js'

interface NewTopic {
  readonly name: string
  readonly partitions: number
  readonly replicas: number
  readonly settings: readonly TopicSetting[]
}

/** Asks the controller for topics, and adapts to the cluster's size and to its policy on settings. */
export class TopicCreator {
  /** Each `name=value` that the cluster has refused on this connection. */
  private readonly refused = new Set<string>()
  private readonly log: ReturnType<typeof logOnce>
  /**
   * Topics are created concurrently. They probe one at a time, so that only the first has to find out what is refused.
   */
  private probing: Promise<unknown> = Promise.resolve()

  constructor(private readonly context: KafkaContext) {
    this.log = logOnce(context.logger, 'topic')
  }

  /** Resolves when the controller has the topic. `false`: the topic existed already. */
  async create(
    topic: TopicResource,
    partitions: number,
    replicas = this.context.settings.replicas ?? DEFAULT_REPLICAS,
  ): Promise<boolean> {
    const settings = settingsOf(topic, replicas, this.context.settings.topicConfig)
    const request = { name: topic.name, partitions, replicas, settings }
    const result = await this.negotiate(request)
    if (result.errorCode === Code.TOPIC_ALREADY_EXISTS) return false
    if (result.errorCode === Code.INVALID_REPLICATION_FACTOR) {
      return this.create(topic, partitions, await this.fewerReplicas(request, result))
    }
    if (result.errorCode !== 0) throw failure(request, result, isRefusal(result) ? this.adviceOn(request) : '')
    this.logFallbacks(request)
    return true
  }

  /** Tries to create the topic with as many of its settings as the cluster accepts. */
  private async negotiate(request: NewTopic): Promise<CreateTopicResult> {
    const known = this.refused.size
    const first = await this.tryCreate(request, this.configOf(request.settings))
    if (!isRefusal(first)) return first
    const probed = this.probing.then(async () => {
      if (this.refused.size === known) await this.probe(request)
    })
    this.probing = probed.catch(ignore)
    await probed
    if (this.refused.size > known) return this.negotiate(request)
    // Try once more unchanged: a temporary refusal, such as for a quota, must not cost the topic its settings.
    const again = await this.tryCreate(request, this.configOf(request.settings))
    if (!isRefusal(again)) return again
    // The dry runs found nothing. So either a required setting is refused, or the service applies no policy to a dry
    // run.
    const last = await this.tryCreate(request, requiredConfigOf(request.settings))
    if (last.errorCode === 0) {
      for (const setting of request.settings) this.refuse(setting, optionalValuesOf(setting))
    }
    return last
  }

  /**
   * Finds the refused values with dry runs, one at a time. The error's text is no help: a policy may name no setting,
   * and MSK Serverless also names those that it allows.
   */
  private async probe(request: NewTopic): Promise<void> {
    const accepted = requiredConfigOf(request.settings)
    if (isRefusal(await this.tryCreate(request, accepted, true))) return
    for (const setting of request.settings) {
      for (const value of optionalValuesOf(setting)) {
        if (this.refused.has(`${setting.name}=${value}`)) continue
        if (!isRefusal(await this.tryCreate(request, { ...accepted, [setting.name]: value }, true))) {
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
    const config = requiredConfigOf(settings)
    for (const setting of settings) {
      const value = optionalValuesOf(setting).find((each) => !this.refused.has(`${setting.name}=${each}`))
      if (value !== undefined) config[setting.name] = value
    }
    return config
  }

  private tryCreate(
    request: NewTopic,
    config: Record<string, string>,
    validateOnly = false,
  ): Promise<CreateTopicResult> {
    const { name, partitions, replicas } = request
    return this.context.client.admin.createTopic({ name, partitions, replicas, config, validateOnly })
  }

  /**
   * The replica count for a small cluster. Throws if brokers are only down, since a topic would keep too few replicas
   * after the outage.
   */
  private async fewerReplicas(request: NewTopic, result: CreateTopicResult): Promise<number> {
    const { replicas: asked, topicConfig } = this.context.settings
    if (asked !== undefined) throw failure(request, result)
    // Redpanda takes only odd numbers.
    const isEven = request.replicas === 2 && /\bodd\b/.test(result.errorMessage ?? '')
    const brokers = isEven ? 1 : await this.context.client.admin.countBrokers()
    if (brokers >= request.replicas) {
      const advice = `The cluster has ${brokers} brokers, so some must be down or cordoned. Start again when they are back`
      throw failure(request, result, `${advice}, or set the option replicas to accept fewer for good.`)
    }
    if (minInSyncOf(brokers, topicConfig) > brokers) {
      throw failure(request, result, 'The cluster has fewer brokers than the min.insync.replicas in topicConfig.')
    }
    return brokers
  }

  private adviceOn({ replicas, partitions, settings }: NewTopic): string {
    const config = Object.entries(requiredConfigOf(settings)).map((entry) => entry.join('='))
    const request = `partitions=${partitions}, replicas=${replicas}, ${config.join(', ')}`
    const options = 'the contract, and the options replicas, maxMessageBytes and topicConfig'
    return `Waybill left out all optional settings, and asked for ${request}. These follow from ${options}.`
  }

  private logFallbacks({ name: topic, replicas, settings }: NewTopic): void {
    const log = (message: string): void => this.log('warn', topic, message)
    if (replicas < (this.context.settings.replicas ?? DEFAULT_REPLICAS)) {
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

/** Only the required settings, each with its last fallback value. */
function requiredConfigOf(settings: readonly TopicSetting[]): Record<string, string> {
  const required = settings.filter(({ without }) => without === undefined)
  return Object.fromEntries(required.map(({ name, values }) => [name, values.at(-1) as string]))
}

function optionalValuesOf({ values, without }: TopicSetting): readonly string[] {
  return without === undefined ? values.slice(0, -1) : values
}

function isRefusal({ errorCode }: CreateTopicResult): boolean {
  return errorCode === Code.INVALID_CONFIG || errorCode === Code.POLICY_VIOLATION
}

function failure({ name }: NewTopic, { errorCode, errorMessage }: CreateTopicResult, advice = ''): WaybillError {
  const cause = errorFor(errorCode, `topic ${name}`)
  const reason = (errorMessage ?? cause.message).replace(/\.$/, '')
  return new WaybillError('BROKER_ERROR', `Kafka did not create the topic ${name}: ${reason}. ${advice}`.trim(), {
    cause,
  })
}
