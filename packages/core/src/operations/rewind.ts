import { z } from 'zod'
import { subscriptionOf, titleOf } from '../contracts/channel.js'
import { checkKind } from '../contracts/check-kind.js'
import type { Contract } from '../contracts/contract.js'
import { position } from '../receiving/subscription/options.js'
import type { Links } from '../routing/links.js'
import { refuseAny, replayRefusals } from '../routing/refusals.js'
import type { Router } from '../routing/router.js'
import type { Runtime } from '../runtime/runtime.js'
import { WaybillError } from '../support/errors.js'
import { label, parseOptions } from '../support/options.js'
import { messageOf } from '../support/text.js'

export async function rewind(
  event: Contract,
  options: unknown,
  router: Router,
  links: () => Links,
  runtime: Runtime,
): Promise<void> {
  const { service, namespace, clock } = runtime
  checkKind(event, 'rewind')
  const schema = z.strictObject({ group: label.default(service), to: position(clock) })
  const { group, to } = parseOptions(schema, options, 'options for rewind()')
  const subscription = subscriptionOf(event, namespace, group)
  const title = titleOf(subscription)
  const route = router.routeOf(event)
  if (route.transport.migration !== undefined) {
    const reason = 'its history is on two brokers, and a replay of both would not be in order'
    throw new WaybillError('UNSUPPORTED', `Cannot rewind ${title} during a migration: ${reason}.`)
  }
  refuseAny(replayRefusals(route.channel, route.transport))
  const { connection, provisioner } = links().of(route).current()
  try {
    await provisioner.knownGroup(subscription)
    if (connection.rewind === undefined) throw new Error('the adapter claims replay, and has no rewind')
    if ((await connection.rewind(subscription, to)) === 'done') return
  } catch (cause) {
    if (cause instanceof WaybillError) throw cause
    throw new WaybillError('BROKER_ERROR', `Cannot rewind ${title}: ${messageOf(cause)}`, { cause })
  }
  const fix = 'Stop or pause each of its members first. One that died counts until its lease ends.'
  throw new WaybillError('GROUP_ACTIVE', `Cannot rewind ${title} while it is consuming. ${fix}`)
}
