import type { Subscription } from '../contracts/channel.js'
import { deadLettersOnBoth } from '../migration/dead-letters.js'
import type { Migrations } from '../migration/migrations.js'
import { openDeadLetters, type OpenQueue } from '../operations/dead-letters.js'
import type { Link, Session } from '../routing/link.js'
import type { Links } from '../routing/links.js'
import type { Route } from '../routing/router.js'
import type { DeadLetterQueue } from '../transport/spi/dead-letters.js'

/** Opens a subscription's dead letters on the broker of its route, or on both of its migration. */
export function openOnRoute(
  subscription: Subscription,
  route: Route,
  { links, migrations }: { readonly links: Links; readonly migrations: Migrations },
  sessionOn: (link: Link) => Session,
): Promise<OpenQueue> {
  const open = async (link: Link): Promise<DeadLetterQueue> => openDeadLetters(subscription, sessionOn(link))
  const migration = migrations.of(route)
  return migration === undefined ? open(links.of(route)) : deadLettersOnBoth(subscription, open, migration.context)
}
