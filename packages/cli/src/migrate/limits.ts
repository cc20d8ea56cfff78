import { existingOn, type Transport } from '@waybill/core/internal'
import type { MigrationStatus } from '@waybill/core/operating'
import { isGroup, type Use } from '../check/uses.js'
import { dedupWindowOf } from '../dedup-window.js'

/** Something that a migration does not carry over, and that an operator must know beforehand. */
export interface Limit {
  /** Stable, for `--json`. */
  readonly topic: string
  readonly text: string
  /** Empty if it is about contracts that the application does not declare. */
  readonly contracts: readonly string[]
}

interface Move {
  readonly from: Transport
  readonly to: Transport
  /** Absent if a broker could not be asked. */
  readonly status: MigrationStatus | undefined
}

const RULES: readonly { topic: string; applies: (use: Use, move: Move) => boolean; text: string }[] = [
  {
    topic: 'replay-history',
    applies: ({ channel }, { from }) => channel.kind === 'event' && !channel.transient && !!from.capabilities.replay,
    text: 'Handled events stay on the old broker. On the new one, no rewind() or new group reaches back before the cut.',
  },
  {
    topic: 'from',
    applies: (use) => isGroup(use) && use.handler?.subscription.from !== undefined,
    text: 'A group with "from" replays only what the new broker has. Start it on the old broker first if it needs more.',
  },
  {
    topic: 'existing-resource',
    applies: ({ channel }, { from }) => existingOn(channel, from.name) !== undefined,
    text:
      'Other programs on an existing resource do not follow the cut, and status cannot see them. Move their producers ' +
      'before finish. Their consumers get no command after the cut, and no event after finish.',
  },
  {
    topic: 'dedup-window',
    applies: ({ channel }, { from, to }) => [from, to].some((each) => dedupWindowOf(channel, each) !== undefined),
    text:
      'Neither broker knows the ids that the other has seen, so a send that repeats an id across the cut is stored ' +
      'again. The inbox and dedupe still know every id.',
  },
  {
    topic: 'unlisted-subscribers',
    applies: ({ channel }) => channel.kind === 'event',
    text:
      'Broadcast subscribers and those of a transient event cannot be found. One that is deployed without ' +
      'migrating() misses events after the cut, and status does not report it.',
  },
  {
    topic: 'event-copies',
    applies: ({ channel }, { status }) => !!status?.uncheckedEvents.some((each) => each.contract === channel.contract),
    text:
      'The old broker cannot list the groups of these events. After the cut each event is copied to it, and so needs ' +
      'both brokers, until you have checked the groups there and run finish with --groups-checked.',
  },
]

const UNDECLARED: Limit = {
  topic: 'undeclared-contracts',
  text: 'A contract that the application sends and does not list in "sends" moves too, but this plan has not checked it.',
  contracts: [],
}

const OTHER_ROUTES = {
  topic: 'other-routes',
  text: 'These contracts are on other routes, which this plan leaves out. To plan their move, give their route migrating(), with no deploy.',
}

/** `staying` names the application's contracts that are not part of the move. */
export function limitsOf(uses: readonly Use[], staying: readonly string[], move: Move): Limit[] {
  const limits = RULES.map(({ topic, text, applies }) => {
    const names = uses.filter((use) => applies(use, move)).map(({ channel }) => channel.contract)
    return { topic, text, contracts: [...new Set(names)] }
  })
  limits.push({ ...OTHER_ROUTES, contracts: [...new Set(staying)] })
  return [...limits.filter(({ contracts }) => contracts.length > 0), UNDECLARED]
}
