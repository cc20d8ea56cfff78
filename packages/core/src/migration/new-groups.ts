// An event's group that is first set up on the old broker after the cut.
import { titleOf, type Subscription } from '../contracts/channel.js'
import type { Link } from '../routing/link.js'
import type { Runtime } from '../runtime/runtime.js'
import { ignore, within } from '../support/async.js'
import { WaybillError } from '../support/errors.js'
import type { MigrationContext } from './context.js'
import { entriesOf, isRunning } from './journal-entries.js'
import { Journal } from './journal.js'

/** Senders list the groups for the last time just before the cut, by clocks that may be this far ahead. */
const BEFORE_CUT_MS = 30_000

/** For a bus with `migrating`. Without the record, the group would pass for a forgotten one, and handle copies. */
export async function recordNewGroup({ name }: Subscription, { to, cut }: MigrationContext): Promise<void> {
  if (cut.closed) await to.journal.write({ kind: 'new-group', name, cutAt: cut.at }).catch(ignore)
}

/**
 * For a bus without `migrating`. Senders would notice the group late or never, so it would miss events. Most brokers have no
 * journal, and an account need not be allowed to read one, so a failure to read it refuses nothing.
 */
export async function refuseIfEventHasMoved(
  group: Subscription,
  link: Link,
  { namespace, clock }: Runtime,
): Promise<void> {
  const reading = new Journal(() => link.readOnly(), namespace, clock).read()
  const scope = { clock, signal: link.current().signal }
  const entries = await within(reading, link.transport.timing.requestTimeoutMs, scope).catch(() => [])
  const now = clock.now()
  for (const entry of entriesOf(entries, 'presence')) {
    const { side, other, channels, cutAt = Infinity } = entry
    const hasMoved = side === 'from' && cutAt - BEFORE_CUT_MS <= now && isRunning(entry, now)
    if (!hasMoved || !channels.some(({ name }) => name === group.channel.name)) continue
    const problem = `it would miss the events that go to ${other} from ${new Date(cutAt).toISOString()} on`
    const text = `Cannot set up ${titleOf(group)} on ${link.title} alone, since ${problem}. Use migrating() with that cutAt.`
    throw new WaybillError('UNSUPPORTED', text)
  }
}
