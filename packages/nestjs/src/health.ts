import type { Bus, Health } from '@waybill/core'

/** One bus in the answer of a health check. */
export interface WaybillHealth {
  /** `up` exactly when `state` is `healthy`. */
  status: 'up' | 'down'
  /** The `status` of `bus.health()`. */
  state: Health['status']
  problems: Health['problems']
}

/** A health indicator for `@nestjs/terminus`, which it does not need. Inject it, or make one for a bus that has a name. */
export class WaybillHealthIndicator {
  constructor(private readonly bus: Pick<Bus, 'health'>) {}

  /** Reports the bus under `key`, with no I/O. Default `key`: `waybill`. */
  check<Key extends string = 'waybill'>(key: Key = 'waybill' as Key): Record<Key, WaybillHealth> {
    const { status: state, problems } = this.bus.health()
    const health: WaybillHealth = { status: state === 'healthy' ? 'up' : 'down', state, problems }
    return { [key]: health } as Record<Key, WaybillHealth>
  }
}
