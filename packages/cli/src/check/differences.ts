import type { Report } from '@waybill/conformance'
import type { Application } from '@waybill/core/operating'
import type { Transport } from '@waybill/core/internal'
import { nameOf, type BrokerName } from '@waybill/operator'
import { ASPECTS, type Aspect } from './aspects.js'
import { usesByBroker, type Use } from './uses.js'
import { verdictAspects } from './verdicts.js'

/** Something that would change for some of an application's contracts. */
export interface Difference {
  readonly topic: string
  readonly title: string
  readonly present: string
  readonly target: string
  readonly contracts: readonly string[]
  /** Where those contracts are now. Absent if all of the application's are on one broker. */
  readonly broker?: BrokerName
}

/** All that would change on `target` and that matters to what this application sends and handles. */
export function differencesOf(application: Application, target: Transport, shipped: Report): Difference[] {
  const byBroker = usesByBroker(application, target)
  return [...byBroker].flatMap(([present, uses]) =>
    [...ASPECTS, ...verdictAspects(application, shipped, present, target)]
      .flatMap((aspect) => compare(aspect, uses.filter(aspect.matters), present, target))
      .map((difference) => (byBroker.size > 1 ? { ...difference, broker: nameOf(present) } : difference)),
  )
}

/** Contracts for which it changes in the same way share an entry. */
function compare({ topic, title, on }: Aspect, uses: Use[], from: Transport, to: Transport): Difference[] {
  const byChange = new Map<string, Difference>()
  for (const use of uses) {
    const [present, target] = [on(from, use), on(to, use)]
    if (present === target) continue
    const change = JSON.stringify([present, target])
    const contracts = new Set(byChange.get(change)?.contracts).add(use.channel.contract)
    byChange.set(change, { topic, title, present, target, contracts: [...contracts] })
  }
  return [...byChange.values()]
}
