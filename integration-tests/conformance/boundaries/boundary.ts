import { runCase } from '@waybill/conformance'
import type { CaseContext } from '../../../packages/conformance/src/context.js'
import type { Measurements } from '../../../packages/conformance/src/measurements.js'

/** An experiment on where a broker's own "exactly-once" ends. */
export interface Boundary {
  readonly broker: 'kafka' | 'nats' | 'sqs' | 'rabbitmq'
  /** How the broker behaves, as a sentence. */
  readonly title: string
  /** It sleeps for minutes. */
  readonly slow?: boolean
  /** Cleans up after itself, and rejects if the broker does not behave as the title says. */
  run(url: string): Promise<{ observed: string; measurements?: Measurements }>
}

/** Gives an experiment a namespace of its own. It returns what it saw. */
export function inContext(experiment: (context: CaseContext) => Promise<string>): Boundary['run'] {
  return async (url) => {
    let observed = ''
    const run = async (context: CaseContext): Promise<void> => {
      observed = await experiment(context)
    }
    const { status, detail, measurements } = await runCase(
      { id: 'boundary', name: 'boundary', guarantee: 'dedup', run },
      { url },
    )
    if (status !== 'passed') throw new Error(detail)
    return { observed, measurements }
  }
}
