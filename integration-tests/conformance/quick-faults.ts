/** The cases with faults that `npm test` runs. `npm run conformance` runs them all. */
export const QUICK_FAULTS = [
  'acknowledgement.killed.before-acknowledgement',
  'poison.kills-worker.ordered',
  'leases.worker-cut-off',
  'stored.swallowed-replies',
  'acknowledgement.swallowed',
  'restart.just-created',
  'transactions.processes-killed',
  'parked-keys.workers-killed',
  'batches.worker-killed',
]
