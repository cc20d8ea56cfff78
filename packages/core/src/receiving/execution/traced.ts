import type { Operation } from '../../telemetry/operation.js'
import type { Outcome } from './outcome.js'

/** Runs a handler inside its span, and ends the span with the run's outcome. */
export async function traced(operation: Operation, run: () => Promise<Outcome>): Promise<Outcome> {
  const outcome = await operation.within(run)
  operation.setAttribute('waybill.outcome', outcome.kind)
  // A defect's text can quote the payload, so the span gets only the reason.
  if (outcome.kind === 'defective') operation.fail(undefined, outcome.reason)
  else if (outcome.kind === 'failed') operation.fail(outcome.error)
  else if (outcome.kind === 'postponed' && outcome.error !== undefined) operation.fail(outcome.error)
  else operation.succeed()
  return outcome
}
