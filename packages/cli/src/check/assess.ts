import type { Report } from '@waybill/conformance'
import type { Application, Refusal, TopologyDiff } from '@waybill/core/operating'
import type { Transport } from '@waybill/core/internal'
import { counted, nameOf, type BrokerName } from '@waybill/operator'
import type { Problem } from '../errors.js'
import { distinct, obstacleOf } from '../refusals.js'
import { differencesOf, type Difference } from './differences.js'
import { parksKeys, presentBroker, usesByBroker, usesOf } from './uses.js'
import { columnOf, lossNotes } from './verdicts.js'

/** What the broker itself said. Nothing is set if it was not asked. */
export interface BrokerAnswer {
  readonly diff?: TopologyDiff
  readonly problem?: Problem
  readonly warnings?: readonly string[]
}

/** What `check --json` prints. */
export interface Assessment {
  /** `unknown`: nothing is known to be refused, but the broker has not had its say. */
  readonly verdict: 'accepted' | 'refused' | 'unknown'
  /** The first of `brokers`, if there are several. */
  readonly present: BrokerName
  /** Where the contracts are now. Absent if all are on one broker. */
  readonly brokers?: readonly (BrokerName & { readonly contracts: readonly string[] })[] | undefined
  readonly target: BrokerName
  readonly inspected: boolean
  readonly problem?: Problem | undefined
  readonly refusals: readonly Refusal[]
  readonly differences: readonly Difference[]
  /** What a bus would warn of on that server, such as the known faults of its version. */
  readonly warnings: readonly string[]
  readonly notes: readonly string[]
}

export function assess(application: Application, target: Transport, shipped: Report, answer: BrokerAnswer): Assessment {
  const { diff, problem, warnings = [] } = answer
  const byBroker = usesByBroker(application, target)
  const [present = presentBroker(application, application.transport, target), ...others] = byBroker.keys()
  const presents = [present, ...others]
  const brokers = [...byBroker].map(([broker, uses]) => ({
    ...nameOf(broker),
    contracts: [...new Set(uses.map(({ channel }) => channel.contract))],
  }))
  const refusals = distinct(diff === undefined ? application.refusals(target) : refusalsIn(diff))
  // A broker can be refused as a whole, as for its version.
  const refused = refusals.length > 0 || problem?.code === 'UNSUPPORTED'
  return {
    verdict: refused ? 'refused' : diff === undefined ? 'unknown' : 'accepted',
    present: nameOf(present),
    brokers: brokers.length > 1 ? brokers : undefined,
    target: nameOf(target),
    inspected: diff !== undefined,
    problem,
    refusals,
    differences: differencesOf(application, target, shipped),
    warnings,
    notes: [
      ...new Set([
        ...lossNotes(application, shipped, target),
        ...evidenceNotes(shipped, [...presents, target]),
        ...moveNotes(application, presents, target, diff),
      ]),
    ],
  }
}

function refusalsIn({ refusals, resourceDiffs }: TopologyDiff): Refusal[] {
  const obstacles = resourceDiffs.flatMap((resourceDiff) => {
    const message = obstacleOf(resourceDiff)
    return message === undefined ? [] : { contract: resourceDiff.contract, group: resourceDiff.group, message }
  })
  return [...refusals, ...obstacles]
}

function evidenceNotes(shipped: Report, transports: Transport[]): string[] {
  return transports.flatMap((transport) => {
    const column = columnOf(shipped, transport)
    const { name } = transport
    if (column === undefined) return `Waybill ships no verdicts for ${name}, so none were compared.`
    if (column.inProcess) return `${name} keeps messages inside one process, and loses them when it ends.`
    if (column.emulator) return `The verdicts for ${name} are an emulator's, not the real service's.`
    return `The verdicts for ${name} were recorded on ${column.serverVersion ?? 'another server'}, not on your server.`
  })
}

function moveNotes(
  application: Application,
  presents: readonly Transport[],
  target: Transport,
  diff: TopologyDiff | undefined,
): string[] {
  const { provision, sends, handlers } = application
  const notes: string[] = []
  if (sends.length + handlers.length === 0) notes.push('The application has no handlers and no sends to check.')
  if (presents.some(({ address }) => address !== target.address)) {
    notes.push(
      'Waiting messages, retries and dead letters do not move with the application. Move them with migrating(), or drain them first.',
    )
    if (usesOf(application).some(parksKeys))
      notes.push('Parked keys are in the store, and stay parked there with their dead letters.')
  }
  const missing = diff?.resourceDiffs.filter(({ state, resource }) => state === 'missing' && !resource.existing).length
  if (missing) {
    const how = provision
      ? 'Whether this account may create them was not tried.'
      : 'Run "waybill topology apply" first.'
    notes.push(`It lacks ${counted(missing, 'resource')} there. ${how}`)
  }
  return notes
}
