/** The metrics of two replicas over 45 minutes, and the alerts that they should fire. */
export interface Scenario {
  readonly story: string
  /** Each metric's value by the minute. `undefined`: the scrape has none. */
  readonly series: Readonly<Record<string, (minute: number, replica: string) => number | undefined>>
  /** The series of the same subscription on a second broker. */
  readonly onNewBroker?: Scenario['series']
  /** All alerts that fire at any time, each once for both replicas. */
  readonly fires: readonly string[]
}

const BACKLOG = 'waybill_subscription_backlog'
const OLDEST = 'waybill_subscription_oldest_age_seconds'
const DELIVERED = 'waybill_subscription_delivery_age_seconds'
const RETENTION = 'waybill_subscription_retention_seconds'
const LETTERS = 'waybill_subscription_dead_letters'
const LETTERS_LEFT = 'waybill_subscription_dead_letters_expire_in_seconds'
const NEW_LETTERS = 'waybill_handler_dead_letters_total'
const PARKED = 'waybill_subscription_parked_keys'
const UNKNOWN_TYPES = 'waybill_subscription_unknown_types'
const CONSUMED = 'messaging_client_consumed_messages_total'
const DUPLICATES = 'waybill_handler_duplicates_total'
const SENT = 'messaging_client_sent_messages_total'
const SENT_TWICE = 'waybill_send_duplicates_total'
const OUTBOX = 'waybill_outbox_oldest_age_seconds'
const SET_ASIDE = 'waybill_outbox_set_aside'
const STRANDED = 'waybill_outbox_stranded'
const PROBLEMS = 'waybill_stats_problems'

type Series = Scenario['series'][string]

const always =
  (value: number | undefined): Series =>
  () =>
    value
const perMinute =
  (rate: number): Series =>
  (minute) =>
    rate * minute
const between =
  (from: number, to: number, value: number, otherwise = 0): Series =>
  (minute) =>
    minute >= from && minute < to ? value : otherwise

const until =
  (end: number, value: number) =>
  (minute: number): number | undefined =>
    minute < end ? value : undefined

const DAY = 86_400

const WELL = {
  [BACKLOG]: always(5),
  [OLDEST]: always(1),
  [DELIVERED]: always(1),
  [RETENTION]: always(1000),
  [LETTERS]: always(0),
  [LETTERS_LEFT]: always(undefined),
  [NEW_LETTERS]: always(0),
  [PARKED]: always(0),
  [UNKNOWN_TYPES]: always(0),
  [CONSUMED]: perMinute(1000),
  [DUPLICATES]: always(0),
  [SENT]: perMinute(1000),
  [SENT_TWICE]: always(0),
  [OUTBOX]: always(0.1),
  [SET_ASIDE]: always(0),
  [STRANDED]: always(0),
  [PROBLEMS]: always(0),
}

/** Healthy values for every metric, except those in `series`. */
function scenario(story: string, series: Scenario['series'], ...fires: string[]): Scenario {
  return { story, series: { ...WELL, ...series }, fires: fires.map((name) => `Waybill${name}`) }
}

export const SCENARIOS: readonly Scenario[] = [
  scenario('all is well', {}),
  scenario('nothing is sent or waits', { [BACKLOG]: always(0), [CONSUMED]: always(0), [SENT]: always(0) }),

  scenario('a backlog grows', { [BACKLOG]: perMinute(15) }, 'BacklogGrowing'),
  scenario(
    'a backlog grows, and some reads fail',
    { [BACKLOG]: (minute) => (minute % 7 === 0 ? NaN : 15 * minute) },
    'BacklogGrowing',
  ),
  scenario('growth would pass the threshold only if replicas were summed', { [BACKLOG]: perMinute(8) }),
  scenario('a burst drains', { [BACKLOG]: (minute) => (minute < 12 ? 0 : 100_000 - 1000 * minute) }),
  scenario('a backlog is not delivered', { [CONSUMED]: always(70) }, 'BacklogStalled'),
  scenario('one replica stands by', { [CONSUMED]: (minute, replica) => (replica === 'a' ? minute : 0) }),

  scenario('the oldest message is old', { [OLDEST]: always(600) }, 'BacklogNearingRetention'),
  scenario('its age would pass the threshold only if replicas were summed', { [OLDEST]: always(400) }),
  scenario(
    'deliveries are old, on a broker that tells no age',
    { [OLDEST]: always(undefined), [DELIVERED]: always(600) },
    'BacklogNearingRetention',
  ),
  scenario(
    'deliveries are old, and the broker has stopped telling the age',
    { [OLDEST]: between(0, 5, 1, NaN), [DELIVERED]: always(600) },
    'BacklogNearingRetention',
  ),
  scenario('old dead letters are redriven', { [OLDEST]: always(undefined), [DELIVERED]: between(10, 13, 900, 1) }),

  scenario(
    'a first dead letter is soon redriven',
    { [NEW_LETTERS]: between(10, Infinity, 1), [LETTERS]: between(10, 20, 1) },
    'DeadLetters',
  ),
  scenario('a replica with old dead letters restarts', { [NEW_LETTERS]: between(0, 20, 3) }),
  scenario('dead letters that no counter saw are left lying', { [LETTERS]: always(1) }, 'DeadLettersWaiting'),
  scenario(
    'a worker renews dead letters',
    { [LETTERS]: always(1), [LETTERS_LEFT]: always(6 * DAY) },
    'DeadLettersWaiting',
  ),
  scenario(
    'nobody renews dead letters',
    { [LETTERS]: always(1), [LETTERS_LEFT]: always(2 * DAY) },
    'DeadLettersWaiting',
    'DeadLettersExpiring',
  ),
  scenario(
    'the last worker ends, and its dead letters then near their end',
    { [LETTERS]: until(7, 1), [LETTERS_LEFT]: until(7, 3 * DAY + 600) },
    'DeadLettersExpiring',
  ),
  scenario('dead letters that are near their end are purged, and then the last worker ends', {
    [LETTERS]: (minute) => (minute < 7 ? 1 : until(12, 0)(minute)),
    [LETTERS_LEFT]: until(7, DAY),
  }),

  scenario('a tenth of deliveries are duplicates', { [DUPLICATES]: perMinute(100) }, 'DuplicateRateHigh'),
  scenario('a hundredth of all messages are duplicates', { [DUPLICATES]: perMinute(10), [SENT_TWICE]: perMinute(10) }),
  scenario('a crash brings a burst of duplicates', { [DUPLICATES]: between(10, Infinity, 2000) }),
  scenario('half of a trickle are duplicates', { [CONSUMED]: perMinute(1), [DUPLICATES]: perMinute(0.5) }),
  scenario('a tenth of sends are duplicates', { [SENT_TWICE]: perMinute(100) }, 'SendDuplicateRateHigh'),

  scenario('the outbox stands still', { [OUTBOX]: perMinute(60) }, 'OutboxStalled'),
  scenario('the outbox waits out a short outage', { [OUTBOX]: between(10, 14, 200) }),
  scenario('its age would pass the threshold only if replicas were summed', { [OUTBOX]: always(40) }),
  scenario('a row is set aside', { [SET_ASIDE]: between(10, Infinity, 1) }, 'OutboxRowsSetAside'),
  scenario('no relay serves a row', { [STRANDED]: between(10, Infinity, 1) }, 'OutboxRowsStranded'),
  scenario('a relay is replaced in a deploy', { [STRANDED]: between(10, 12, 50) }),

  scenario('a key is parked for ten minutes', { [PARKED]: between(5, 15, 1) }, 'KeysParked'),
  scenario('a key is parked, and redriven at once', { [PARKED]: between(5, 7, 1) }),
  scenario(
    'a key is parked, and one replica cannot read the store',
    { [PARKED]: (_, replica) => (replica === 'a' ? NaN : 1) },
    'KeysParked',
  ),
  scenario(
    'one replica stays on a release that lacks a type',
    { [UNKNOWN_TYPES]: (_, replica) => (replica === 'a' ? 1 : 0) },
    'UnknownTypes',
  ),
  scenario('a rolling deploy replaces the workers that lack a type', { [UNKNOWN_TYPES]: between(5, 9, 1) }),
  scenario(
    'no figure can be read',
    {
      ...Object.fromEntries(
        [BACKLOG, OLDEST, DELIVERED, LETTERS, PARKED, OUTBOX, SET_ASIDE, STRANDED].map((name) => [name, always(NaN)]),
      ),
      [PROBLEMS]: always(2),
    },
    'StatsUnavailable',
  ),
  scenario('one replica can read its figures', { [PROBLEMS]: (_, replica) => (replica === 'a' ? 2 : 0) }),
  {
    story: "a migration's old broker delivers nothing, while the new one does",
    series: { ...WELL, [CONSUMED]: always(0) },
    onNewBroker: WELL,
    fires: ['WaybillBacklogStalled'],
  },
  {
    story: "a migration's old broker has only the age of deliveries, which is high",
    series: { ...WELL, [OLDEST]: always(undefined), [DELIVERED]: always(900) },
    onNewBroker: WELL,
    fires: ['WaybillBacklogNearingRetention'],
  },
  {
    story: "a migration's old broker is empty and idle",
    series: { ...WELL, [BACKLOG]: always(0), [CONSUMED]: always(0) },
    onNewBroker: WELL,
    fires: [],
  },
]
