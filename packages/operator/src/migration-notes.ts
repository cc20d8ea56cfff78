import type { MigrationStatus, SubscriptionStatus } from '@waybill/core/operating'
import { titleOf } from './figures.js'

/** What the figures leave out. */
export function notesOn({ otherStores, subscriptions, phase }: MigrationStatus): string[] {
  const unattended = subscriptions.filter(
    ({ ordered, moving, state, workers, unfinished, backlog }) =>
      ordered && moving && state === 'ready' && workers === 0 && (unfinished ?? backlog),
  )
  const leftBehind = subscriptions.filter(({ state, moving, empty }) => state === 'ready' && !moving && empty === 'no')
  const idleGroups = subscriptions.filter(
    ({ kind, state, workers }) => kind === 'event' && state === 'ready' && workers === 0,
  )
  return [
    ...(phase === 'cut' ? leftBehind : []).map(
      (each) =>
        `finish leaves ${titleOf(each)}, since no process with this cutAt has had it since the cut. Start its service, or run finish with its --app.`,
    ),
    ...(phase === 'cut' ? [] : idleGroups).map(
      (each) =>
        `${titleOf(each)} has no worker with migrating() now. After the cut, its events are copied to the old broker until one runs.`,
    ),
    ...otherStores.map(
      (service) =>
        `"${service}" has a store. Only its own application can count and move its outbox rows, so run finish with its --app too.`,
    ),
    ...(phase === 'cut' ? unattended : []).map(
      (each) => `${titleOf(each)} has no worker. Only a worker can take an ordered backlog off the old broker.`,
    ),
  ]
}

/** A group that no process has announced is known only by the name of its resources. */
export function groupOf({
  kind,
  group,
  name,
}: Pick<SubscriptionStatus, 'kind' | 'group' | 'name'>): string | undefined {
  return group ?? (kind === 'event' ? name : undefined)
}

export function describeRisk(risk: MigrationStatus['risks'][number]): string {
  return `${risk.at.toISOString()} ${titleOf(risk)}, ${risk.cause}: ${risk.detail}`
}
