import { defineConfig } from 'tsdown'

const bundled = [
  'memory',
  'kafka',
  'rabbitmq',
  'nats',
  'sqs',
  'postgres',
  'redis',
  'testing',
  'conformance',
  'containers',
  'protobuf',
  'avro',
  'confluent',
  'nestjs',
  'drizzle',
  'kysely',
  'postgres-js',
  'prisma',
]

// One build with shared chunks, so that all entry points have the same core, and the same error classes.
export default defineConfig({
  entry: {
    index: 'packages/connect/src/waybill.ts',
    transport: 'packages/core/src/entry/transport.ts',
    cli: 'packages/cli/src/main.ts',
    // These are started by name, and looked for beside the chunk that starts them.
    '*': 'packages/conformance/src/*-process.ts',
    'watchdog-process': 'packages/containers/src/watchdog-process.ts',
    ...Object.fromEntries(bundled.map((name) => [name, `packages/${name}/src/index.ts`])),
  },
  platform: 'node',
  target: 'node20.19',
  fixedExtension: false,
  dts: true,
  logLevel: 'warn',
  checks: { pluginTimings: false },
})
