import {
  deadLettersOf,
  deadLetterSubscription,
  type LetterSource,
  type OpenListings,
} from '../operations/dead-letters.js'
import { readStats } from '../operations/stats.js'
import type { Link, Session } from '../routing/link.js'
import { Links } from '../routing/links.js'
import { diffTopology, type ResourceDiff } from '../routing/provisioning/diff.js'
import { refuseMismatch } from '../routing/provisioning/mismatch.js'
import { isCreatable } from '../routing/provisioning/provisioner.js'
import type { Router } from '../routing/router.js'
import type { Runtime } from '../runtime/runtime.js'
import { Sender } from '../sending/sender.js'
import { WaybillError } from '../support/errors.js'
import type { Transport } from '../transport/spi/transport.js'
import type { OnBroker, Operator, TopologyDiff } from './application-types.js'
import type { EngineSettings } from './engine.js'
import { refusalsOf, requirementsOf, usageOf } from './requirements.js'
import { Stores } from './stores.js'
import { openOnRoute } from './open-dead-letters.js'
import { resourcesOn } from '../migration/brokers.js'
import { Migrations } from '../migration/migrations.js'
import { migrationAdmin } from '../migration/admin/admin.js'

const CLOSE_TIMEOUT_MS = 5000

/** The command bounds its own sends, and the application's `sendBuffer` is sized for the application's traffic. */
const NO_LIMIT = { messages: Infinity, bytes: Infinity }

/** Connects to an application's store, and to all its brokers or `only` to some, for the `waybill` command. No handler or relay runs. */
export async function connectOperator(
  runtime: Runtime,
  settings: EngineSettings,
  { only, allowUnreachable }: { only: readonly Transport[] | undefined; allowUnreachable: boolean },
): Promise<Operator> {
  const { router, sends, registrations } = settings
  const links = new Links(router, runtime)
  const closeDeadline = (): AbortSignal => AbortSignal.timeout(CLOSE_TIMEOUT_MS)
  const wanted = only?.map((transport) => links.of({ transport })) ?? links.all
  await links
    .connect(() => allowUnreachable, wanted)
    .catch(async (error: unknown) => {
      await links.close(closeDeadline())
      throw error
    })
  for (const link of wanted) link.keepAlive()
  const migrations = new Migrations(links, (transport) => usageOf(transport, settings, registrations), runtime)
  const sender = new Sender(router, migrations, runtime, { ...settings, sendBuffer: NO_LIMIT }, undefined)
  // A handler without `park-key` may have lost the option while keys were parked, so its letters are looked for too.
  const parking = registrations.filter(({ onDeadLetter }) => onDeadLetter === 'park-key')
  const stores = new Stores(
    { ...settings, registrations: parking },
    links,
    migrations,
    (...row) => sender.forward(...row),
    {
      ...runtime,
      provision: true,
    },
  )
  const requirements = requirementsOf(router, runtime.service, sends, registrations)
  const listings: OpenListings = new Map()
  const durable = registrations
    .filter(({ subscription }) => subscription.broadcast === undefined)
    .map((registration) => ({
      subscription: registration.subscription,
      links: links.allOf(router.routeTo(registration.subscription.channel)),
      parkedKeys: stores.parkedKeysOf(registration),
    }))

  async function diffOn(link: Link): Promise<TopologyDiff> {
    const { connection, provisioner } = link.current()
    const own = requirements.filter(({ transport }) => transport === link.transport)
    const accepted = own.filter(({ refusals }) => refusals.length === 0)
    const { resourceDiffs, refusals } = await diffTopology(accepted, connection.topology, provisioner)
    const named = onBroker(link.transport, router)
    return { resourceDiffs: resourceDiffs.map(named), refusals: [...refusalsOf(own), ...refusals].map(named) }
  }

  async function apply(created: (resourceDiff: ResourceDiff) => void): Promise<void> {
    const service = `"${runtime.service}"`
    const diffs = await Promise.all(links.all.map(async (link) => ({ link, ...(await diffOn(link)) })))
    for (const { link, resourceDiffs, refusals } of diffs) {
      if (refusals.length > 0) throw new WaybillError('UNSUPPORTED', refusals.map(({ message }) => message).join(' '))
      refuseMismatch(
        service,
        link.title,
        resourceDiffs.filter((resourceDiff) => !isCreatable(resourceDiff)),
      )
    }
    await stores.session?.migrate()
    for (const { link, resourceDiffs } of diffs) {
      for (const { subscription } of durable.filter(
        (each) => each.subscription.channel.kind === 'event' && each.links.includes(link),
      )) {
        if ((await resourcesOn(link.current(), subscription)) === 'none') await link.beforeFirstSetUp?.(subscription)
      }
      await applyDiffs(resourceDiffs, link.current(), created)
      // A process with another version of a contract may have created a resource first.
      const conflicts = (await diffOn(link)).resourceDiffs.filter(({ state }) => state === 'conflict')
      refuseMismatch(service, link.title, conflicts)
    }
  }

  const { session } = stores
  return {
    send: (command, payload, options) => sender.send('send', command, payload, options),
    publish: (event, payload, options) => sender.send('publish', event, payload, options),
    stats: (limitMs) => readStats(durable, stores.session, runtime, { brokerMs: limitMs, storeMs: limitMs }),
    deadLetters(contract, options) {
      const subscription = deadLetterSubscription(contract, options, runtime)
      const route = router.routeOf(contract)
      const open: LetterSource['open'] = () =>
        openOnRoute(subscription, route, { links, migrations, stores }, (link) => link.readOnly())
      return deadLettersOf({ contract, subscription, transport: route.transport, open }, listings)
    },
    async diff() {
      const [diffs, tables] = await Promise.all([Promise.all(links.all.map(diffOn)), stores.session?.tables()])
      const diff = {
        resourceDiffs: diffs.flatMap((each) => each.resourceDiffs),
        refusals: diffs.flatMap((each) => each.refusals),
      }
      return tables === undefined ? diff : { ...diff, store: tables }
    },
    apply,
    outbox: session && {
      // Only `handOver` depends on the broker.
      ...session.outbox(router.brokers[0] ?? router.defaultTransport),
      handOver: (positions, broker) => session.outbox(broker).handOver(positions),
    },
    checkReachable: (transport) => void links.of({ transport }).current(),
    ping: (transport, limitMs) => links.of({ transport }).ping(limitMs),
    migrations: [...migrations.byTransport].map(([transport, { context }]) =>
      migrationAdmin(transport, usageOf(transport, settings, registrations), context, stores.session),
    ),
    async close() {
      await sender.drain()
      sender.abort()
      const deadline = closeDeadline()
      await Promise.all([migrations.stop(deadline), stores.stop(deadline), links.close(deadline)])
    },
  }
}

/** Adds the broker to a resource or refusal, if the router has several. */
export function onBroker({ name, address }: Transport, { brokers }: Router): <T extends object>(it: T) => OnBroker<T> {
  return (it) => (brokers.length > 1 ? { ...it, broker: { name, address } } : it)
}

/** Creates the missing resources, and has the adapter restore what `inspect` cannot see of the present ones. */
async function applyDiffs(
  resourceDiffs: readonly ResourceDiff[],
  { connection: { topology }, provisioner }: Session,
  created: (resourceDiff: ResourceDiff) => void,
): Promise<void> {
  for (const resourceDiff of resourceDiffs.filter(({ resource }) => resource.existing !== true)) {
    const { resource, state } = resourceDiff
    try {
      await (state === 'missing' ? topology.apply(resource) : topology.mend?.(resource))
    } catch (cause) {
      throw provisioner.explain(cause, `set up the ${resource.kind} ${resource.name}`)
    }
    if (state === 'missing') created(resourceDiff)
  }
  await topology.flush?.().catch((cause: unknown) => {
    throw provisioner.explain(cause, 'save what was created')
  })
}
