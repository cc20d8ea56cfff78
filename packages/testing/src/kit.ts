import type { Contract } from '@waybill/core'
import { parseOptions } from '@waybill/core/internal'
import { memory } from '@waybill/memory'
import { Activity } from './activity.js'
import { watched } from './connection.js'
import { DeliveryBuffer } from './delivery-buffer.js'
import { Driver } from './driver.js'
import { createHarness } from './harness.js'
import { HostilePolicy } from './hostile/hostile-policy.js'
import { MessageLog } from './message-log.js'
import { contractSchema, groupOptions, kitOptions, span, type TestKitOptions } from './options.js'
import type { PayloadOf, SentMessage, TestDeadLetter, TestKit } from './types.js'

/** Makes a broker and a clock for one test. It needs no cleaning up. */
export function createTestKit(options?: TestKitOptions): TestKit {
  const settings = parseOptions(kitOptions, options, 'options for createTestKit()')
  const broker = memory()
  const activity = new Activity()
  const log = new MessageLog()
  const hostile = settings.hostile && new HostilePolicy(settings.hostile.seed, log, () => driver.clock.now())
  const buffer = new DeliveryBuffer(hostile)
  const driver: Driver = new Driver(activity, buffer, settings)

  const harness = createHarness({ activity, driver, log, hostile })

  return {
    transport: {
      ...broker,
      harness,
      async connect(context) {
        const connection = await broker.connect(context)
        return watched(hostile?.wrap(connection) ?? connection, { activity, buffer, log })
      },
    },
    idle: () => driver.idle(),
    advance: async (ms) => driver.advance(parseOptions(span, ms, 'milliseconds for advance()')),
    drain: () => driver.drain(),
    now: () => new Date(driver.clock.now()),
    sent<C extends Contract>(contract: C) {
      parseOptions(contractSchema, contract, 'argument for sent()')
      return log.sent(contract) as SentMessage<PayloadOf<C>>[]
    },
    deadLetters<C extends Contract>(contract: C, given: unknown) {
      parseOptions(contractSchema, contract, 'argument for deadLetters()')
      const { group } = parseOptions(groupOptions, given, 'options for deadLetters()')
      return log.deadLetters(contract, group) as TestDeadLetter<PayloadOf<C>>[]
    },
  }
}
