import { runCase, type Case } from '@waybill/conformance'
import { build } from 'esbuild'
import { cp, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { COMPILED_TWICE, ENTRY_NAMES } from '../../scripts/build/entries.js'
import { sharedTarball } from '../support/builds.js'
import { PGLITE_FLAG, run, tool } from '../support/commands.js'
import { need } from '../support/servers.js'
import { Greet } from './commonjs-app/greet.js'
import { subpathOf, unpack } from './project.js'

const CLIENTS = {
  kafka: ['kafkajs'],
  rabbitmq: ['amqplib'],
  nats: ['nats'],
  sqs: ['@aws-sdk/client-sqs', '@aws-sdk/client-sns'],
} as const

const GREETING = { name: 'Ada 🧾' }
const SUBPATHS = ENTRY_NAMES.map(subpathOf)

const urls = await need('kafka', 'rabbitmq', 'nats', 'sqs')
const folder = await mkdtemp(join(tmpdir(), 'waybill-build-tools-'))
const project = join(folder, 'project')

const node = (cwd: string, ...args: string[]) => run(cwd, process.execPath, ...args)
const write = (name: string, text: string) => writeFile(join(project, name), text)

async function createApp(path: string, packages: readonly string[]) {
  await unpack(path, await sharedTarball(), packages)
  await cp(new URL('commonjs-app', import.meta.url), path, { recursive: true })
}

/** Gives `work` a namespace on each broker, by its URL. Their resources are deleted afterwards. */
async function withNamespaces([url, ...rest]: string[], work: (namespaces: Record<string, string>) => Promise<void>) {
  if (url === undefined) return work({})
  const run: Case['run'] = async (scene) => {
    await scene.sender(Greet)
    await withNamespaces(rest, (others) => work({ [url]: scene.namespace, ...others }))
  }
  const { status, detail } = await runCase({ id: 'greeting', name: 'greeting', guarantee: 'commands', run }, { url })
  expect(status, detail).toBe('passed')
}

beforeAll(async () => {
  const peers = Object.keys(manifest.peerDependenciesMeta)
  await createApp(project, [...peers, '@electric-sql/pglite', '@types/node', 'ts-jest'])
  // TypeScript would take two packages of one name and version for the same.
  const copy = join(project, 'library', 'node_modules', 'waybill')
  await cp(join(project, 'node_modules', 'waybill'), copy, { recursive: true })
  await writeFile(join(copy, 'package.json'), JSON.stringify({ ...manifest, version: '99.0.0' }))
})

afterAll(() => rm(folder, { recursive: true, force: true }))

it('gives import and require the same classes and functions, except those that are built on a peer', async () => {
  await cp(new URL('programs/both-forms.js', import.meta.url), join(project, 'both-forms.mjs'))
  const expected = ENTRY_NAMES.map((name) => {
    const copied: unknown = COMPILED_TWICE.includes(name) ? expect.any(Array) : []
    return [subpathOf(name), { exports: true, missing: [], copied }] as const
  })
  expect(JSON.parse(await node(project, 'both-forms.mjs', ...SUBPATHS))).toEqual({
    differences: Object.fromEntries(expected),
    peersRequiredByImport: [],
    globalRequire: false,
  })
})

describe('TypeScript in a CommonJS project', () => {
  const tsc = (...args: string[]) =>
    run(project, tool('tsc'), '--strict', '--target', 'es2022', '--lib', 'es2022', '--skipLibCheck', ...args)

  beforeAll(async () => {
    const misuse = `import { createBus } from 'waybill'\n// @ts-expect-error: fails if the types have become any\ncreateBus({})\n`
    await write('types.ts', misuse + SUBPATHS.map((path, index) => `export * as _${index} from '${path}'\n`).join(''))
    await tsc('--module', 'commonjs', 'types.ts', 'main.ts', 'two-copies.ts')
  })

  it('finds the types of every subpath with module: commonjs, and its output needs no ES module', async () => {
    const printed = await node(project, '--no-experimental-require-module', 'main.js', 'test', 'memory://')
    expect(JSON.parse(printed)).toEqual([GREETING])
  })

  it('runs a bus with the errors, contracts, store and test kit of another copy of the package', async () => {
    expect(JSON.parse(await node(project, PGLITE_FLAG, 'two-copies.js'))).toEqual({
      classes: {
        WaybillError: ['WaybillError'],
        SendError: ['WaybillError', 'SendError'],
        RequestError: ['WaybillError', 'RequestError'],
        RetryAfterError: ['WaybillError', 'RetryAfterError'],
        CodecUnavailableError: ['WaybillError', 'CodecUnavailableError'],
        Declined: ['WaybillError', 'PermanentError'],
        PermanentError: [],
      },
      bus: { paid: [['good', 77_000]], price: 250, letters: [['permanent-error', 1]] },
    })
  })

  it('sees one bus in both module forms with module: node16, and in each its own form of a peer', async () => {
    await write('take.cts', `import type { Bus } from 'waybill'\nexport declare function take(bus: Bus): void\n`)
    await write(
      'give.mts',
      `import type { Bus } from 'waybill'\nimport { take } from './take.cjs'\nexport const give = (bus: Bus) => take(bus)\n`,
    )
    // Kysely's classes have private members, so the types of its two forms do not fit each other.
    const kysely = `import type { Transaction } from 'kysely'
      import { asTransaction } from 'waybill/kysely'
      export const convert = (trx: Transaction<object>) => asTransaction(trx)`
    await Promise.all([write('orm.cts', kysely), write('orm.mts', kysely)])
    expect(await tsc('--module', 'node16', '--noEmit', 'give.mts', 'orm.cts', 'orm.mts', 'main.ts')).toBe('')
  })
})

it("makes an ES module bundle beside a banner that declares createRequire, as users' builds often have", async () => {
  const banner = { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" }
  const contents = "import { createBus } from 'waybill'; console.log(typeof createBus, 'require' in globalThis)"
  const outfile = join(folder, 'banner.mjs')
  const options = { bundle: true, platform: 'node', format: 'esm', external: Object.values(CLIENTS).flat() } as const
  await build({ ...options, stdin: { contents, resolveDir: project }, banner, outfile })
  expect(await node(folder, outfile)).toBe('function false\n')
})

describe.runIf(urls)('with real brokers', () => {
  it('passes tests under Jest: the kit in JavaScript, and each broker and subpath through ts-jest', async () => {
    const brokers = Object.values(urls ?? {})
    // Nest 12 is only an ES module, which Jest cannot load.
    const loadable = SUBPATHS.filter((path) => path !== 'waybill/nestjs')
    const compilerOptions = { module: 'commonjs', target: 'es2022', isolatedModules: true }
    await write('tsconfig.json', JSON.stringify({ compilerOptions }))
    await write('jest.config.json', JSON.stringify({ preset: 'ts-jest' }))
    await withNamespaces(brokers, async (namespaces) => {
      await write(
        'brokers.spec.ts',
        `import { greet } from './greet'
        test.each(${JSON.stringify(loadable)})('%s loads', (path) => void require(path))
        test.each(${JSON.stringify(Object.entries(namespaces))})('%s greets', async (url: string, namespace: string) => {
          expect(await greet(url, namespace)).toEqual(${JSON.stringify(GREETING)})
        }, 120_000)`,
      )
      const cache = join(folder, 'jest-cache')
      await run(project, tool('jest'), '--runInBand', '--cacheDirectory', cache, '--json', '--outputFile=results.json')
    })
    const results = JSON.parse(await readFile(join(project, 'results.json'), 'utf8')) as Record<string, number>
    expect(results).toMatchObject({ numFailedTests: 0, numPassedTests: 7 + loadable.length + brokers.length })
  })

  it.concurrent.for(Object.keys(CLIENTS) as (keyof typeof CLIENTS)[])(
    'makes esbuild bundles with only the client of %s, which run with no node_modules',
    async (name) => {
      const app = join(folder, name)
      await createApp(app, CLIENTS[name])
      const url = urls?.[name] ?? ''
      const absent = name === 'nats' ? 'amqp://127.0.0.1' : 'nats://127.0.0.1'
      await withNamespaces([url], async (namespaces) => {
        for (const [format, file] of [
          ['cjs', `${name}.cjs`],
          ['esm', `${name}.mjs`],
        ] as const) {
          const options = { bundle: true, platform: 'node', format, outfile: join(folder, file) } as const
          expect((await build({ ...options, entryPoints: [join(app, 'main.ts')] })).warnings).toEqual([])
          const printed = await node(folder, file, namespaces[url] ?? '', url, absent, absent)
          expect(JSON.parse(printed)).toEqual([GREETING, 'MISSING_CLIENT', 'MISSING_CLIENT'])
        }
      })
    },
  )
})
