import { Controller, Inject, Injectable, Module, Scope, UseGuards, UseInterceptors } from '@nestjs/common'
import { UseFilters, UsePipes, type Provider } from '@nestjs/common'
import { LazyModuleLoader, REQUEST } from '@nestjs/core'
import { Test } from '@nestjs/testing'
import type { BatchItem, Context } from '@waybill/core'
import { memory } from '@waybill/memory'
import { createTestKit } from '@waybill/testing'
import { defer, throwError } from 'rxjs'
import { describe, expect, it, vi } from 'vitest'
import { Accounts, AT_LEAST_ONCE, boot, Charge, Charged, compile, Orders, Quote, silent } from './app.fixture.js'
import type { Money } from './app.fixture.js'
import { getBusToken, Handle, HandleBatch, InjectBus, Respond, Subscribe, SubscribeBatch } from './index.js'
import { WaybillBus, WaybillModule } from './index.js'

/** A new class for each test, whose instances note their charges in one list. */
function charges() {
  const seen: number[] = []
  @Injectable()
  class Charges {
    readonly list = seen
    @Handle(Charge, AT_LEAST_ONCE)
    charge({ cents }: Money) {
      this.list.push(cents)
    }
  }
  return { Charges, seen }
}

async function chargeWith(providers: Provider[]) {
  const { bus, kit } = await boot({ providers })
  await bus.send(Charge, { cents: 1 })
  await kit.idle()
  return kit.deadLetters(Charge)
}

describe('a decorated handler', () => {
  it('gets commands, events and queries, with its provider as this and with its options', async () => {
    @Injectable()
    class Shop {
      readonly seen: string[] = []
      @Handle(Charge, { delivery: 'at-least-once', retry: { delayMs: 60_000 } })
      async charge(charge: Money, ctx: Context) {
        if (ctx.attempt === 1) throw new Error('The bank is down')
        await ctx.publish(Charged, charge)
      }
      @Subscribe(Charged, { delivery: 'at-least-once', group: 'mail' })
      @Subscribe(Charged, { delivery: 'at-most-once', broadcast: true })
      protected charged({ cents }: Money) {
        this.seen.push(`charged ${cents}`)
      }
      @Respond(Quote, AT_LEAST_ONCE)
      quote({ cents }: Money) {
        return `${cents} cents`
      }
    }
    const { app, bus, kit } = await boot({ providers: [Shop] })
    await bus.send(Charge, { cents: 5 })
    await kit.advance(59_999)
    expect(app.get(Shop).seen).toEqual([])
    await kit.advance(1)
    expect(app.get(Shop).seen).toEqual(['charged 5', 'charged 5'])
    expect(await bus.request(Quote, { cents: 7 })).toBe('7 cents')
  })

  it("gets a channel's types in the methods that its class names", async () => {
    const seen: unknown[] = []
    @Subscribe(Orders, AT_LEAST_ONCE, { placed: 'placed', noted: 'text', viewed: 'ignore' })
    @Handle(Accounts, AT_LEAST_ONCE, { open: 'text', pay: 'ignore' })
    class Projection {
      placed({ cents }: Money) {
        seen.push(cents)
      }
      text(text: string) {
        seen.push(text)
      }
    }
    const { bus, kit } = await boot({ providers: [Projection] })
    await bus.publish(Orders.events.placed, { cents: 1 })
    await bus.publish(Orders.events.viewed, null)
    await bus.publish(Orders.events.noted, 'note')
    await bus.send(Accounts.commands.open, 'account')
    await kit.drain()
    expect(seen.toSorted()).toEqual([1, 'account', 'note'])
    expect(kit.deadLetters(Orders)).toEqual([])
  })

  it('gets batches, of a channel too', async () => {
    const seen: unknown[][] = []
    class Batches {
      @HandleBatch(Charge, { delivery: 'at-least-once', size: 2 })
      charges(items: BatchItem<Money>[]) {
        seen.push(items.map(({ payload }) => payload.cents))
      }
      @SubscribeBatch(Orders, AT_LEAST_ONCE)
      orders(items: readonly { type: string }[]) {
        seen.push(items.map(({ type }) => type))
      }
    }
    const { bus, kit } = await boot({ providers: [Batches] })
    await Promise.all([1, 2].map((cents) => bus.send(Charge, { cents })))
    await kit.idle()
    await Promise.all([bus.publish(Orders.events.noted, ''), bus.publish(Orders.events.viewed, null)])
    await kit.idle()
    expect(seen).toEqual([
      [1, 2],
      ['noted', 'viewed'],
    ])
  })

  it('is subscribed to if it returns an Observable, whose error fails the message', async () => {
    const seen: number[] = []
    class Streams {
      @Handle(Charge, { delivery: 'at-least-once', retry: { attempts: 1 } })
      charge({ cents }: Money) {
        return defer(() => (seen.push(cents), throwError(() => new Error('declined'))))
      }
    }
    expect(JSON.stringify(await chargeWith([Streams]))).toContain('declined')
    expect(seen).toEqual([1])
  })

  it('runs inside the decorators above and below it, and inside a spy that comes after the boot', async () => {
    const seen: string[] = []
    const wrap = (name: string) => (_: object, __: string, descriptor: PropertyDescriptor) => {
      const inner = descriptor.value as (money: Money) => unknown
      descriptor.value = (money: Money) => (seen.push(name), inner(money))
    }
    class Wrapped {
      @wrap('above')
      @Handle(Charge, AT_LEAST_ONCE)
      @wrap('below')
      charge() {
        seen.push('method')
      }
    }
    const { app, bus, kit } = await boot({ providers: [Wrapped] })
    const spy = vi.spyOn(app.get(Wrapped), 'charge')
    await bus.send(Charge, { cents: 1 })
    await kit.idle()
    expect(seen).toEqual(['above', 'below', 'method'])
    expect(spy).toHaveBeenCalledOnce()
  })

  it('is inherited, follows an override, and is replaced by a decorator on the override', async () => {
    const { Charges, seen } = charges()
    class Heir extends Charges {}
    class Override extends Charges {
      override charge() {
        seen.push(-1)
      }
    }
    class Redecorated extends Charges {
      @Handle(Charge, { delivery: 'at-least-once', retry: { attempts: 1 } })
      override charge() {
        throw new Error('declined')
      }
    }
    await chargeWith([Heir])
    await chargeWith([Override])
    expect(await chargeWith([Redecorated])).toHaveLength(1)
    expect(seen).toEqual([1, -1])
  })

  it('can be paused before it gets its first message', async () => {
    const { Charges, seen } = charges()
    const { app, bus, kit } = await compile({ providers: [Charges] })
    bus.controlOf(Charge).pause()
    await app.init()
    await bus.send(Charge, { cents: 1 })
    await kit.idle()
    expect(seen).toEqual([])
    bus.controlOf(Charge).resume()
    await kit.idle()
    expect(seen).toEqual([1])
    expect(() => bus.controlOf(Charged, { group: 'mail' })).toThrow('no decorated handler of "charged" in the group')
  })
})

describe('a handler runs once for each message', () => {
  type Charges = ReturnType<typeof charges>['Charges']
  it.for<[string, (Charges: Charges) => Provider[]]>([
    ['useClass', (Charges) => [{ provide: 'a', useClass: Charges }]],
    ['useValue', (Charges) => [{ provide: 'a', useValue: new Charges() }]],
    ['an async useFactory', (Charges) => [{ provide: 'a', useFactory: () => Promise.resolve(new Charges()) }]],
    ['a proxy', (Charges) => [{ provide: 'a', useValue: new Proxy(new Charges(), {}) }]],
    ['an alias', (Charges) => [Charges, { provide: 'a', useExisting: Charges }]],
    ['a second token', (Charges) => [{ provide: 'a', inject: [Charges], useFactory: (same: object) => same }, Charges]],
    ['a scoped factory', (Charges) => [{ provide: Charges, scope: Scope.REQUEST, useFactory: () => new Charges() }]],
    ['a transient class', (Charges) => [{ provide: 'a', useClass: Charges, scope: Scope.TRANSIENT }]],
    ['odd values beside it', (Charges) => [Charges, ...[null, 0, Object.create(null)].map(valueProvider)]],
  ])('with %s', async ([, providersOf]) => {
    const { Charges, seen } = charges()
    await chargeWith(providersOf(Charges))
    expect(seen).toEqual([1])
  })

  function valueProvider(useValue: unknown): Provider {
    return { provide: Symbol(), useValue }
  }

  it('in a mock that stands in for its class', async () => {
    const charge = vi.fn()
    await chargeWith([{ provide: charges().Charges, useValue: { charge } }])
    expect(charge).toHaveBeenCalledExactlyOnceWith({ cents: 1 }, expect.objectContaining({ attempt: 1 }))
  })

  it('in a controller', async () => {
    const { Charges, seen } = charges()
    @Controller()
    class Routes extends Charges {}
    const { bus, kit } = await boot({ controllers: [Routes] })
    await bus.send(Charge, { cents: 1 })
    await kit.idle()
    expect(seen).toEqual([1])
  })

  it('in a new instance whose REQUEST is its ctx, if a dependency is request-scoped', async () => {
    const seen: [object, string][] = []
    @Injectable({ scope: Scope.REQUEST })
    class Tenant {
      constructor(@Inject(REQUEST) readonly ctx: Context) {}
    }
    @Injectable()
    class Scoped {
      constructor(@Inject(Tenant) private readonly tenant: Tenant) {}
      @Handle(Charge, AT_LEAST_ONCE)
      charge(_: Money, ctx: Context) {
        seen.push([this, `${ctx.id} ${this.tenant.ctx.id}`])
      }
    }
    @Module({ providers: [Tenant, Scoped] })
    class Feature {}
    const { bus, kit } = await boot({ imports: [Feature] })
    await Promise.all(['a', 'b'].map((id) => bus.send(Charge, { cents: 1 }, { id })))
    await kit.idle()
    expect(seen.map(([, ids]) => ids).sort()).toEqual(['a a', 'b b'])
    expect(seen[0]?.[0]).not.toBe(seen[1]?.[0])
  })
})

describe('the boot fails for a handler that would not run as written', () => {
  it('names both modules that provide one class', async () => {
    const { Charges } = charges()
    @Module({ providers: [Charges] })
    class First {}
    @Module({ providers: [Charges] })
    class Second {}
    const booting = boot({ imports: [First, Second] })
    await expect(booting).rejects.toMatchObject({ code: 'DUPLICATE_SUBSCRIPTION' })
    await expect(booting).rejects.toThrow(/Charges\.charge in Second\..*other handler is Charges\.charge in First/)
  })

  it('names a class that no module provides, or only a scoped factory with another token', async () => {
    class Forgotten {
      @Handle(Charge, AT_LEAST_ONCE)
      charge() {}
    }
    class Hidden {
      @Subscribe(Charged, AT_LEAST_ONCE)
      charged() {}
    }
    class AbstractQuotes {
      @Respond(Quote, AT_LEAST_ONCE)
      quote() {
        return ''
      }
    }
    class ProvidedQuotes extends AbstractQuotes {
      @Respond(Quote, { delivery: 'at-most-once' })
      override quote() {
        return ''
      }
    }
    const providers = [ProvidedQuotes, { provide: 'a', scope: Scope.REQUEST, useFactory: () => new Hidden() }]
    const error = await boot({ providers }, { transport: memory() }).catch(String)
    expect(error).toContain(`${Forgotten.name}.charge, Hidden.charged`)
    expect(error).toContain('would never run')
    expect(error).not.toMatch(/(Abstract|Provided)Quotes/)
    const { bus } = await boot({ providers }, { transport: memory(), allowUnusedHandlers: true })
    expect(bus.health().status).toBe('healthy')
  })

  it('names the method whose options, bus, store or contract are wrong', async () => {
    const bootWith = (contract: unknown, options: object) => {
      class Wrong {
        @Handle(contract as typeof Charge, options as typeof AT_LEAST_ONCE)
        charge() {}
      }
      return boot({ providers: [Wrong] })
    }
    await expect(bootWith(Charge, { ...AT_LEAST_ONCE, concurrency: 0 })).rejects.toThrow(/Wrong\.charge.*concurrency/)
    await expect(bootWith(Charge, { ...AT_LEAST_ONCE, bus: 'audit' })).rejects.toThrow(/Wrong\.charge.*named "audit"/)
    await expect(bootWith(Charge, { delivery: 'effectively-once' })).rejects.toThrow(/Wrong\.charge.*to WaybillModule/)
    await expect(bootWith(Charged, AT_LEAST_ONCE)).rejects.toThrow(/Wrong\.charge.*does not take the event/)
    expect(() => bootWith(undefined, AT_LEAST_ONCE)).toThrow(/Wrong\.charge was not given a contract/)
    expect(() => bootWith(Accounts, AT_LEAST_ONCE)).toThrow(/Wrong\.charge has a channel. Put it on the class/)
  })

  it("names a channel's missing type or method", async () => {
    const bootWith = (methods: object) => {
      @Handle(Accounts, AT_LEAST_ONCE, methods as { open: 'ignore'; pay: 'ignore' })
      class Partial {}
      return boot({ providers: [Partial] })
    }
    await expect(bootWith({ open: 'ignore' })).rejects.toThrow(/Partial in .*pay: expected/)
    await expect(bootWith({ open: 'ignore', pay: 'onPay' })).rejects.toThrow(/Partial in .*no method "onPay"/)
  })

  it('refuses a static method, a property and a standard decorator', () => {
    const decorate = Handle(Charge, AT_LEAST_ONCE) as (...given: unknown[]) => void
    class Odd {}
    expect(() => decorate(Odd, 'charge', { value() {} })).toThrow('Odd.charge must be on a method that is not static')
    expect(() => decorate(Odd.prototype, 'charge')).toThrow('Odd.charge must be on a method')
    expect(() => decorate(() => undefined, { kind: 'method' })).toThrow('experimentalDecorators')
  })

  it.for([UseGuards, UseInterceptors, UsePipes, UseFilters])('refuses %o, which would be skipped', async (Use) => {
    const enhancer = { canActivate() {}, intercept() {}, transform() {}, catch() {} }
    class Guarded {
      @Handle(Charge, AT_LEAST_ONCE)
      @Use(enhancer as never)
      charge() {}
    }
    await expect(boot({ providers: [Guarded] })).rejects.toThrow(/Guarded\.charge.*would have no effect/)
  })
})

describe('a lazy module', () => {
  it('is refused each time if it brings a handler, and loads if it only sends', async () => {
    @Module({ providers: [charges().Charges] })
    class Inner {}
    @Module({ imports: [Inner] })
    class WithHandler {}
    @Module({ providers: [{ provide: 'bus', inject: [WaybillBus], useFactory: (bus: WaybillBus) => bus }] })
    class Sender {}
    const { app, bus } = await boot({})
    const load = (module: typeof Sender) => app.get(LazyModuleLoader).load(() => module)
    await expect(load(WithHandler)).rejects.toThrow('Charges.charge in Inner would never run')
    await expect(load(WithHandler)).rejects.toThrow('Charges.charge in Inner would never run')
    expect((await load(Sender)).get('bus')).toBe(bus)
  })

  it('is refused if it brings a bus, whether or not the application has one', async () => {
    for (const app of [(await boot({})).app, await Test.createTestingModule({}).compile()]) {
      @Module({ imports: [WaybillModule.forRoot({ name: 'late', service: 'shop', transport: memory() })] })
      class WithBus {}
      await expect(app.get(LazyModuleLoader).load(() => WithBus)).rejects.toThrow('cannot be loaded lazily')
    }
  })
})

describe('two buses', () => {
  it('each have their own handlers and injection token', async () => {
    const audit = createTestKit()
    const seen: number[] = []
    @Injectable()
    class Bridge {
      constructor(@InjectBus('audit') private readonly bus: WaybillBus) {}
      @Handle(Charge, AT_LEAST_ONCE)
      forward({ cents }: Money) {
        return this.bus.send(Charge, { cents: cents + 1 })
      }
      @Handle(Charge, { ...AT_LEAST_ONCE, bus: 'audit' })
      record({ cents }: Money) {
        seen.push(cents)
      }
    }
    const second = WaybillModule.forRoot({ name: 'audit', service: 'shop', transport: audit.transport })
    const { app, bus, kit } = await boot({ imports: [second], providers: [Bridge] })
    await bus.send(Charge, { cents: 1 })
    await kit.idle()
    await audit.idle()
    expect(seen).toEqual([2])
    expect(app.get(getBusToken())).toBe(bus)
  })

  it('need different names', async () => {
    const second = WaybillModule.forRoot({ service: 'other', transport: memory(), logger: silent })
    await expect(boot({ imports: [second] })).rejects.toThrow('two buses with no name')
  })
})
