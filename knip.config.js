const tests = '**/*.test.ts'

export default {
  // The tests and examples reach the packages through the `paths` of tsconfig.base.json, which knip takes for unlisted.
  ignoreDependencies: ['waybill', /^@waybill\//],
  ignoreExportsUsedInFile: { interface: true, type: true },
  // The published entries answer to the API report.
  ignoreIssues: { 'packages/core/src/entry/{index,transport}.ts': ['exports', 'types'] },
  workspaces: {
    '.': {
      entry: ['scripts/*.ts'],
      ignoreDependencies: [
        // The bundle needs what the packages import.
        ...['@standard-schema/spec', 'fzstd', 'lossless-json', 'lz4js', 'randexp', 'snappyjs', 'tinyqueue'],
        // The bundle loads these optional peers.
        ...['@nestjs/core', 'avsc', 'testcontainers'],
        // Tests run their commands.
        ...['@arethetypeswrong/cli', 'jest', 'ts-jest'],
      ],
    },
    'packages/core': { entry: [tests], includeEntryExports: true },
    'packages/conformance': { entry: ['src/*-process.ts', tests] },
    'packages/connect': { entry: ['src/define-require.ts', tests] },
    'packages/containers': { entry: ['src/watchdog-process.ts', tests] },
    'packages/ui': { entry: ['src/page/main.tsx', tests] },
    'packages/protobuf': { ignore: ['src/fixtures/**'] },
    'integration-tests/nestjs': { entry: [tests], ignoreDependencies: [/^@nestjs\//, 'reflect-metadata', 'rxjs'] },
    'integration-tests/orm': { entry: [tests, 'ledger-program.ts'], ignore: ['prisma/generated/**'] },
    benchmarks: { entry: ['src/trial/{app,main}.ts', tests] },
    examples: { entry: ['service/src/{api,app,worker}.ts', tests], ignore: ['nestjs/**'] },
    'integration-tests': {
      // Jest gives this module to the tests that it runs.
      ignoreDependencies: ['@jest/globals'],
      entry: [
        tests,
        '**/*.cluster.ts',
        'support/{global-setup,sequencer}.ts',
        '**/*-{process,program}.ts',
        'conformance/broken/{adapter,faulty-adapter}.ts',
        'package/{adapter/tiny.ts,programs/*,typescript-app/*,commonjs-app/**}',
      ],
    },
  },
}
