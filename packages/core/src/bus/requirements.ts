import { keepsCopies } from '../contracts/channel.js'
import type { Contract } from '../contracts/contract.js'
import { registrationRefusals } from '../receiving/subscription/refusals.js'
import type { Registration } from '../receiving/subscription/registration.js'
import { ownerOf, type Refusal, type Requirement } from '../routing/provisioning/diff.js'
import { channelRefusals } from '../routing/refusals.js'
import type { Route, Router } from '../routing/router.js'

/** A route that a bus sends or subscribes on, with the reasons why its transport's capabilities rule that out. */
export interface RouteRequirement extends Requirement, Route {
  readonly refusals: readonly string[]
}

/** All that a bus is known to ask of its brokers before it runs. */
export function requirementsOf(
  router: Router,
  sends: readonly Contract[],
  registrations: readonly Registration[],
): RouteRequirement[] {
  const sent = sends.map((contract): RouteRequirement => {
    const { channel, transport } = router.routeOf(contract)
    return { channel, transport, refusals: [...channelRefusals(channel, transport)] }
  })
  const handled = registrations.map((registration): RouteRequirement => {
    const { subscription, delivery } = registration
    // The command can check an application against another transport than the registration's own.
    const { channel, transport } = router.routeTo(subscription.channel)
    const crashLog = delivery !== 'at-most-once' && keepsCopies(subscription)
    return { channel, transport, subscription, crashLog, refusals: [...registrationRefusals(registration, transport)] }
  })
  return [...sent, ...handled]
}

export function refusalsOf(requirements: readonly RouteRequirement[]): Refusal[] {
  return requirements.flatMap((each) => each.refusals.map((message) => ({ ...ownerOf(each), message })))
}
