import type { ModuleMetadata } from '@nestjs/common'
import { Test, type TestingModule } from '@nestjs/testing'
import { channel, command, event, query, type Logger } from '@waybill/core'
import { createTestKit, type TestKit } from '@waybill/testing'
import { onTestFinished } from 'vitest'
import { z } from 'zod'
import { WaybillBus, WaybillModule, type WaybillOptions } from './index.js'

const schema = z.object({ cents: z.int() })
export type Money = z.infer<typeof schema>

export const Charge = command('charge', { schema })
export const Charged = event('charged', { schema })
export const Quote = query('quote', { schema, reply: z.string() })
export const Orders = channel('orders', {
  events: { placed: { schema }, noted: { schema: z.string() }, viewed: { schema: z.null() } },
})
export const Accounts = channel('accounts', { commands: { open: { schema: z.string() }, pay: { schema } } })

export const AT_LEAST_ONCE = { delivery: 'at-least-once' } as const
export const silent: Logger = { debug() {}, info() {}, warn() {}, error() {} }

export interface TestApp {
  readonly app: TestingModule
  readonly bus: WaybillBus
  readonly kit: TestKit
}

/** An application with one bus on a kit. It has not booted, and is closed at the end of the test. */
export async function compile(metadata: ModuleMetadata, options: Partial<WaybillOptions> = {}): Promise<TestApp> {
  const kit = createTestKit()
  const waybill = WaybillModule.forRoot({ service: 'shop', transport: kit.transport, logger: silent, ...options })
  const app = await Test.createTestingModule({ ...metadata, imports: [...(metadata.imports ?? []), waybill] }).compile()
  const bus = app.get(WaybillBus)
  onTestFinished(() => (bus.health().status === 'stopped' ? undefined : app.close()))
  return { app, kit, bus }
}

export async function boot(metadata: ModuleMetadata, options?: Partial<WaybillOptions>): Promise<TestApp> {
  const compiled = await compile(metadata, options)
  await compiled.app.init()
  return compiled
}
