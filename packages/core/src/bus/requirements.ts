import { keepsCopies, LINGER_LEASES, migrationRecordsOf, type Channel } from '../contracts/channel.js'
import type { Contract } from '../contracts/contract.js'
import { newInstanceId } from '../contracts/names.js'
import { isQuery } from '../contracts/query.js'
import { replySubscriptionOf } from '../contracts/replies.js'
import { registrationRefusals } from '../receiving/subscription/refusals.js'
import type { Registration } from '../receiving/subscription/registration.js'
import { ownerOf, type Refusal, type Requirement } from '../routing/provisioning/diff.js'
import { channelRefusals, migrationRefusals, replyRefusals } from '../routing/refusals.js'
import type { Route, Router } from '../routing/router.js'
import type { Transport } from '../transport/spi/transport.js'
import { brokersOf } from '../routing/brokers.js'
import type { Usage } from '../migration/migration.js'

/** A channel that a bus uses on one broker, with the reasons why that broker's capabilities rule it out. */
export interface RouteRequirement extends Requirement, Route {
  readonly refusals: readonly string[]
}

/** All that a bus is known to ask of its brokers before it runs. A migrating contract asks the same of both. */
export function requirementsOf(
  router: Router,
  service: string,
  sends: readonly Contract[],
  registrations: readonly Registration[],
): RouteRequirement[] {
  const onEachBroker = (
    { channel, transport: routed }: Route,
    refusalsOn: (broker: Transport) => Iterable<string>,
    more: Partial<Requirement> = {},
  ): RouteRequirement[] =>
    brokersOf(routed).map((transport) => {
      const ofMigration = transport === routed.migration?.from ? migrationRefusals(channel, routed) : []
      return { ...more, channel, transport, refusals: [...ofMigration, ...refusalsOn(transport)] }
    })

  const sent = sends.flatMap((contract) => {
    const route = router.routeOf(contract)
    const own = onEachBroker(route, (broker) => channelRefusals(route.channel, broker))
    if (!isQuery(contract)) return own
    const { transport } = route
    const asker = { service, instance: newInstanceId() }
    const listener = replySubscriptionOf(router.namespace, asker, LINGER_LEASES * transport.timing.leaseMs)
    const replies = { listener, query: contract.name }
    return [...own, ...onEachBroker({ channel: listener.channel, transport }, replyRefusals, { replies })]
  })
  const handled = registrations.flatMap((registration) => {
    const { subscription, delivery } = registration
    const crashLog = delivery !== 'at-most-once' && keepsCopies(subscription)
    // The command can check an application against another transport than the registration's own.
    const route = router.routeTo(subscription.channel)
    return onEachBroker(route, (broker) => registrationRefusals(registration, broker), { subscription, crashLog })
  })
  const recorded = router.transports
    .filter(({ migration }) => migration !== undefined)
    .flatMap((transport) =>
      Object.values(migrationRecordsOf(router.namespace)).flatMap((records) =>
        onEachBroker({ channel: records.channel, transport }, () => [], { records }),
      ),
    )
  return [...sent, ...handled, ...recorded]
}

/** What a bus is known to do on one of its transports. */
export function usageOf(
  transport: Transport,
  { router, sends, store }: { router: Router; sends: readonly Contract[]; store?: unknown },
  registrations: readonly Registration[],
): Usage {
  const carries = (name: string): boolean => router.transportOf(name) === transport
  const isOn = ({ name }: Channel): boolean => carries(name)
  const subscriptions = registrations.map(({ subscription }) => subscription).filter(({ channel }) => isOn(channel))
  const sent = sends.map((contract) => router.routeOf(contract).channel).filter(isOn)
  return {
    channels: [...sent, ...subscriptions.map(({ channel }) => channel)],
    subscriptions,
    hasStore: store !== undefined,
    isDefault: transport === router.defaultTransport,
    carries,
  }
}

export function refusalsOf(requirements: readonly RouteRequirement[]): Refusal[] {
  return requirements.flatMap((each) => each.refusals.map((message) => ({ ...ownerOf(each), message })))
}
