import { Inject, Injectable, Logger, Module } from '@nestjs/common'
import { HealthCheckService, TerminusModule } from '@nestjs/terminus'
import { Test } from '@nestjs/testing'
import { PermanentError } from '@waybill/core'
import { memory } from '@waybill/memory'
import { createTestKit } from '@waybill/testing'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { AT_LEAST_ONCE, boot, Charge, Charged, compile } from './app.fixture.js'
import { Handle, WaybillBus, WaybillHealthIndicator, WaybillModule, WaybillTestingModule } from './index.js'
import type { WaybillAsyncOptions, WaybillOptions, WaybillOptionsFactory } from './index.js'

describe('forRootAsync', () => {
  @Injectable()
  class Settings implements WaybillOptionsFactory {
    constructor(@Inject('service') private readonly service: string) {}
    createWaybillOptions(): Promise<WaybillOptions> {
      // Each of these would fail the boot, if the testing module left it.
      const transport = { ...memory(), connect: () => Promise.reject(new Error('This is the real broker.')) }
      const routes = [{ contracts: [Charged], transport }]
      return Promise.resolve({ service: this.service, transport, routes, provision: false, sends: [Charged] })
    }
  }
  @Module({ providers: [Settings, { provide: 'service', useValue: 'shop' }], exports: [Settings, 'service'] })
  class Config {}

  it.for<[string, WaybillAsyncOptions]>([
    ['useFactory', { inject: [Settings], useFactory: (settings: Settings) => settings.createWaybillOptions() }],
    ['useClass', { useClass: Settings }],
    ['useExisting', { useExisting: Settings }],
  ])('takes its options from %s, and the testing module puts the bus on its kit', async ([, options]) => {
    const kit = createTestKit()
    const imports = [WaybillModule.forRootAsync({ imports: [Config], ...options }), WaybillTestingModule.forRoot(kit)]
    const app = await Test.createTestingModule({ imports }).compile()
    onTestFinished(() => app.close())
    await app.init()
    await app.get(WaybillBus).publish(Charged, { cents: 1 })
    expect(kit.sent(Charged)).toMatchObject([{ payload: { cents: 1 } }])
  })

  it('names a wrong option', async () => {
    await expect(compile({}, { shutdownTimeoutMs: -1 })).rejects.toThrow('shutdownTimeoutMs')
    await expect(compile({}, { servise: '' } as object)).rejects.toThrow('servise')
    const useFactory = () => ({ name: 'audit', service: 'shop', transport: memory() })
    await expect(compile({ imports: [WaybillModule.forRootAsync({ useFactory })] })).rejects.toThrow(
      'name: goes beside',
    )
    expect(() => WaybillTestingModule.forRoot(createTestKit().transport as never)).toThrow('createTestKit()')
  })
})

it('sends an instance of a DTO class', async () => {
  class ChargeDto {
    cents = 5
    note?: string
  }
  const charge = vi.fn()
  class Charges {
    @Handle(Charge, AT_LEAST_ONCE)
    charge(dto: ChargeDto) {
      charge(dto)
    }
  }
  const { bus, kit } = await boot({ providers: [Charges] })
  await bus.send(Charge, new ChargeDto())
  await kit.idle()
  expect(charge.mock.calls).toStrictEqual([[{ cents: 5 }]])
})

it("logs to Nest's logger, without an error's fields or control characters", async () => {
  class Failing {
    @Handle(Charge, AT_LEAST_ONCE)
    charge() {
      throw Object.assign(new PermanentError('declined\n\u001b[2J\u009b'), { password: 'hunter2' })
    }
  }
  const { bus, kit } = await boot({ providers: [Failing] }, { logger: undefined })
  const error = vi.fn<(...given: unknown[]) => void>()
  Logger.overrideLogger({ log() {}, warn() {}, error })
  onTestFinished(() => void Logger.overrideLogger(false))
  await bus.send(Charge, { cents: 1 }, { id: 'one' })
  await kit.idle()

  expect(error).toHaveBeenCalledOnce()
  const [line, stack, context] = error.mock.calls[0] as string[]
  expect(line).toMatch(/^A message became a dead letter \{"service":"shop".*"id":"one".*"error":"declined\\n\\u001b/)
  expect(stack).toMatch(/^\w+: declined\\u000a\\u001b\[2J\\u009b\n {4}at .*charge/)
  expect(context).toBe('Waybill')
  expect(`${line}${stack}`).not.toMatch(/hunter2|(?!\n)\p{Cc}/u)
})

it('has a health indicator that Terminus takes, which is up only while the bus is healthy', async () => {
  const { app, bus } = await compile({ imports: [TerminusModule.forRoot({ logger: false })] })
  const indicator = app.get(WaybillHealthIndicator)
  const check = () => app.get(HealthCheckService).check([() => indicator.check()])
  await expect(check()).rejects.toMatchObject({ status: 503, response: { error: { waybill: { state: 'new' } } } })
  await app.init()
  expect(await check()).toMatchObject({ status: 'ok', info: { waybill: { status: 'up', problems: [] } } })
  await bus.stop()
  expect(indicator.check('bus')).toEqual({ bus: { status: 'down', state: 'stopped', problems: [] } })
})
