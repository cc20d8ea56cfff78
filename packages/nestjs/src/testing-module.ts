import type { DynamicModule } from '@nestjs/common'
import { WaybillError } from '@waybill/core'
import type { TestKit } from '@waybill/testing'
import { TEST_TRANSPORT } from './tokens.js'

/** Puts every bus of an application on a test kit. Import it beside the application's own module. */
export class WaybillTestingModule {
  /** The kit's transport replaces each bus's `transport` and `routes`, and `provision` is on. The other options stay. */
  static forRoot(kit: Pick<TestKit, 'transport'>): DynamicModule {
    // Without a transport, the buses would go to their real brokers.
    if ((kit as Partial<TestKit> | undefined)?.transport === undefined) {
      throw new WaybillError('INVALID_OPTIONS', 'WaybillTestingModule.forRoot() takes the result of createTestKit().')
    }
    return { module: WaybillTestingModule, providers: [{ provide: TEST_TRANSPORT, useValue: kit.transport }] }
  }
}
