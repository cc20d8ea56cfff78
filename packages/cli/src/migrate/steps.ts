import type { Transport } from '@waybill/core/internal'
import type { Application, MigrationStatus } from '@waybill/core/operating'
import { exactTime } from '../check/units.js'
import type { Use } from '../check/uses.js'

/** One thing for the operator to do. */
export interface Step {
  readonly step: 'topology' | MigrationStatus['next']['step']
  readonly text: string
}

/** `status` is absent if a broker could not be asked. */
export function stepsOf(
  { provision, hasStore }: Application,
  uses: readonly Use[],
  { from, to, cutAt, maxClockErrorMs }: NonNullable<Transport['migration']>,
  status: MigrationStatus | undefined,
): Step[] {
  const isOrdered = uses.some(({ channel }) => channel.ordered)
  const cut = cutAt === undefined ? undefined : new Date(cutAt).toISOString()
  const { countsLagMs } = from.capabilities
  const step = (name: Step['step'], ...sentences: (string | false)[]): Step => ({
    step: name,
    text: sentences.filter(Boolean).join(' '),
  })

  const topology = step(
    'topology',
    'Put migrating({ from, to }) in each service, and run "waybill topology apply" with it before the deploy.',
    'It creates resources on both brokers, which a bus with provision: false does not.',
  )
  return [
    ...(provision ? [] : [topology]),
    step(
      'prepare',
      'Deploy every service that uses these contracts with migrating({ from, to }) and no cutAt, in any order.',
      'Check with "waybill migrate status --reached schedule", and that it lists every service.',
    ),
    step(
      'schedule',
      `Deploy every service with ${cut ? `the cutAt ${cut}` : 'one cutAt, far enough ahead for all deploys to end first'}.`,
      `No clock may be wrong by more than ${exactTime(maxClockErrorMs)}.`,
      'Check with "waybill migrate status --reached wait".',
    ),
    step(
      'wait',
      'Wait for the cut, with both brokers and the workers running.',
      isOrdered && `Ordered sends pause for ${exactTime(3 * maxClockErrorMs)}.`,
    ),
    step(
      'finish',
      status?.uncheckedEvents.length
        ? `Check on ${from.name} that the events have no groups but those in status, and run "waybill migrate finish --groups-checked".`
        : 'Run "waybill migrate finish".',
      hasStore && 'Run it for each service that has a store, since it moves the outbox rows of only one.',
      !!countsLagMs && `It takes at least ${exactTime(countsLagMs)}, since the counts of ${from.name} lag.`,
    ),
    step(
      'remove',
      `When that has exited with 0, deploy every service with ${to.name} in place of migrating().`,
      'Then you can delete the resources on the old broker. Waybill deletes none.',
    ),
  ]
}
