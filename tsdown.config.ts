import { defineConfig } from 'tsdown'

const bundled = ['memory', 'kafka', 'rabbitmq', 'nats', 'sqs', 'postgres', 'redis']

// One build with shared chunks, so that all entry points have the same core, and the same error classes.
export default defineConfig({
  entry: {
    index: 'packages/connect/src/waybill.ts',
    transport: 'packages/core/src/transport.ts',
    ...Object.fromEntries(bundled.map((name) => [name, `packages/${name}/src/index.ts`])),
  },
  platform: 'node',
  target: 'node20.19',
  fixedExtension: false,
  dts: true,
  logLevel: 'warn',
})
