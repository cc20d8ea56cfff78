import { channelOf } from '../contracts/channel.js'
import { deadLettersOf, deadLetterSubscription, type OpenListings } from '../operations/dead-letters.js'
import { readStats } from '../operations/stats.js'
import { Link, type Session } from '../routing/link.js'
import { diffTopology, ownerOf, type Finding, type Refusal } from '../routing/provisioning/diff.js'
import { refuseMismatch } from '../routing/provisioning/mismatch.js'
import { isCreatable, Provisioner } from '../routing/provisioning/provisioner.js'
import { Events } from '../runtime/events.js'
import { HealthRegistry } from '../runtime/health.js'
import type { Runtime } from '../runtime/runtime.js'
import { dryRun } from '../sending/dry-run.js'
import { Sender } from '../sending/sender.js'
import { ignore } from '../support/async.js'
import { WaybillError } from '../support/errors.js'
import type { Transport } from '../transport/spi/transport.js'
import type { Application, Operator, OperatorOptions, Survey } from './application-types.js'
import type { EngineSettings } from './engine.js'
import { requirementsOf, type BusRequirement } from './requirements.js'
import { Stores } from './stores.js'

const CLOSE_TIMEOUT_MS = 5000

/** The command bounds what it has under way, and the application's limits are for its own traffic. */
const NO_LIMIT = { messages: Infinity, bytes: Infinity }

/** A bus as the `waybill` command sees it. */
export function describeApplication(runtime: Runtime, settings: EngineSettings, started: boolean): Application {
  const { service, namespace, transport, provision } = runtime
  const { sends, registrations, store } = settings
  const requirements = requirementsOf(sends, registrations, namespace)
  return {
    service,
    namespace,
    transport,
    provision,
    hasStore: store !== undefined,
    started,
    sends: sends.map((contract) => ({ contract, channel: channelOf(contract, namespace) })),
    handlers: registrations,
    refusals: (other) => refusalsOf(requirements, other),
    prepare: (contract, payload, options) => dryRun(contract, payload, options, runtime),
    connect(options = {}) {
      const withStore = options.store ?? options.transport === undefined
      return connect(
        operatorRuntime(runtime, options),
        { ...settings, store: withStore ? store : undefined },
        requirements,
        options.broker ?? true,
      )
    },
  }
}

function refusalsOf(requirements: readonly BusRequirement[], transport: Transport): Refusal[] {
  return requirements.flatMap((requirement) =>
    requirement.refusals(transport).map((message) => ({ ...ownerOf(requirement), message })),
  )
}

/** The application's listeners are its own code, so they hear nothing of an operator. */
function operatorRuntime(
  runtime: Runtime,
  { transport = runtime.transport, logger = runtime.logger }: OperatorOptions,
): Runtime {
  const health = new HealthRegistry(runtime.clock, logger, ignore)
  return { ...runtime, transport, logger, health, events: new Events(logger) }
}

async function connect(
  runtime: Runtime,
  settings: EngineSettings,
  requirements: readonly BusRequirement[],
  withBroker: boolean,
): Promise<Operator> {
  const { service, transport } = runtime
  const link = new Link(runtime)
  if (withBroker) {
    await link.connect()
    link.keepAlive()
  }
  const sender = new Sender(link, runtime, { ...settings, sendBuffer: NO_LIMIT }, undefined)
  const stores = new Stores(settings.store, link, (...row) => sender.forward(...row), { ...runtime, provision: true })
  const listings: OpenListings = new Map()
  const watched = settings.registrations.filter(({ subscription }) => subscription.broadcast === undefined)

  function readOnly(): Session {
    const session = link.current()
    return { ...session, provisioner: new Provisioner(session.connection.topology, link.title, false) }
  }

  async function surveyBroker(): Promise<Survey> {
    const { connection, provisioner } = link.current()
    const accepted = requirements.filter((requirement) => requirement.refusals(transport).length === 0)
    const { findings, refusals } = await diffTopology(accepted, connection.topology, provisioner)
    return { findings, refusals: [...refusalsOf(requirements, transport), ...refusals] }
  }

  const demand = (findings: readonly Finding[]): void => refuseMismatch(`"${service}"`, link.title, findings)

  async function apply(created: (finding: Finding) => void): Promise<void> {
    const { findings, refusals } = await surveyBroker()
    if (refusals.length > 0) throw new WaybillError('UNSUPPORTED', refusals.map(({ message }) => message).join(' '))
    demand(findings.filter((finding) => !isCreatable(finding)))
    await stores.session?.migrate()
    const { connection, provisioner } = link.current()
    const { topology } = connection
    for (const finding of findings.filter(({ resource }) => resource.existing !== true)) {
      const { resource, state } = finding
      try {
        await (state === 'missing' ? topology.apply(resource) : topology.mend?.(resource))
      } catch (cause) {
        throw provisioner.explain(cause, `set up the ${resource.kind} ${resource.name}`)
      }
      if (state === 'missing') created(finding)
    }
    await topology.flush?.().catch((cause: unknown) => {
      throw provisioner.explain(cause, 'save what was created')
    })
    // A process with another version of a contract may have got there first.
    demand((await surveyBroker()).findings.filter(({ state }) => state === 'conflict'))
  }

  return {
    send: (command, payload, options) => sender.send('send', command, payload, options),
    publish: (event, payload, options) => sender.send('publish', event, payload, options),
    stats: () => readStats(watched, stores.session, link, runtime),
    deadLetters: (contract, options) =>
      deadLettersOf(deadLetterSubscription(contract, options, runtime), listings, readOnly),
    async survey() {
      const [broker, store] = await Promise.all([surveyBroker(), stores.session?.tables()])
      return store === undefined ? broker : { ...broker, store }
    },
    apply,
    outbox: stores.session?.outbox,
    async close() {
      await sender.drain()
      sender.abort()
      const closeDeadline = AbortSignal.timeout(CLOSE_TIMEOUT_MS)
      await Promise.all([stores.stop(closeDeadline), link.close(closeDeadline)])
    },
  }
}
