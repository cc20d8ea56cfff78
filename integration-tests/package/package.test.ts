import { existsSync } from 'node:fs'
import { cp, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { COMPILED_TWICE, ENTRY_NAMES } from '../../scripts/build/entries.js'
import { brokenLinks, pagesNamedIn, resolves } from '../../scripts/links.js'
import { snippetsOf } from '../../scripts/snippets.js'
import { sharedTarball } from '../support/builds.js'
import { ROOT, run, tool } from '../support/commands.js'
import { need } from '../support/servers.js'
import { RELEASES } from '../upgrade/releases.js'
import { install, link, manifestOf, subpathOf } from './project.js'
import { defineServiceTests } from './service.js'

const BROKERS = [
  { name: 'kafka', url: 'kafka://127.0.0.1', options: { hosts: ['127.0.0.1'] }, clients: 'kafkajs@2.2.4' },
  { name: 'rabbitmq', url: 'amqp://127.0.0.1', options: { hosts: ['127.0.0.1'] }, clients: 'amqplib' },
  { name: 'nats', url: 'nats://127.0.0.1', options: { hosts: ['127.0.0.1'] }, clients: 'nats' },
  {
    name: 'sqs',
    url: 'sqs://us-east-1?endpoint=http://127.0.0.1',
    options: { region: 'us-east-1', endpoint: 'http://127.0.0.1' },
    clients: '@aws-sdk/client-sqs @aws-sdk/client-sns',
  },
] as const

const TSC = ['--strict', '--module', 'nodenext', '--target', 'es2023', '--lib', 'es2023', '--types', 'node']

const manifest = await manifestOf(ROOT)
const clients = Object.keys(manifest.peerDependenciesMeta)
/** These import a peer as soon as they are loaded. */
const NEED_A_PEER = [...COMPILED_TWICE, 'avro']
const subpaths = ENTRY_NAMES.filter((name) => !NEED_A_PEER.includes(name)).map(subpathOf)

let folder: string
let tarball: string
let project: string

const node = (...args: string[]) => run(project, process.execPath, ...args)
const write = (name: string, text: string) => writeFile(join(project, name), text)

async function firstSnippet(page: string) {
  const [first] = snippetsOf(await readFile(join(ROOT, page), 'utf8'))
  if (first === undefined) throw new Error(`${page} has no ts block`)
  return first.code
}

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'waybill-package-'))
  project = join(folder, 'project')
  tarball = join(folder, basename(await sharedTarball()))
  await cp(await sharedTarball(), tarball)
  await install(project, tarball)
  await link(project, ['@types/node', 'vitest'])
  await cp(new URL('programs', import.meta.url), project, { recursive: true })
})

afterAll(() => rm(folder, { recursive: true, force: true }))

describe('the tarball, installed with no broker client', { concurrent: true }, () => {
  it("passes the suite on another author's adapter, with the guide's test file", async () => {
    await cp(new URL('adapter', import.meta.url), join(project, 'src'), { recursive: true })
    await write('tiny.test.ts', await firstSnippet('docs/contributing/writing-an-adapter.md'))
    await run(project, tool('tsc'), ...TSC, '--skipLibCheck', '--outDir', 'dist', 'src/tiny.ts')
    await node(
      'node_modules/vitest/vitest.mjs',
      'run',
      '--maxConcurrency=32',
      '--reporter=default',
      '--reporter=json',
      '--outputFile=results.json',
    )
    const results = JSON.parse(await readFile(join(project, 'results.json'), 'utf8')) as Record<string, number>
    expect(results.numFailedTests).toBe(0)
    expect(results.numPassedTests).toBeGreaterThanOrEqual(80)
  })

  it.for(RELEASES)(
    'compiles and runs the example adapter of release $version as it was written',
    async ({ commit }) => {
      for (const file of ['broker.ts', 'queue.ts', 'tiny.ts']) {
        await write(file, await run(ROOT, 'git', 'show', `${commit}:integration-tests/package/adapter/${file}`))
      }
      await run(project, tool('tsc'), ...TSC, '--skipLibCheck', '--outDir', 'released', 'tiny.ts')
      expect(await node('released-adapter.js', './released/tiny.js')).toBe('attempt 1\nattempt 2\ndead letter\n')
    },
  )

  it('brings no client with it, and every subpath that needs no peer imports', async () => {
    expect(clients.filter((name) => existsSync(join(project, 'node_modules', name)))).toEqual([])
    const program = `for (const path of ${JSON.stringify(subpaths)}) if (Object.keys(await import(path)).length) console.log(path)`
    expect((await node('--input-type=module', '--eval', program)).trim().split('\n')).toEqual(subpaths)
  })

  it('has types for those subpaths that hold with skipLibCheck off', async () => {
    await write('example.ts', await firstSnippet('README.md'))
    await write('subpaths.ts', subpaths.map((path, index) => `export * as _${index} from '${path}'\n`).join(''))
    await write(
      'misuse.ts',
      `import { createBus } from 'waybill'\n// @ts-expect-error: this is no error if the types have become any\ncreateBus({})\n`,
    )
    const files = ['example.ts', 'subpaths.ts', 'misuse.ts']
    expect(await run(project, tool('tsc'), ...TSC, '--noEmit', '--skipLibCheck', 'false', ...files)).toBe('')
  })

  it("runs the README's first example to its end", async () => {
    await write('example.js', await firstSnippet('README.md'))
    expect(await node('example.js')).not.toBe('')
  })

  it("passes the testing guide's first test under node:test", async () => {
    await write('guide.js', await firstSnippet('docs/guides/testing.md'))
    expect(await node('--test-reporter=tap', 'guide.js')).toContain('# pass 1\n# fail 0')
  })

  it.each(BROKERS)('says how to install the client of $name', async ({ name, url, options, clients }) => {
    const error = {
      ours: true,
      code: 'MISSING_CLIENT',
      message: expect.stringContaining(`npm install ${clients}`) as string,
    }
    expect(JSON.parse(await node('missing-client.js', name, url, JSON.stringify(options)))).toEqual([error, error])
  })

  it('raises one WaybillError from all entry points', async () => {
    expect(JSON.parse(await node('errors.js'))).toEqual({
      createTestKit: 'INVALID_OPTIONS',
      kafka: 'INVALID_OPTIONS',
      memory: 'INVALID_OPTIONS',
      nats: 'INVALID_OPTIONS',
      postgresStore: 'INVALID_OPTIONS',
      rabbitmq: 'INVALID_OPTIONS',
      redisDedupe: 'INVALID_OPTIONS',
      sqs: 'INVALID_OPTIONS',
      parseBrokerUrl: 'INVALID_URL',
    })
  })

  it('has a waybill command that compares the brokers', async () => {
    const matrix = await run(project, join(project, 'node_modules', '.bin', 'waybill'), 'compare')
    for (const text of ['Kafka', 'RabbitMQ', 'NATS', 'SQS', 'A repeated id is dropped']) expect(matrix).toContain(text)
  })

  it('has a waybill command that loads a TypeScript application', async () => {
    await cp(new URL('typescript-app', import.meta.url), join(project, 'app'), { recursive: true })
    const args = ['send', 'charge', '{"currency":"EUR"}', '--app', 'app/bus.ts', '--json']
    const printed = await run(project, join(project, 'node_modules', '.bin', 'waybill'), ...args)
    expect(JSON.parse(printed)).toMatchObject({ contract: 'charge', sent: 1, id: 'charge-EUR' })
  })

  it('holds every page and heading that its docs, code and alerts point to', async () => {
    const root = join(project, 'node_modules', 'waybill')
    const files = (await readdir(root, { recursive: true })).filter((file) => !file.startsWith('node_modules'))
    const pages = files.filter((file) => file.endsWith('.md'))
    expect(pages).toEqual(expect.arrayContaining(['README.md', 'CHANGELOG.md', 'docs/tutorial.md']))
    expect(brokenLinks(root, pages)).toEqual([])

    const sources = files.filter((file) => /\.(c?js|c?ts|yml)$/.test(file))
    const texts = await Promise.all(sources.map((file) => readFile(join(root, file), 'utf8')))
    const named = texts.flatMap(pagesNamedIn)
    expect(named).not.toEqual([])
    expect(named.filter((page) => !resolves(root, page))).toEqual([])
  })

  it('passes publint', async () => {
    expect(await run(folder, tool('publint'), 'run', tarball, '--strict')).toContain('All good')
  })

  it('passes are-the-types-wrong in every resolution mode', async () => {
    expect(await run(folder, tool('attw'), tarball, '--no-definitely-typed')).toContain('waybill/kafka')
  })
})

describe('the tarball, with the clients beside it', async () => {
  beforeAll(() => link(project, clients))

  for (const { name } of BROKERS) {
    const urls = await need(name)
    if (!urls) continue
    it.concurrent(`takes a message through ${name}`, async () => {
      expect(JSON.parse(await node('round-trip.js', urls[name]))).toEqual({ name: 'Ada 🧾' })
    })
  }
})

describe('the example service, installed with the tarball', () => defineServiceTests(() => tarball))
