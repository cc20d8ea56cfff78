import type { Runtime } from '../runtime/runtime.js'
import { Link } from './link.js'
import type { Route, Router } from './router.js'

/** One link for each transport of a router, from a start of the bus to its stop. */
export class Links {
  readonly all: readonly Link[]

  constructor(
    readonly router: Router,
    runtime: Runtime,
  ) {
    this.all = router.transports.map((transport) => new Link(transport, runtime))
  }

  of({ transport }: Pick<Route, 'transport'>): Link {
    const link = this.all.find((each) => each.transport === transport)
    if (link === undefined) throw new Error(`This bus has no route over ${transport.name}.`)
    return link
  }

  async close(deadline: AbortSignal): Promise<void> {
    await Promise.all(this.all.map((link) => link.close(deadline)))
  }
}
