import { titleOf } from '../../contracts/channel.js'
import { brokerTitle } from '../../routing/brokers.js'
import { ownerOf } from '../../routing/provisioning/diff.js'
import type { MigrationStatus, ServiceStatus, SubscriptionStatus } from '../admin-types.js'
import {
  entriesOf,
  hasRecord,
  hasUnsortedLetters,
  isRunning,
  membersOf,
  SILENCE_MS,
  takesPart,
  type EntryOf,
} from '../journal-entries.js'
import type { Survey, SurveyedSubscription } from './survey.js'

type Process = EntryOf<'presence'>

const KILLED_STILL_COUNTS = `A process that was killed counts for ${SILENCE_MS / 1000} s more.`

/** Judges a survey. */
export function statusOf(survey: Survey): MigrationStatus {
  const { from, to, cut, now, onNew, outboxRows } = survey
  const running = survey.processes.filter((each) => isRunning(each, now))
  const services = servicesOf(running, entriesOf(onNew, 'presence'))
  const subscriptions = [
    ...survey.subscriptions.map((each) => subscriptionStatus(each, running, survey)),
    ...survey.unknownGroups.map(({ channel: { contract, kind, ordered }, name }): SubscriptionStatus => {
      return {
        contract,
        name,
        kind,
        ordered,
        state: 'unprepared',
        moving: false,
        workers: 0,
        empty: 'unknown',
        reason: 'no process has announced it',
      }
    }),
  ]
  const uncheckedEvents = survey.unlisted
    .filter(({ channel }) => !hasRecord(onNew, 'groups-checked', channel.name, cut.at))
    .map(({ channel: { contract, name }, ...why }) => ({ contract, name, ...why }))
  const risks = entriesOf([...survey.onOld, ...onNew], 'risk').filter(
    (risk) => (risk.cutAt ?? cut.at) === cut.at && survey.channels.some(({ name }) => name === risk.channel),
  )
  const unprepared = [...unpreparedOf(survey), ...unreadyOf(services, survey), ...earlyMessagesOf(survey)]
  const unscheduled = [...otherCutsOf(services, survey), ...lateSendersOf(risks, survey), ...absentGroupsOf(survey)]

  const status = {
    from: { name: from.name, address: from.address },
    to: { name: to.name, address: to.address },
    ...(cut.scheduled && { cutAt: new Date(cut.at) }),
    phase: !cut.scheduled ? 'unscheduled' : cut.passedEverywhere ? 'cut' : 'scheduled',
    services,
    subscriptions,
    uncheckedEvents,
    ...(outboxRows && { outboxRows: outboxRows.length }),
    otherStores: survey.otherStores,
    risks: risks.map(({ contract, group, cause, detail, at }) => ({
      contract,
      group,
      cause,
      detail,
      at: new Date(at),
    })),
    blockers: [...unprepared, ...unscheduled],
  } as const
  return { ...status, next: nextStep(status, unprepared.length > 0, survey) }
}

function servicesOf(running: readonly Process[], onNew: readonly Process[]): ServiceStatus[] {
  return [...new Set(running.map(({ service }) => service))].sort().map((service) => {
    const processes = running.filter((each) => each.service === service)
    return {
      service,
      processes: processes.length,
      unready: processes.filter((process) => !hasSetUp(process, onNew)).length,
      cutAts: [...new Set(processes.map(({ cutAt }) => cutAt))].map((cutAt) =>
        cutAt === undefined ? null : new Date(cutAt),
      ),
    }
  })
}

/** A process announces a channel on the new broker only when it has set the channel up there. */
function hasSetUp({ process, channels }: Process, onNew: readonly Process[]): boolean {
  const entry = onNew.find((each) => each.process === process)
  return entry !== undefined && channels.every(({ name }) => entry.channels.some((each) => each.name === name))
}

function subscriptionStatus(
  surveyed: SurveyedSubscription,
  running: readonly Process[],
  survey: Survey,
): SubscriptionStatus {
  const { subscription, ready, isMoving } = surveyed
  const { unfinished, backlog, delayed, deadLetters } = surveyed.figures
  return {
    ...ownerOf({ channel: subscription.channel, subscription }),
    name: subscription.name,
    kind: subscription.channel.kind,
    ordered: subscription.channel.ordered,
    state: ready ? 'ready' : 'unprepared',
    moving: isMoving,
    workers: running.filter(({ subscriptions }) => subscriptions.some(({ name }) => name === subscription.name)).length,
    unfinished,
    backlog,
    delayed,
    deadLetters,
    ...emptinessOf(surveyed, survey),
  }
}

function emptinessOf(
  { subscription, onOld, figures }: SurveyedSubscription,
  { from, cut, onNew }: Survey,
): Pick<SubscriptionStatus, 'empty' | 'reason'> {
  const { unfinished, backlog, delayed, deadLetters, problem } = figures
  const unknown = (reason: string): Pick<SubscriptionStatus, 'empty' | 'reason'> => ({ empty: 'unknown', reason })
  if ([unfinished, backlog, delayed, deadLetters].some((count) => count !== undefined && count > 0))
    return { empty: 'no' }
  if (problem !== undefined) return unknown(problem)
  if (!cut.passedEverywhere) return unknown('senders use it until the cut')
  if (unfinished === undefined)
    return unknown(`${from.name} does not count what its workers hold, and one is still there`)
  if (deadLetters === undefined) return unknown(`${from.name} cannot count its dead letters now`)
  if (hasUnsortedLetters(onNew, subscription.name, cut.at))
    return unknown('"waybill migrate finish" has yet to put the dead letters that it moved in order')
  const { countsLagMs } = from.capabilities
  if (!onOld || !countsLagMs || hasRecord(onNew, 'emptied', subscription.name, cut.at)) return { empty: 'yes' }
  return unknown(
    `the counts of ${from.name} lag, so "waybill migrate finish" must see zeros for ${countsLagMs / 1000} s`,
  )
}

function unpreparedOf({ subscriptions, unknownGroups, to }: Survey): string[] {
  const fixes = {
    event: 'Deploy its service with migrating(), or delete its resources on the old broker if it is retired.',
    command:
      'Deploy its handler with migrating(). If it has none and its messages are not wanted, take it out of sends and delete its resources on the old broker.',
  }
  return [
    ...subscriptions
      .filter(({ ready }) => !ready)
      .map(
        ({ subscription }) =>
          `No worker has set up ${titleOf(subscription)} on ${brokerTitle(to)}. ${fixes[subscription.channel.kind]}`,
      ),
    ...unknownGroups.map(
      ({ channel, name }) =>
        `"${channel.contract}" has a group that is only on the old broker: ${name}. ${fixes.event}`,
    ),
  ]
}

function unreadyOf(services: readonly ServiceStatus[], { to }: Survey): string[] {
  return services
    .filter(({ unready }) => unready > 0)
    .map(
      ({ service }) =>
        `A process of "${service}" has not set up ${brokerTitle(to)}. Its health() says why. ${KILLED_STILL_COUNTS}`,
    )
}

function earlyMessagesOf({ subscriptions, to }: Survey): string[] {
  const fix = 'To go back after a cut, first let the earlier migration hand over its backlog.'
  return subscriptions
    .filter(({ earlyOnNew }) => earlyOnNew > 0)
    .map(
      ({ subscription }) =>
        `${brokerTitle(to)} has messages of ${titleOf(subscription)} before the cut, which would run out of order. ${fix}`,
    )
}

function otherCutsOf(services: readonly ServiceStatus[], { cut }: Survey): string[] {
  const own = cut.scheduled ? `this application has ${new Date(cut.at).toISOString()}` : 'this application has none'
  return services.flatMap(({ service, cutAts }) =>
    cutAts
      .filter((cutAt) => (cutAt?.getTime() ?? Infinity) !== cut.at)
      .map(
        (cutAt) =>
          `A process of "${service}" has ${cutAt ? `the cutAt ${cutAt.toISOString()}` : 'no cutAt'}, and ${own}. ${KILLED_STILL_COUNTS}`,
      ),
  )
}

/** Such a group may be running without `migrating` again. */
function absentGroupsOf({ subscriptions, onNew, cut, now }: Survey): string[] {
  if (!cut.passedEverywhere) return []
  return subscriptions
    .filter(
      ({ subscription, isMoving, ready, onOld }) => subscription.channel.kind === 'event' && isMoving && ready && onOld,
    )
    .filter(({ subscription }) => !membersOf(onNew, subscription.name).some((entry) => takesPart(entry, cut, now)))
    .map(
      ({ subscription }) =>
        `No worker of ${titleOf(subscription)} has run with this cutAt since the cut, so its events are copied to the old broker. Start one.`,
    )
}

/** A late sender counts until it has been silent for a while, or its service has been started again with the cut. */
function lateSendersOf(risks: readonly EntryOf<'risk'>[], { processes, cut, now }: Survey): string[] {
  const isPutRight = (service: string, sentAt: number): boolean =>
    now - sentAt > SILENCE_MS ||
    processes.some((each) => each.service === service && each.cutAt === cut.at && each.since > sentAt)
  const services = risks.flatMap(({ lateSend }) =>
    lateSend && !isPutRight(lateSend.service, lateSend.sentAt) ? lateSend.service : [],
  )
  return [...new Set(services)].map(
    (service) => `"${service}" still sends on the old broker. Deploy it with migrating() and this cutAt.`,
  )
}

function nextStep(
  status: Omit<MigrationStatus, 'next'>,
  isUnprepared: boolean,
  { isDefault, outboxWriters }: Survey,
): MigrationStatus['next'] {
  const { from, to, cutAt, phase, blockers, subscriptions, uncheckedEvents, outboxRows } = status
  if (isUnprepared || (phase !== 'cut' && status.services.length === 0)) {
    return {
      step: 'prepare',
      text: `Deploy every service that uses these contracts with migrating()${blockers.length > 0 ? ', and put right what is listed' : ''}.`,
    }
  }
  if (cutAt === undefined || blockers.length > 0) {
    const when = phase === 'cut' ? 'this cutAt' : 'one cutAt, far enough ahead for all deploys to end first'
    return { step: 'schedule', text: `Deploy every service with ${when}.` }
  }
  if (phase === 'scheduled') return { step: 'wait', text: `Wait for the cut at ${cutAt.toISOString()}.` }
  if (uncheckedEvents.length > 0) {
    const check = `${from.name} cannot list the groups of some events. Check on the broker that they have no others`
    return { step: 'finish', text: `${check}, and then run "waybill migrate finish --groups-checked".` }
  }
  if (outboxRows || subscriptions.some(({ empty }) => empty !== 'yes'))
    return { step: 'finish', text: 'Run "waybill migrate finish", with a worker of each ordered contract running.' }
  if (outboxWriters.length > 0) {
    const services = outboxWriters.map((service) => `"${service}"`).join(' and ')
    const fix = 'Start a relay, or run "waybill migrate finish" with the --app of each.'
    return { step: 'finish', text: `The outbox has rows of ${services} for the old broker. ${fix}` }
  }
  const empty = `${brokerTitle(from)} has nothing left of these contracts`
  const rest = isDefault
    ? 'Then the old broker can go, if nothing else uses it.'
    : 'Other contracts may still need the old broker.'
  return { step: 'remove', text: `${empty}. Deploy every service with ${to.name} in place of migrating(). ${rest}` }
}
