import { need } from '../support/servers.js'
import { caseById } from './cases.js'
import { defineCases } from './define.js'

/** The quick subset. `npm run conformance` runs all the faults. */
const QUICK = [
  'acknowledgement.killed.before-acknowledgement',
  'poison.kills-worker.ordered',
  'leases.worker-cut-off',
  'stored.swallowed-replies',
  'acknowledgement.swallowed',
  'restart.just-created',
  'transactions.processes-killed',
].map(caseById)

for (const broker of ['kafka', 'rabbitmq', 'nats', 'sqs'] as const) {
  const urls = await need(broker, 'postgres')
  if (urls) defineCases(broker, urls[broker], QUICK, urls.postgres)
}
