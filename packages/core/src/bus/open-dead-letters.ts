import type { Subscription } from '../contracts/channel.js'
import { deadLettersOnBoth } from '../migration/dead-letters.js'
import type { Migrations } from '../migration/migrations.js'
import type { OpenLetter } from '../operations/dead-letter.js'
import { openDeadLetters } from '../operations/dead-letters.js'
import { scanLetters } from '../operations/letter-scan.js'
import type { Link, Session } from '../routing/link.js'
import type { Links } from '../routing/links.js'
import type { Route } from '../routing/router.js'
import type { DeadLetterQueue } from '../transport/spi/dead-letters.js'
import type { Stores } from './stores.js'

/** Opens a subscription's dead letters on the broker of its route, or on both of its migration, and in the store. */
export async function openOnRoute(
  subscription: Subscription,
  route: Route,
  { links, migrations, stores }: { readonly links: Links; readonly migrations: Migrations; readonly stores: Stores },
  sessionOn: (link: Link) => Session,
): Promise<AsyncIterable<readonly OpenLetter[]>> {
  const open = async (link: Link): Promise<DeadLetterQueue> => openDeadLetters(subscription, sessionOn(link))
  const migration = migrations.of(route)
  const queue = await (migration === undefined
    ? open(links.of(route))
    : deadLettersOnBoth(subscription, open, migration.context))
  return scanLetters(queue, stores.mayHaveParked(subscription), route.transport.harness)
}
