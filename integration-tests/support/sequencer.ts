import { BaseSequencer, type TestSpecification } from 'vitest/node'

/** The slowest files that run beside others, in the order of their starts. Those that mostly compute and mostly wait alternate. */
const SLOW = [
  'conformance/memory',
  'conformance/sqs',
  'poison/blocked',
  'conformance/rabbitmq',
  'rabbitmq/outages',
  'stores/dedupe',
  'sqs/renewal',
  'conformance/kafka',
  'package/package',
  'conformance/nats',
  'stores/outbox-brokers',
  'ui/jobs',
  'package/tutorial',
  'ui/outages',
  'repo/example',
  'broken/broken',
  'simulation/simulation',
  'asyncapi/asyncapi',
]

/** How many slow files start at once. Each later one follows `GAP` other files. */
const AT_ONCE = 2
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
