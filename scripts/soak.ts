// Runs many messages through each lab broker under random faults. See docs/contributing/faults.md.
import { runCase } from '@waybill/conformance'
import { visibleLines } from '@waybill/conformance/report'
import { Command, Option } from 'commander'
import { z } from 'zod'
import { labTarget } from '../integration-tests/support/targets.js'
import { parseSeed } from '../packages/cli/src/arguments.js'
import { soakCase } from '../packages/conformance/src/cases/faults/soak.js'
import { up } from '@waybill/lab'
import { useDummyAwsCredentials } from './aws.js'

const BROKERS = ['kafka', 'rabbitmq', 'nats', 'sqs'] as const

const { brokers, messages, seed } = new Command('npm run soak --')
  .addOption(new Option('--brokers <names...>').choices(BROKERS).default(BROKERS))
  .option(
    '--messages <n>',
    'how many each broker must accept',
    (text) => z.coerce.number().int().min(1000).parse(text),
    100_000,
  )
  .option('--seed <n>', 'decides the order, length and victims of the faults', parseSeed, 1)
  .parse()
  .opts<{ brokers: (typeof BROKERS)[number][]; messages: number; seed: number }>()

useDummyAwsCredentials()
const { urls, missing } = await up(brokers)
for (const broker of brokers) {
  const url = urls[broker]
  if (url === undefined) throw new Error(`${broker} is not available. ${missing[broker] ?? ''}`)
  console.error(`Soaking ${broker} with ${messages} messages. This takes minutes.`)
  const { status, detail, durationMs, measurements } = await runCase(soakCase(messages), labTarget(broker, url), {
    seed,
  })
  console.log(JSON.stringify({ broker, status, seed, seconds: Math.round(durationMs / 1000), ...measurements }))
  if (status === 'passed') continue
  console.error(visibleLines(detail ?? ''))
  process.exitCode = 1
}
