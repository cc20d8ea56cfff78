import type { Contract } from '@waybill/core'
import { parseOptions, type Harness } from '@waybill/core/internal'
import { memory } from '@waybill/memory'
import { Activity } from './activity.js'
import { watched } from './connection.js'
import { DeliveryBuffer } from './delivery-buffer.js'
import { Driver } from './driver.js'
import { HostilePolicy } from './hostile/hostile-policy.js'
import { MessageLog } from './message-log.js'
import { contractSchema, groupOptions, kitOptions, span, type TestKitOptions } from './options.js'
import type { SentMessage, TestDeadLetter, TestKit } from './types.js'

/** Makes a broker and a clock for one test. It needs no cleaning up. */
export function createTestKit(options?: TestKitOptions): TestKit {
  const settings = parseOptions(kitOptions, options, 'options for createTestKit()')
  const broker = memory()
  const activity = new Activity()
  const log = new MessageLog()
  const hostile = settings.hostile && new HostilePolicy(settings.hostile.seed, log, () => driver.clock.now())
  const buffer = new DeliveryBuffer(hostile)
  const driver: Driver = new Driver(activity, buffer, settings)

  const harness: Harness = {
    clock: driver.clock,
    track: (work, what, interrupted) => activity.track(work, what, interrupted),
    register(handler) {
      log.subscribed(handler.subscription)
      hostile?.register(handler)
    },
    entered(delivery) {
      driver.ran(delivery.message.type ?? 'unknown')
      hostile?.entered(delivery)
    },
    parked: (subscription, letter) => log.deadLettered(subscription, letter),
    unparked: (failure) => log.removed(failure),
  }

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
    sent<Input>(contract: Contract<Contract['kind'], Input>) {
      parseOptions(contractSchema, contract, 'argument for sent()')
      return log.sent(contract) as SentMessage<Input>[]
    },
    deadLetters<Input>(contract: Contract<Contract['kind'], Input>, given: unknown) {
      parseOptions(contractSchema, contract, 'argument for deadLetters()')
      const { group } = parseOptions(groupOptions, given, 'options for deadLetters()')
      return log.deadLetters(contract, group) as TestDeadLetter<Input>[]
    },
  }
}
