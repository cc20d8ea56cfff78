import type { Operation } from '../../telemetry/operation.js'
import type { Outcome } from './outcome.js'

/** Has a run take place inside its span, which ends as the run does. */
export async function traced(operation: Operation, run: () => Promise<Outcome>): Promise<Outcome> {
  const outcome = await operation.within(run)
  operation.setAttribute('waybill.outcome', outcome.kind)
  // What is wrong with a defective message is said in words that quote it.
  if (outcome.kind === 'defective') operation.fail(undefined, outcome.reason)
  else if (outcome.kind === 'failed') operation.fail(outcome.error)
  else if (outcome.kind === 'postponed' && outcome.error !== undefined) operation.fail(outcome.error)
  else operation.succeed()
  return outcome
}
