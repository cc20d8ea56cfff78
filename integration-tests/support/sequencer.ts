import { BaseSequencer, type TestSpecification } from 'vitest/node'

/** The slowest files, in the order of their starts. Those that mostly compute and mostly wait alternate. */
const SLOW = [
  'conformance/memory',
  'conformance/sqs',
  'conformance/sqs-faults',
  'conformance/rabbitmq',
  'poison/blocked',
  'conformance/kafka-faults',
  'rabbitmq/outages',
  'stores/dedupe',
  'sqs/renewal',
  'upgrade/rolling-deploy',
  'conformance/kafka',
  'conformance/rabbitmq-faults',
  'package/package',
  'conformance/nats',
  'conformance/nats-faults',
  'stores/outbox-brokers',
  'broken/under-faults',
  'package/tutorial',
  'upgrade/stored-data',
  'repo/example',
  'broken/broken',
  'simulation/simulation',
  'asyncapi/asyncapi',
]

/** How many slow files start at once. Each later one follows `GAP` other files. */
const AT_ONCE = 3
const GAP = 3

/**
 * Starts slow files early, so that none runs alone at the end, but apart, so that their child processes do not all
 * compete for the cores at once. Files without isolation come last: they are short, and only neighbours share a process.
 */
export class SlowFilesEarly extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const sorted = await super.sort(files)
    const slow = SLOW.flatMap((name) => sorted.filter(({ moduleId }) => moduleId.endsWith(`/${name}.test.ts`)))
    const others = sorted
      .filter((file) => !slow.includes(file))
      .sort((a, b) => Number(b.project.config.isolate) - Number(a.project.config.isolate))
    const spread = slow.flatMap((file, index) => (index < AT_ONCE ? [file] : [...others.splice(0, GAP), file]))
    return [...spread, ...others]
  }
}
