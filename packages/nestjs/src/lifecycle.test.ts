import { Global, Inject, Injectable, Module, type Provider } from '@nestjs/common'
import { NestFactory } from '@nestjs/core'
import { createBus, migrating, SendError, WaybillError, type Context, type Transport } from '@waybill/core'
import { deferred } from '@waybill/core/internal'
import { applicationOf } from '@waybill/core/operating'
import { memory } from '@waybill/memory'
import { createTestKit } from '@waybill/testing'
import { setImmediate } from 'node:timers/promises'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { AT_LEAST_ONCE, boot, Charge, Charged, compile, Quote, silent, type Money } from './app.fixture.js'
import { Handle, waybillApp, WaybillBus, WaybillModule } from './index.js'

/** A provider whose hooks get the bus. */
function hooks(given: Record<string, (bus: WaybillBus) => unknown>): Provider {
  const useFactory = (bus: WaybillBus) =>
    Object.fromEntries(Object.entries(given).map(([name, hook]) => [name, () => hook(bus)]))
  return { provide: Symbol(), inject: [WaybillBus], useFactory }
}

/** The provider in a global module that does not inject the bus, in a global one that does, and in a nested one. */
function everywhere(provider: (place: string) => Provider, alone: Provider) {
  @Global()
  @Module({ providers: [alone] })
  class Independent {}
  @Global()
  @Module({ providers: [provider('global')] })
  class Shared {}
  @Module({ providers: [provider('nested')] })
  class Nested {}
  @Module({ imports: [Nested] })
  class Feature {}
  return { imports: [Independent, Shared, Feature], providers: [provider('root')] }
}

/** A transport that refuses its first connections. */
function refusing(transport: Transport, times: number): Transport {
  const refusal = new WaybillError('AUTHENTICATION_FAILED', 'The password is wrong.')
  return { ...transport, connect: (context) => (times-- > 0 ? Promise.reject(refusal) : transport.connect(context)) }
}

describe('the boot', () => {
  it('stores what any hook sends, in order, and runs no handler until the last hook has ended', async () => {
    const log: string[] = []
    class Charges {
      @Handle(Charge, AT_LEAST_ONCE)
      charge() {
        log.push('handled')
      }
    }
    const sent: string[] = []
    const sending = (id: string) => async (bus: WaybillBus) => {
      sent.push(id)
      expect(await bus.send(Charge, { cents: 1 }, { id })).toMatchObject({ stored: true })
      await kit.idle()
      log.push('hook')
    }
    const { imports, providers } = everywhere(
      (place) => hooks({ onModuleInit: sending(`init ${place}`), onApplicationBootstrap: sending(`boot ${place}`) }),
      { provide: 'none', useValue: {} },
    )
    const { app, kit } = await compile({ imports, providers: [...providers, Charges] })
    await app.init()
    await kit.idle()
    expect(log).toEqual([...Array<string>(6).fill('hook'), ...Array<string>(6).fill('handled')])
    expect(kit.sent(Charge).map(({ id }) => id)).toEqual(sent)
  })

  it.for(['one broker', 'a migration'])(
    'holds an early send until it has connected to %s, with no alarm',
    async (to) => {
      const connectable = deferred()
      const slow = (broker: Transport): Transport => ({
        ...broker,
        connect: (context) => connectable.promise.then(() => broker.connect(context)),
      })
      const transport =
        to === 'one broker' ? slow(createTestKit().transport) : migrating({ from: slow(memory()), to: slow(memory()) })
      const warn = vi.fn()
      const { bus } = await compile({}, { transport, logger: { ...silent, warn }, allowUnusedHandlers: true })
      const sent = Promise.all([bus.send(Charge, { cents: 1 }), bus.publish(Charged, { cents: 1 })])
      // A batch leaves at the end of the tick.
      await setImmediate()
      await setImmediate()
      connectable.resolve()
      expect(await sent).toMatchObject([{ stored: true }, { stored: true }])
      expect(warn).not.toHaveBeenCalled()
    },
  )

  it('lets a hook ask another service', async () => {
    let reply: string | undefined
    const asking = hooks({ onModuleInit: async (bus) => (reply = await bus.request(Quote, { cents: 1 })) })
    const { app, kit } = await compile({ providers: [asking] })
    const pricing = createBus({ service: 'pricing', transport: kit.transport })
    pricing.respond(Quote, AT_LEAST_ONCE, () => 'cheap')
    await pricing.start()
    await app.init()
    expect(reply).toBe('cheap')
  })

  it('takes middleware and plain handlers from any hook, if nothing has sent yet', async () => {
    const seen: string[] = []
    const { bus, kit } = await boot({
      providers: [
        hooks({
          onModuleInit: (bus) => bus.use({ handle: (_, next) => (seen.push('middleware'), next()) }),
          onApplicationBootstrap: (bus) => bus.handle(Charge, AT_LEAST_ONCE, () => seen.push('handler')),
        }),
      ],
    })
    await bus.send(Charge, { cents: 1 })
    await kit.idle()
    expect(seen).toEqual(['middleware', 'handler'])
    await expect(bus.start()).rejects.toThrow('WaybillModule starts this bus')
  })

  it('fails if a factory sent before Nest made a provider with handlers', async () => {
    class Late {
      @Handle(Charge, AT_LEAST_ONCE)
      charge() {}
    }
    const useFactory = (bus: WaybillBus) => bus.publish(Charged, { cents: 1 }).then(() => new Late())
    const booting = boot({ providers: [{ provide: 'late', inject: [WaybillBus], useFactory }] })
    await expect(booting).rejects.toThrow(/Late\.charge.*started before Nest made it/)
  })

  it("fails with the broker's error, before another bus has run a handler, and stops that bus", async () => {
    const charge = vi.fn()
    class Charges {
      @Handle(Charge, AT_LEAST_ONCE)
      charge() {
        charge()
      }
    }
    const transport = refusing(memory(), Infinity)
    const broken = WaybillModule.forRoot({ name: 'audit', service: 'shop', transport, logger: silent })
    const sending = hooks({ onModuleInit: (bus) => bus.send(Charge, { cents: 1 }) })
    const { app, bus, kit } = await compile({ imports: [broken], providers: [Charges, sending] })
    await expect(app.init()).rejects.toMatchObject({ code: 'AUTHENTICATION_FAILED' })
    await kit.idle()
    expect(charge).not.toHaveBeenCalled()
    expect(bus.health().status).toBe('stopped')
  })

  it('tells an early send why the bus could not start, and tries again at the bootstrap', async () => {
    let error: unknown
    const sending = hooks({
      onModuleInit: (bus) => bus.send(Charge, { cents: 1 }).catch((reason: unknown) => (error = reason)),
    })
    const { bus } = await boot({ providers: [sending] }, { transport: refusing(createTestKit().transport, 1) })
    expect(error).toBeInstanceOf(SendError)
    expect(error).toMatchObject({ code: 'AUTHENTICATION_FAILED', outcome: 'rejected' })
    expect(bus.health().status).toBe('healthy')
  })

  it('leaves an early send its own error if the bus starts', async () => {
    const { bus } = await compile({})
    await expect(bus.send(Charge, { cents: 0.5 })).rejects.toMatchObject({ code: 'INVALID_PAYLOAD' })
  })

  it('leaves nothing running if the application closes before it has booted', async () => {
    const { app, bus } = await compile({})
    await bus.send(Charge, { cents: 1 })
    await app.close()
    expect(bus.health().status).toBe('stopped')
    await expect(bus.send(Charge, { cents: 1 })).rejects.toMatchObject({ code: 'STOPPED' })
    await expect(app.init()).rejects.toMatchObject({ code: 'STOPPED' })
  })
})

describe('the shutdown', () => {
  it("finishes a running handler before any module's first hook, and then still sends but handles nothing", async () => {
    const log: string[] = []
    const [entered, released] = [deferred(), deferred()]
    class Charges {
      @Handle(Charge, AT_LEAST_ONCE)
      async charge(charge: Money, ctx: Context) {
        entered.resolve()
        await released.promise
        await ctx.publish(Charged, charge)
        log.push('handler')
      }
    }
    const sending = (what: string) => async (bus: WaybillBus) => {
      log.push(what)
      await bus.send(Charge, { cents: 2 })
    }
    const { imports, providers } = everywhere(
      (place) => hooks({ onModuleDestroy: sending(place), beforeApplicationShutdown: sending('later') }),
      { provide: 'pool', useValue: { onModuleDestroy: () => log.push('pool') } },
    )
    const last = hooks({ onApplicationShutdown: (bus) => log.push(bus.health().status) })
    const { app, bus, kit } = await boot({ imports, providers: [...providers, Charges, last] })
    await bus.send(Charge, { cents: 1 })
    await entered.promise

    const closed = app.close()
    await expect.poll(() => bus.health().status).toBe('stopping')
    expect(log).toEqual([])
    released.resolve()
    await closed
    expect(log).toEqual(['handler', 'root', 'nested', 'global', 'pool', 'later', 'later', 'later', 'stopped'])
    expect(kit.sent(Charged)).toHaveLength(1)
    expect(kit.sent(Charge)).toHaveLength(7)
  })

  it('interrupts a handler at shutdownTimeoutMs, and gives its message back', async () => {
    const entered = deferred<Context>()
    class Stuck {
      @Handle(Charge, AT_LEAST_ONCE)
      charge(_: Money, ctx: Context) {
        entered.resolve(ctx)
        return deferred().promise
      }
    }
    const kit = createTestKit({ patienceMs: 50 })
    const { app, bus } = await boot({ providers: [Stuck] }, { transport: kit.transport, shutdownTimeoutMs: 20 })
    await bus.send(Charge, { cents: 1 }, { id: 'stuck' })
    const { signal } = await entered.promise
    await app.close()
    expect(signal.aborted).toBe(true)

    const ids: string[] = []
    const next = createBus({ service: 'shop', transport: kit.transport, logger: silent })
    next.handle(Charge, AT_LEAST_ONCE, (_, { id }) => ids.push(id))
    await next.start()
    await kit.drain()
    expect(ids).toEqual(['stuck'])
  })
})

describe('for the waybill command', () => {
  function application() {
    const hook = vi.fn()
    @Injectable()
    class Charges {
      constructor(@Inject(WaybillBus) readonly bus: WaybillBus) {}
      readonly onModuleInit = hook
      readonly onApplicationBootstrap = hook
      readonly onModuleDestroy = hook
      @Handle(Charge, AT_LEAST_ONCE)
      charge() {}
    }
    const options = { service: 'shop', transport: memory(), allowUnusedHandlers: true }
    const audit = WaybillModule.forRoot({ ...options, name: 'audit' })
    @Module({ imports: [WaybillModule.forRoot(options), audit], providers: [Charges] })
    class AppModule {}
    vi.stubGlobal(Symbol.for('waybill.inspecting'), true)
    onTestFinished(() => void vi.unstubAllGlobals())
    return { AppModule, hook }
  }

  const load = (app: object) =>
    (Reflect.get(app, Symbol.for('waybill.load')) as () => Promise<{ bus: unknown; close(): Promise<void> }>)()

  it('waybillApp gives an unstarted bus with its handlers, and calls no hook', async () => {
    const { AppModule, hook } = application()
    const loaded = await load(waybillApp(AppModule))
    expect(applicationOf(loaded.bus)).toMatchObject({ started: false, handlers: [{ contract: Charge }] })
    await loaded.close()
    expect(applicationOf((await load(waybillApp(AppModule, { name: 'audit' }))).bus)?.handlers).toEqual([])
    await expect(load(waybillApp(AppModule, { name: 'other' }))).rejects.toThrow('no WaybillModule named "other"')
    expect(hook).not.toHaveBeenCalled()
  })

  it('an application context has an unstarted bus with its handlers, which a send does not start', async () => {
    const context = await NestFactory.createApplicationContext(application().AppModule, { logger: false })
    const bus = context.get<WaybillBus>(Symbol.for('waybill.bus'))
    await expect(bus.send(Charge, { cents: 1 })).rejects.toMatchObject({ code: 'NOT_STARTED' })
    expect(applicationOf(bus)).toMatchObject({ started: false, handlers: [{ contract: Charge }] })
    await context.close()
  })
})
