import { configDefaults, defineConfig } from 'vitest/config'

/** It takes as long as all other tests together, so it has a command of its own. */
const PROOF = 'integration-tests/stores/transfers/*.test.ts'

export default defineConfig({
  resolve: { tsconfigPaths: true },
  test: {
    env: {
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_ACCESS_KEY_ID: 'test',
      AWS_SECRET_ACCESS_KEY: 'test',
      AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    },
    // Most tests wait for a server, so two files at once suit even two cores.
    maxWorkers: 2,
    maxConcurrency: 4,
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['packages/*/src/**/*.test.ts', 'scripts/*.test.ts', 'benchmarks/src/**/*.test.ts'],
          testTimeout: 20_000,
        },
      },
      {
        extends: true,
        test: {
          name: 'integration',
          include: ['integration-tests/**/*.test.ts'],
          exclude: [...configDefaults.exclude, PROOF],
          testTimeout: 120_000,
          hookTimeout: 180_000,
        },
      },
      { extends: true, test: { name: 'proof', include: [PROOF], hookTimeout: 180_000 } },
    ],
  },
})
