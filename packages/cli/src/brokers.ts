import { transportFromUrl } from '@waybill/connect'
import type { Transport } from '@waybill/core/internal'
import { brokerTitle, isSameBroker, type Application, type TopologyDiff } from '@waybill/core/operating'
import { allBrokers } from '@waybill/operator'
import { CliError } from './errors.js'

/** Each says which broker it is about, if the application has several. */
export type ResourceDiff = TopologyDiff['resourceDiffs'][number]
export type Refusal = TopologyDiff['refusals'][number]

export function transportsFrom(urls: readonly string[]): Promise<Transport[]> {
  return Promise.all(urls.map((url) => transportFromUrl(url)))
}

/**
 * The application with each of `others` in place of one broker: the only one, the one with that address, or the only one
 * of that kind. Every contract keeps its route.
 */
export function withOtherBrokers(application: Application, others: readonly Transport[]): Application {
  const own = allBrokers(application)
  const replacements = new Map<string, Transport>()
  for (const other of others) {
    const exact = own.filter((broker) => isSameBroker(broker, other))
    const sameKind = own.filter(({ name }) => name === other.name)
    const [broker] = [own, exact, sameKind].find(({ length }) => length === 1) ?? []
    if (broker === undefined) {
      const fix = `Give the address of one of them: ${own.map(({ address }) => address).join(' or ')}`
      throw new CliError(
        'USAGE',
        `Cannot tell which of the application's brokers ${brokerTitle(other)} stands for. ${fix}`,
      )
    }
    const title = brokerTitle(broker)
    if (replacements.has(title)) throw new CliError('USAGE', `Two URLs stand for ${title}. Give one for each broker.`)
    replacements.set(title, other)
  }
  return application.withBrokers((broker) => replacements.get(brokerTitle(broker)) ?? broker)
}
