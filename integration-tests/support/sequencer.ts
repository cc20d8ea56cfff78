import { BaseSequencer, type TestSpecification } from 'vitest/node'

/** The slowest files, in the order of their starts. Those that mostly compute and mostly wait alternate. */
const SLOW = [
  /conformance\/memory\./,
  /repo\/check\./,
  /conformance\/sqs\./,
  /conformance\/.*faults/,
  /conformance\/rabbitmq\./,
  /upgrade\/rolling-deploy\./,
  /poison\/blocked\./,
  /package\/(package|tutorial)\./,
  /conformance\/(kafka|nats)\./,
  /repo\/example\./,
  /stores\/(outbox-brokers|dedupe)\./,
  /upgrade\/stored-data\./,
  /conformance\/broken\//,
  /asyncapi\/asyncapi\./,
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
    const slow = [...new Set(SLOW.flatMap((pattern) => sorted.filter(({ moduleId }) => pattern.test(moduleId))))]
    const others = sorted
      .filter((file) => !slow.includes(file))
      .sort((a, b) => Number(b.project.config.isolate) - Number(a.project.config.isolate))
    const spread = slow.flatMap((file, index) => (index < AT_ONCE ? [file] : [...others.splice(0, GAP), file]))
    return [...spread, ...others]
  }
}
