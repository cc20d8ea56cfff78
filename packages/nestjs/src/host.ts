import type { ModulesContainer } from '@nestjs/core'
import {
  SendError,
  WaybillError,
  type BusOptions,
  type Contract,
  type SubscriptionControl,
  type Transport,
} from '@waybill/core'
import { createHostedBus, type HostedBus } from '@waybill/core/hosting'
import { deferred, ignore, messageOf, parseOptions } from '@waybill/core/internal'
import { WaybillBus, type ControlOptions } from './bus.js'
import { instancesOf } from './container.js'
import { subscriptionIdOf, type Registrar } from './declarations.js'
import { discover, type ProvidedHandler } from './discovery.js'
import { handlerOf } from './handler.js'
import { nestLogger } from './logger.js'
import { moduleOptions, type WaybillOptions } from './options.js'
import { TEST_TRANSPORT } from './tokens.js'

interface Registered {
  readonly title: string
  readonly control: SubscriptionControl
}

/** One attempt to start the bus. */
interface Start {
  /** Resolves when the broker is set up. */
  readonly connected: Promise<void>
  /** Resolves when the handlers run. */
  readonly finished: Promise<void>
}

/** One bus of an application: it registers the decorated handlers, and starts and stops the bus in stages. */
export class BusHost {
  readonly bus: WaybillBus
  readonly allowsUnusedHandlers: boolean
  private readonly hosted: HostedBus
  private readonly service: string
  private readonly timeoutMs: number
  /** The `waybill` command sets this while it loads an application, of which it wants only the handlers' names. */
  private readonly inspecting = Reflect.get(globalThis, Symbol.for('waybill.inspecting')) === true
  private readonly bootstrapped = deferred()
  private readonly registered = new Map<string, Registered>()
  private hasRegistered = false
  private starting: Start | undefined
  private phase: 'booting' | 'running' | 'closing' = 'booting'

  constructor(
    readonly name: string,
    given: WaybillOptions,
    private readonly modules: ModulesContainer,
  ) {
    const { shutdownTimeoutMs, allowUnusedHandlers, ...rest } = parseOptions(
      moduleOptions,
      given,
      'options for WaybillModule',
    )
    const [transport] = instancesOf<Transport>(modules, TEST_TRANSPORT)
    // Nest's logger writes to stdout, which belongs to the command's own output.
    const logger = given.logger ?? (this.inspecting ? undefined : nestLogger())
    // The kit's one broker stands for those of all routes, and starts empty.
    const forTest = transport && { transport, routes: [], provision: true }
    const options = { ...(rest as object as BusOptions), logger, ...forTest }
    this.hosted = createHostedBus(options)
    this.service = options.service
    this.timeoutMs = shutdownTimeoutMs
    this.allowsUnusedHandlers = allowUnusedHandlers ?? options.transport.harness !== undefined
    this.bus = this.injectable()
  }

  /** Registers the decorated handlers that the bus does not have yet. It throws for one that comes after the start. */
  register(handlers: readonly ProvidedHandler[] = discover(this.modules.values()).handlers): void {
    const earlier = new Map(this.registered)
    for (const handler of handlers.filter(({ declaration }) => declaration.bus === this.name)) {
      const id = subscriptionIdOf(handler.declaration, this.service)
      // An earlier call registered one handler with this id, so a second one is a duplicate whatever its title.
      if (earlier.get(id)?.title === handler.title) earlier.delete(id)
      else this.add(id, handler)
    }
    this.hasRegistered = true
  }

  /** Sets up the broker, and runs no handler yet. */
  async connect(): Promise<void> {
    if (this.phase === 'closing') throw new WaybillError('STOPPED', 'The application was closed while it was booting.')
    if (!this.inspecting) await this.beginStart().connected
  }

  /** Call after `connect`. */
  async startHandlers(): Promise<void> {
    this.bootstrapped.resolve()
    await this.starting?.finished
    if (this.phase === 'booting') this.phase = 'running'
  }

  async drain(): Promise<void> {
    this.phase = 'closing'
    await this.hosted.drain({ timeoutMs: this.timeoutMs })
  }

  async stop(): Promise<void> {
    this.phase = 'closing'
    await this.hosted.bus.stop({ timeoutMs: this.timeoutMs })
  }

  private add(id: string, handler: ProvidedHandler): void {
    const { title, declaration } = handler
    const bus = this.hosted.bus as Record<Registrar, (...given: never[]) => SubscriptionControl>
    const register = bus[declaration.registrar] as (...given: unknown[]) => SubscriptionControl
    try {
      const control = register(declaration.contract, declaration.options, handlerOf(handler))
      this.registered.set(id, { title, control })
    } catch (error) {
      if (!(error instanceof WaybillError)) throw error
      throw new WaybillError(error.code, `Cannot register ${title}. ${this.explain(error, id)}`)
    }
  }

  private explain({ code, message }: WaybillError, id: string): string {
    if (code === 'ALREADY_STARTED') {
      return 'The bus started before Nest made it. Do not load its module lazily, or send from a constructor or factory.'
    }
    if (code === 'STORE_REQUIRED') return message.replace('createBus()', 'WaybillModule')
    const other = this.registered.get(id)
    return code === 'DUPLICATE_SUBSCRIPTION' && other ? `${message} The other handler is ${other.title}.` : message
  }

  /** A start that fails holds nothing, and the next call tries again. */
  private beginStart(): Start {
    if (this.starting !== undefined) return this.starting
    this.register()
    const connected = deferred()
    const finished = this.hosted.start(() => {
      connected.resolve()
      return this.bootstrapped.promise
    })
    finished.catch((error: unknown) => {
      if (this.phase === 'booting') this.starting = undefined
      connected.reject(error)
    })
    connected.promise.catch(ignore)
    return (this.starting = { connected: connected.promise, finished })
  }

  /** Lets a lifecycle hook send before the bootstrap, by starting the bus then. The send is made at once, to keep its order. */
  private startingFirst<Send extends (...given: never[]) => Promise<unknown>>(send: Send): Send {
    const early = async (given: never[]): Promise<unknown> => {
      let start: Start | undefined
      try {
        start = this.beginStart()
        return await send(...given)
      } catch (error) {
        // A failed start ends the send with `STOPPED`, which does not say why.
        const cause = start ? await start.connected.then(ignore, (reason: unknown) => reason) : error
        if (!(cause instanceof WaybillError)) throw error
        const { outcome, id } = error as Partial<SendError>
        throw new SendError(cause.code, `The bus could not start. ${messageOf(cause)}`, { cause, outcome, id })
      }
    }
    return ((...given) => (this.phase === 'booting' && !this.inspecting ? early(given) : send(...given))) as Send
  }

  private controlOf(contract: Contract, options: ControlOptions = {}): SubscriptionControl {
    if (!this.hasRegistered) this.register()
    const found = this.registered.get(subscriptionIdOf({ contract, options }, this.service))
    if (found !== undefined) return found.control
    const group = options.group === undefined ? '' : ` in the group "${options.group}"`
    throw new WaybillError('INVALID_OPTIONS', `This bus has no decorated handler of "${contract.name}"${group}.`)
  }

  private injectable(): WaybillBus {
    const { bus } = this.hosted
    const startsItself =
      'WaybillModule starts this bus when the application boots. In a test, call init() on the module.'
    return Object.assign(Object.create(WaybillBus.prototype) as WaybillBus, bus, {
      send: this.startingFirst(bus.send),
      publish: this.startingFirst(bus.publish),
      request: this.startingFirst(bus.request),
      start: () => Promise.reject(new WaybillError('UNSUPPORTED', startsItself)),
      controlOf: (contract: Contract, options?: ControlOptions) => this.controlOf(contract, options),
    })
  }
}
