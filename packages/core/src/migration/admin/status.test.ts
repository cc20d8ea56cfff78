import { expect, it } from 'vitest'
import { commandSubscription, type Channel } from '../../contracts/channel.js'
import type { Transport } from '../../transport/spi/transport.js'
import { SILENCE_MS, type EntryOf } from '../journal-entries.js'
import { statusOf } from './status.js'
import type { Figures, Survey, SurveyedSubscription } from './survey.js'

const CUT = 1_800_000_000_000
const NOW = CUT + 10_000
const channel: Channel = {
  kind: 'command',
  contract: 'book',
  name: 'book',
  ordered: true,
  partitions: 2,
  retentionMs: 1,
}
const subscription = commandSubscription(channel)

const broker = (name: string, capabilities = {}) => ({ name, address: `${name}://`, capabilities }) as Transport

const presence = (more: Partial<EntryOf<'presence'>> = {}): EntryOf<'presence'> => ({
  ...{ kind: 'presence', at: NOW, process: 'p1', service: 'bank', side: 'from', other: 'new', cutAt: CUT },
  ...{ hasStore: false, since: CUT - 60_000, stopped: false, channels: [channel], subscriptions: [subscription] },
  ...more,
})

const having = (figures: Figures, more: Partial<SurveyedSubscription> = {}): Pick<Survey, 'subscriptions'> => ({
  subscriptions: [{ subscription, ready: true, isMoving: true, onOld: true, earlyOnNew: 0, figures, ...more }],
})

const ZEROS = { unfinished: 0, backlog: 0, deadLetters: 0 }
const BEFORE_CUT = { cut: { at: CUT, closesAt: CUT - 1000, scheduled: true, passedEverywhere: false } }

/** By default, a migration that is over. */
function status(more: Partial<Survey> = {}) {
  return statusOf({
    ...{
      from: broker('old'),
      to: broker('new'),
      cut: { at: CUT, closesAt: CUT - 1000, scheduled: true, passedEverywhere: true },
      now: NOW,
      isDefault: true,
    },
    ...{ processes: [presence()], onOld: [], onNew: [presence({ side: 'to' })], channels: [channel] },
    ...{ ...having(ZEROS), unknownGroups: [], unlisted: [], outboxRows: [], outboxWriters: [], otherStores: [] },
    ...more,
  })
}

const lagging = { from: broker('old', { countsLagMs: 120_000 }) }
const record = (kind: 'emptied' | 'groups-checked', cutAt: number): Pick<Survey, 'onNew'> => ({
  onNew: [presence({ side: 'to' }), { kind, at: NOW, cutAt, name: 'book' }],
})

it.each<[string, Partial<Survey>, string, string]>([
  ['whole counts of zero', {}, 'yes', 'remove'],
  ['zeros before the cut', BEFORE_CUT, 'unknown', 'wait'],
  ['no backlog, and hidden deliveries', having({ backlog: 0, deadLetters: 0 }), 'unknown', 'finish'],
  ['hidden dead letters', having({ unfinished: 0 }), 'unknown', 'finish'],
  ['a count that failed', having({ ...ZEROS, problem: 'no leader' }), 'unknown', 'finish'],
  ['zeros that lag', lagging, 'unknown', 'finish'],
  ['zeros that lasted in another migration', { ...lagging, ...record('emptied', CUT - 1) }, 'unknown', 'finish'],
  ['zeros that have lasted', { ...lagging, ...record('emptied', CUT) }, 'yes', 'remove'],
  ['a message after those', { ...lagging, ...record('emptied', CUT), ...having({ unfinished: 1 }) }, 'no', 'finish'],
  ['a dead letter', having({ ...ZEROS, deadLetters: 1 }), 'no', 'finish'],
  ['a delayed message', having({ ...ZEROS, delayed: 1 }), 'no', 'finish'],
  ['an outbox row', { outboxRows: ['1'] }, 'yes', 'finish'],
  ["another service's outbox row", { outboxWriters: ['till'] }, 'yes', 'finish'],
  ['groups that nobody has checked', { unlisted: [{ channel }] }, 'yes', 'finish'],
  ['groups that are checked', { unlisted: [{ channel }], ...record('groups-checked', CUT) }, 'yes', 'remove'],
])('calls the old broker empty only on sure figures: %s', (_, survey, empty, step) => {
  expect(status(survey)).toMatchObject({ subscriptions: [{ empty }], next: { step }, blockers: [] })
})

const lateSend = (sentAt: number): EntryOf<'risk'> => ({
  ...{ kind: 'risk', at: NOW, cutAt: CUT, channel: 'book', contract: 'book', cause: 'late-sender', detail: 'late' },
  lateSend: { service: 'till', sentAt },
})

it.each<[string, Partial<Survey>, string]>([
  ['No worker has set up "book"', having(ZEROS, { ready: false }), 'prepare'],
  ['only on the old broker: mail', { unknownGroups: [{ channel, name: 'mail' }] }, 'prepare'],
  ['A process of "bank" has not set up new', { onNew: [] }, 'prepare'],
  ['A process of "bank" has not set up', { onNew: [presence({ side: 'to', channels: [] })] }, 'prepare'],
  ['before the cut, which would run out of order', { ...BEFORE_CUT, ...having(ZEROS, { earlyOnNew: 1 }) }, 'prepare'],
  ['"bank" has no cutAt', { processes: [presence({ cutAt: undefined })] }, 'schedule'],
  ['"bank" has the cutAt', { processes: [presence({ cutAt: CUT + 1 })] }, 'schedule'],
  ['"till" still sends on the old broker', { onOld: [lateSend(NOW)] }, 'schedule'],
])('goes back a step for the blocker: %s', (text, survey, step) => {
  expect(status(survey)).toMatchObject({ blockers: [expect.stringContaining(text)], next: { step } })
})

it('leaves out the processes that have stopped or fallen silent', () => {
  const gone = [{ stopped: true }, { at: NOW - SILENCE_MS }].map((more) => presence({ ...more, cutAt: undefined }))
  expect(status({ processes: gone })).toMatchObject({ services: [], blockers: [], subscriptions: [{ workers: 0 }] })
})

it('keeps the report of a late sender when that no longer blocks', () => {
  const redeployed = { processes: [presence({ service: 'till', since: NOW })], onOld: [lateSend(NOW - 1)] }
  for (const survey of [redeployed, { onOld: [lateSend(NOW - SILENCE_MS - 1)] }])
    expect(status(survey)).toMatchObject({ blockers: [], risks: [{ contract: 'book', cause: 'late-sender' }] })
})

it('says why a broker would not list the groups of an event', () => {
  const { uncheckedEvents } = status({ unlisted: [{ channel, problem: 'not authorized' }] })
  expect(uncheckedEvents).toEqual([{ contract: 'book', name: 'book', problem: 'not authorized' }])
})
