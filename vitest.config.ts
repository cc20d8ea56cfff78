import { availableParallelism } from 'node:os'
import { configDefaults, defineConfig } from 'vitest/config'
import { PGLITE_FLAG } from './integration-tests/support/commands.js'
import { SlowFilesEarly } from './integration-tests/support/sequencer.js'

/** These need no server, and keep no state between files. */
const ON_MEMORY = ['integration-tests/bus/**/*.test.ts', 'integration-tests/conformance/memory.test.ts']

/**
 * Each of these starts many processes, so they run one at a time, after the others. Beside each other they leave a
 * process so little time that its leases and requests expire.
 */
const MANY_PROCESSES = [
  'integration-tests/conformance/**/*-faults.test.ts',
  'integration-tests/upgrade/*.test.ts',
  'integration-tests/migration/rabbitmq-to-kafka.test.ts',
]

/** The money transfers take minutes of both cores, so they have a command of their own. */
const PROOF = 'integration-tests/stores/transfers/*.test.ts'

/** So do the migrations between all pairs of brokers. */
const MIGRATIONS = 'integration-tests/migration/all-pairs.test.ts'

export default defineConfig({
  resolve: { tsconfigPaths: true },
  test: {
    env: {
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_ACCESS_KEY_ID: 'test',
      AWS_SECRET_ACCESS_KEY: 'test',
      AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    },
    // One more than the cores, since a file often waits for a server. The cap spares the shared servers.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    maxConcurrency: 4,
    sequence: { sequencer: SlowFilesEarly },
    execArgv: [PGLITE_FLAG],
    // These only end a test that hangs. A test that computes can take five times as long beside the other files.
    testTimeout: 300_000,
    hookTimeout: 600_000,
    expect: { poll: { timeout: 60_000 } },
    globalSetup: 'integration-tests/support/global-setup.ts',
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['packages/*/src/**/*.test.ts', 'scripts/*.test.ts', 'benchmarks/src/**/*.test.ts'],
          // A process and its imports for each file would cost more than the tests.
          isolate: false,
        },
      },
      { extends: true, test: { name: 'memory', include: ON_MEMORY, isolate: false, maxConcurrency: 32 } },
      {
        extends: true,
        test: {
          name: 'integration',
          include: ['integration-tests/**/*.test.ts'],
          exclude: [...configDefaults.exclude, ...ON_MEMORY, ...MANY_PROCESSES, PROOF, MIGRATIONS],
        },
      },
      { extends: true, test: { name: 'processes', include: MANY_PROCESSES, fileParallelism: false } },
      { extends: true, test: { name: 'proof', include: [PROOF], maxWorkers: 2, sequence: { groupOrder: 1 } } },
      { extends: true, test: { name: 'migrations', include: [MIGRATIONS], sequence: { groupOrder: 2 } } },
    ],
  },
})
