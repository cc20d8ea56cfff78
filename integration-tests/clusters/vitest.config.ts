import { fileURLToPath } from 'node:url'
import { defineConfig } from 'vitest/config'

export default defineConfig({
  resolve: { tsconfigPaths: true },
  test: {
    include: ['integration-tests/clusters/*.cluster.ts'],
    globalSetup: fileURLToPath(new URL('../support/global-setup.ts', import.meta.url)),
    expect: { poll: { timeout: 60_000 } },
    fileParallelism: false,
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
})
