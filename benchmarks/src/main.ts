// Compares Waybill with tuned clients and with its peers: npm run bench -- --help
import { useDummyAwsCredentials } from '../../scripts/aws.js'
import { BROKERS } from './brokers.js'
import { existingBuild, newBuild } from './harness/build.js'
import { parseOptions, type Options } from './harness/options.js'
import { runBroker, scenariosOn } from './harness/session.js'
import type { Result } from './report/results.js'

/** It loads Prettier, which a run that only prints can do without. */
const publisher = (): Promise<typeof import('./report/publish.js')> => import('./report/publish.js')

async function measure(options: Options): Promise<void> {
  useDummyAwsCredentials()
  const before = options.before === undefined ? undefined : existingBuild(options.before)
  const build = options.reuse ? existingBuild(options.build) : await newBuild(options.build, options.bundle)
  if (options.buildOnly) return
  const keep = async (results: Result[]): Promise<void> => {
    if (options.update) await (await publisher()).saveResults(results)
  }
  const plan = { options, build, before, keep }
  const brokers = (options.brokers ?? BROKERS).filter((broker) => scenariosOn(broker, plan).length > 0)
  if (brokers.length === 0) throw new Error('None of these scenarios has one of these contestants on these brokers.')
  if (brokers.includes('kafka') && Number.parseInt(process.versions.node) < 22)
    throw new Error("Kafka's fastest client needs Node 22.22 or newer. Use that, or leave Kafka out with --brokers.")
  for (const broker of brokers) await runBroker(broker, plan).catch(report)
}

function report(error: unknown): void {
  console.error(error instanceof Error ? error.message : error)
  process.exitCode = 1
}

const options = parseOptions(process.argv.slice(2))
if (!options.render) await measure(options).catch(report)
if (options.render ?? options.update) await (await publisher()).render()
