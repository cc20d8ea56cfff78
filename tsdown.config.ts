import { defineConfig } from 'tsdown'

const bundled = ['memory', 'kafka', 'rabbitmq', 'nats', 'sqs', 'postgres', 'redis', 'testing', 'conformance']

// One build with shared chunks, so that all entry points have the same core, and the same error classes.
export default defineConfig({
  entry: {
    index: 'packages/connect/src/waybill.ts',
    transport: 'packages/core/src/entry/transport.ts',
    cli: 'packages/cli/src/main.ts',
    // The suite starts these by name, and looks for them beside its own chunk.
    '*': 'packages/conformance/src/*-process.ts',
    ...Object.fromEntries(bundled.map((name) => [name, `packages/${name}/src/index.ts`])),
  },
  platform: 'node',
  target: 'node20.19',
  fixedExtension: false,
  dts: true,
  logLevel: 'warn',
  checks: { pluginTimings: false },
})
