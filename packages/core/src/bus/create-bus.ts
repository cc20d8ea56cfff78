import { titleOf } from '../contracts/channel.js'
import { checkKind, type Method } from '../contracts/check-kind.js'
import type { Contract } from '../contracts/contract.js'
import {
  deadLettersOf,
  deadLetterSubscription,
  type LetterSource,
  type OpenListings,
} from '../operations/dead-letters.js'
import { rewind } from '../operations/rewind.js'
import { register, type Registration } from '../receiving/subscription/registration.js'
import type { HandleMiddleware, SubscriptionControl } from '../receiving/types.js'
import { Router } from '../routing/router.js'
import { Events } from '../runtime/events.js'
import { HealthRegistry } from '../runtime/health.js'
import { withTelemetry, type Runtime } from '../runtime/runtime.js'
import type { Receipt, SendMiddleware } from '../sending/types.js'
import type { Store, Transaction } from '../storage/store.js'
import { promiseTry } from '../support/async.js'
import { systemClock } from '../support/clock.js'
import { SendError, WaybillError } from '../support/errors.js'
import { boundLogger, stderrLogger } from '../support/logger.js'
import { parseOptions } from '../support/options.js'
import { detached } from '../telemetry/scope.js'
import { APPLICATION, checkStartAllowed } from './application.js'
import { describeApplication } from './describe-application.js'
import { Engine } from './engine.js'
import { busOptions, listenerSchema, middlewareSchema, stopOptions } from './options.js'
import type { Bus, BusOptions, HostedBus, TransactionalBus } from './types.js'
import { openOnRoute } from './open-dead-letters.js'

/** How long handlers that have started get to finish when another subscription fails to start. */
const FAILED_START_GRACE_MS = 1000

/** Makes a bus. It touches nothing until `start()`. */
export function createBus<Tx extends Transaction>(options: BusOptions & { store: Store<Tx> }): TransactionalBus<Tx>
export function createBus(options: BusOptions): Bus
export function createBus(options: BusOptions): Bus {
  return createHostedBus(options).bus
}

/** As `createBus`, for a framework that starts and stops its parts in stages. */
export function createHostedBus(options: BusOptions): HostedBus {
  const settings = parseOptions(busOptions, options, 'options for createBus()')
  const { service, namespace, transport, provision } = settings
  const { harness } = transport
  const router = new Router(namespace, transport, settings.routes)
  if (router.transports.some((each) => each.harness !== harness)) {
    throw new WaybillError('INVALID_OPTIONS', "Give one test kit's transport to createBus() and to every route.")
  }
  const clock = harness?.clock ?? systemClock
  const logger = boundLogger(settings.logger ?? stderrLogger, { service })
  const events = new Events(logger)
  const health = new HealthRegistry(clock, logger, (now) => events.emit('health', now))
  const runtime: Runtime = { service, namespace, provision, clock, logger, events, health, harness }

  const registrations: Registration[] = []
  const sendMiddleware: SendMiddleware[] = []
  const handleMiddleware: HandleMiddleware[] = []
  const engineSettings = { ...settings, router, registrations, sendMiddleware, handleMiddleware }
  const listings: OpenListings = new Map()
  let engine: Engine | undefined
  let stopped: Promise<void> | undefined

  function checkNew(method: string): void {
    if (stopped !== undefined) throw new WaybillError('STOPPED', `${method}() was called after stop(). Make a new bus.`)
    if (engine !== undefined) throw new WaybillError('ALREADY_STARTED', `${method}() was called after start().`)
  }

  function notRunning(Kind: typeof WaybillError, what: string): WaybillError {
    return stopped === undefined
      ? new Kind('NOT_STARTED', `Cannot ${what}: call start() first.`)
      : new Kind('STOPPED', `Cannot ${what}: the bus has stopped.`)
  }

  function running(what: string): Engine {
    if (engine === undefined || stopped !== undefined) throw notRunning(WaybillError, what)
    return engine
  }

  function add(method: Method, contract: Contract, handlerOptions: unknown, handler: unknown): SubscriptionControl {
    checkKind(contract, method)
    checkNew(method)
    const batched = method === 'handleBatch' || method === 'subscribeBatch'
    const call = { contract, options: handlerOptions, handler, batched }
    const registration = register(router.routeOf(contract), call, runtime)
    const { delivery, onDeadLetter } = registration
    if ((delivery === 'effectively-once' || onDeadLetter === 'park-key') && settings.store === undefined) {
      const how = delivery === 'effectively-once' ? delivery : 'with park-key'
      const fix = 'Pass store: postgresStore(pool) to createBus().'
      throw new WaybillError('STORE_REQUIRED', `Handling "${contract.name}" ${how} needs a store. ${fix}`)
    }
    if (registrations.some(({ subscription }) => subscription.name === registration.subscription.name)) {
      const fix = contract.kind === 'event' ? 'Give each handler a group of its own.' : 'A command has one handler.'
      const text = `This bus already handles ${titleOf(registration.subscription)}. ${fix}`
      throw new WaybillError('DUPLICATE_SUBSCRIPTION', text)
    }
    registrations.push(registration)
    return registration.pauseController.control()
  }

  function send(
    method: 'send' | 'publish',
    contract: Contract,
    payload: unknown,
    sendOptions: unknown,
  ): Promise<Receipt> {
    return engine?.sender.send(method, contract, payload, sendOptions) ?? Promise.reject(notRunning(SendError, method))
  }

  async function start(beforeHandlers?: () => Promise<void>): Promise<void> {
    checkNew('start')
    checkStartAllowed(bus)
    const starting = new Engine(withTelemetry(runtime), engineSettings)
    engine = starting
    health.enter('starting')
    try {
      await detached(() => starting.start(beforeHandlers))
      if (health.phase === 'starting') health.enter('running')
    } catch (error) {
      await starting.stop(FAILED_START_GRACE_MS)
      engine = undefined
      if (stopped === undefined) health.enter('new')
      throw error
    }
  }

  async function drain(given: unknown): Promise<void> {
    const { timeoutMs } = parseOptions(stopOptions, given, 'options for stop()')
    if (engine === undefined || stopped !== undefined) return
    health.enter('stopping')
    await engine.drain(timeoutMs)
  }

  async function stop(given: unknown): Promise<void> {
    const { timeoutMs } = parseOptions(stopOptions, given, 'options for stop()')
    if (stopped === undefined) {
      stopped = Promise.resolve(engine?.stop(timeoutMs)).then(() => health.enter('stopped'))
      health.enter('stopping')
    }
    await stopped
  }

  const adding = (method: Method) => (contract: Contract, handlerOptions: unknown, handler: unknown) =>
    add(method, contract, handlerOptions, handler)

  const bus: Bus = {
    handle: adding('handle'),
    subscribe: adding('subscribe'),
    handleBatch: adding('handleBatch'),
    subscribeBatch: adding('subscribeBatch'),
    respond: adding('respond'),
    request: (query, payload, requestOptions) =>
      (engine?.requester.request(query, payload, requestOptions) ??
        Promise.reject(notRunning(SendError, 'request'))) as Promise<never>,
    send: (command, payload, sendOptions) => send('send', command, payload, sendOptions),
    publish: (event, payload, sendOptions) => send('publish', event, payload, sendOptions),
    use(middleware) {
      checkNew('use')
      parseOptions(middlewareSchema, middleware, 'middleware')
      if (middleware.send) sendMiddleware.push(middleware.send.bind(middleware))
      if (middleware.handle) handleMiddleware.push(middleware.handle.bind(middleware))
    },
    on(name, listener) {
      parseOptions(listenerSchema, { name, listener }, 'arguments for on()')
      return events.on(name, listener)
    },
    start: () => start(),
    stop,
    health: () => health.snapshot(),
    stats: () => promiseTry(() => running('read stats').stats()),
    deadLetters(contract, given) {
      const subscription = deadLetterSubscription(contract, given, runtime)
      const route = router.routeOf(contract)
      const open: LetterSource['open'] = async () =>
        openOnRoute(subscription, route, running('reach dead letters'), (link) => link.current())
      return deadLettersOf({ contract, subscription, transport: route.transport, open }, listings)
    },
    rewind: (event, rewindOptions) => rewind(event, rewindOptions, router, () => running('rewind').links, runtime),
  }
  Object.assign(bus, { [APPLICATION]: () => describeApplication(runtime, engineSettings, health.phase !== 'new') })
  return { bus, start, drain }
}
