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
        ...['@standard-schema/spec', 'fzstd', 'lossless-json', 'lz4js', 'snappyjs', 'tinyqueue'],
        // The bundle loads this optional peer.
        'testcontainers',
        // A test runs its command.
        '@arethetypeswrong/cli',
      ],
    },
    'packages/core': { entry: [tests], includeEntryExports: true },
    benchmarks: { entry: ['src/trial/{app,main}.ts', tests] },
    examples: { entry: ['orm/*.ts', 'service/src/{api,app,worker}.ts', tests] },
    'integration-tests': {
      entry: [
        tests,
        '**/*.cluster.ts',
        'support/{global-setup,sequencer}.ts',
        '**/*-{process,program}.ts',
        'conformance/broken/{adapter,faulty-adapter}.ts',
        'package/{adapter/tiny.ts,programs/*,typescript-app/*}',
      ],
    },
  },
}
