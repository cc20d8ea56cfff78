import type { Runtime } from '../runtime/runtime.js'
import { Link } from './link.js'
import type { Route, Router } from './router.js'
import { hasCode, type WaybillError } from '../support/errors.js'
import { brokersOf } from './brokers.js'

/** One link for each broker of a router, from a start of the bus to its stop. */
export class Links {
  readonly all: readonly Link[]

  constructor(
    readonly router: Router,
    runtime: Runtime,
  ) {
    this.all = router.brokers.map((transport) => new Link(transport, runtime, router.brokers.length > 1))
  }

  of({ transport }: Pick<Route, 'transport'>): Link {
    const link = this.all.find((each) => each.transport === transport)
    if (link === undefined) throw new Error(`This bus has no route over ${transport.name}.`)
    return link
  }

  /** The link of a route, or both of a migration, with the old broker's first. */
  allOf({ transport }: Pick<Route, 'transport'>): Link[] {
    return brokersOf(transport).map((broker) => this.of({ transport: broker }))
  }

  /**
   * Makes one attempt on each of `links`, and returns those that failed, with their errors. It rejects unless each of them is
   * only unreachable, and either another is connected or `canDoWithout` allows it.
   */
  async connect(
    canDoWithout: (link: Link) => boolean = () => false,
    links: readonly Link[] = this.all,
  ): Promise<Map<Link, WaybillError>> {
    const away = new Map<Link, WaybillError>()
    const attempt = (link: Link): Promise<unknown> =>
      link.connect().catch((error: unknown) => {
        if (!hasCode(error, 'BROKER_UNREACHABLE')) throw error
        away.set(link, error)
      })
    await Promise.all(links.map(attempt))
    if (away.size < links.length) return away
    const needed = links.find((link) => !canDoWithout(link))
    const error = needed && away.get(needed)
    if (error !== undefined) throw error
    return away
  }

  async close(deadline: AbortSignal): Promise<void> {
    await Promise.all(this.all.map((link) => link.close(deadline)))
  }
}
