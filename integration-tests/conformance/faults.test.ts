import { suite } from '@waybill/conformance'
import { need } from '../support/servers.js'
import { defineCases } from './define.js'

/** The quick subset. `npm run conformance` runs all the faults. */
const QUICK = [
  'killed before the acknowledgement',
  'kills its worker every time becomes a dead letter, and its neighbours do not (ordered)',
  'cut off in the middle of a handler',
  'a swallowed confirmation',
  'a swallowed acknowledgement',
  'killed just after it created',
  'with a store, workers, relays and senders that are killed',
].map((text) => {
  const found = suite.find(({ name }) => name.includes(text))
  if (found === undefined) throw new Error(`No case has "${text}" in its name`)
  return found
})

for (const broker of ['kafka', 'rabbitmq', 'nats', 'sqs'] as const) {
  const urls = await need(broker, 'postgres')
  if (urls) defineCases(broker, urls[broker], QUICK, urls.postgres)
}
