import { suite } from '@waybill/conformance'
import { parseReport } from '@waybill/conformance/report'
import { startServer, versions, type Server } from '@waybill/lab'
import { connect } from 'nats'
import { once } from 'node:events'
import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises'
import { createServer, type AddressInfo } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { readCommitted } from '../../scripts/committed.js'
import { install, node, waybill } from '../support/installed-package.js'
import { need } from '../support/servers.js'

const root = await mkdtemp(join(tmpdir(), 'waybill-cli-'))
/** Two users' projects: one with no client, and one with those of NATS and RabbitMQ. */
const [bare, equipped] = [join(root, 'bare'), join(root, 'equipped')]

beforeAll(async () => {
  await install(bare, [])
  await install(equipped, ['nats', 'amqplib'])
})
afterAll(() => rm(root, { recursive: true, force: true }))

describe('with no client installed', () => {
  it('compare prints the committed run', async () => {
    const { code, stdout } = await waybill(bare, 'compare')
    expect(code).toBe(0)
    expect(stdout).toMatch(
      /^A repeated id is dropped\n +Kafka +absent\n +RabbitMQ +absent\n +NATS +native +window .*\n +SQS \(emulator\) +partial /m,
    )
    expect(stdout).toContain('SQS (emulator)')
    expect(stdout).not.toContain('\x1b')
    expect(parseReport((await waybill(bare, 'compare', '--json')).stdout)).toEqual(readCommitted())
  })

  it('waybill/conformance runs cases in memory', async () => {
    const program = `import { runSuite } from 'waybill/conformance'
      const { brokers } = await runSuite({ url: 'memory://' }, { match: 'ordered-at-most-once' })
      console.log(brokers[0].results.filter(({ status }) => status === 'passed').length > 0)`
    expect(await node(bare, ['--input-type=module', '-e', program])).toEqual({ code: 0, stdout: 'true\n', stderr: '' })
  })

  it("--app runs the suite's buses, and still lets the application start none", async () => {
    const app = `import { command, createBus, transportFromUrl } from 'waybill'
      import { z } from 'zod'
      const bus = createBus({ service: 'shop', transport: await transportFromUrl('memory://') })
      bus.handle(command('charge', { schema: z.object({}) }), { delivery: 'at-least-once' }, () => {})
      setInterval(() => bus.start().then(() => console.log('STARTED'), () => console.log('REFUSED')), 200)
      export default bus`
    await writeFile(join(bare, 'bus.mjs'), app)
    const args = ['conformance', 'memory://', '--app', 'bus.mjs', '--guarantee', 'commands']
    const { code, stdout, stderr } = await waybill(bare, ...args)
    expect([code, stdout], stderr).toEqual([0, expect.stringContaining('memory: 3 passed')])
    expect(stderr).toMatch(/^Relied on, but not checked on memory: stored, .*power-cut/m)
    expect(stderr).toContain('REFUSED')
    expect(stderr).not.toContain('STARTED')
  })

  it.each([[[]], [['compare']], [['conformance']]])('%j --help has an example', async (command) => {
    const { code, stdout } = await waybill(bare, ...command, '--help')
    expect([code, stdout]).toEqual([0, expect.stringMatching(/Example:\n {2}waybill /)])
  })

  it.each([
    [['conformance', 'nats://127.0.0.1:1'], 'npm install nats'],
    [['conformance'], 'Name a broker by its URL, or with --containers'],
    [['conformance', 'memory://', '--seed', '1.5'], 'whole number'],
    [['conformance', 'memory://', '--match', 'no such\x1b[2J'], 'No case matches "no such\\u001b[2J"'],
    [['conformance', 'memory://', '--report', 'node_modules/waybill/package.json'], 'EEXIST'],
    [['conformance', 'mqtt://me:hunter2@127.0.0.1'], 'No transport takes mqtt://'],
    [['amqp://me:hunter2@127.0.0.1'], "unknown command 'amqp://***@127.0.0.1'"],
  ])('%j ends with code 2 and the reason', async (args, reason) => {
    const { code, stdout, stderr } = await waybill(bare, ...args)
    expect([code, stdout, stderr]).toEqual([2, '', expect.stringContaining(reason)])
    expect(stderr).not.toContain('hunter2')
  })
})

it('runs no case if one of the brokers is silent', async () => {
  const silent = createServer((socket) => socket.on('error', () => undefined)).listen(0, '127.0.0.1')
  onTestFinished(() => void silent.close())
  await once(silent, 'listening')
  const url = `amqp://me:hunter2@127.0.0.1:${(silent.address() as AddressInfo).port}?connectTimeoutMs=300`
  const { code, stdout, stderr } = await waybill(equipped, 'conformance', 'memory://', url)
  expect([code, stdout, stderr]).toEqual([2, '', expect.stringMatching(/^error: .*RabbitMQ/)])
  expect(stderr).not.toContain('hunter2')
})

const urls = await need('nats', 'rabbitmq')

describe.runIf(urls)('on real brokers', () => {
  // A server of its own, so that all it holds is the command's.
  let nats: Server
  beforeAll(async () => {
    nats = await startServer('nats')
    return () => nats.stop()
  })

  async function streams() {
    const connection = await connect({ servers: nats.url })
    try {
      return await (await connection.jetstreamManager()).streams.names().next()
    } finally {
      await connection.close()
    }
  }

  it('reports on each, with versions and without credentials, and cleans up', async () => {
    const args = ['conformance', nats.url, urls?.rabbitmq ?? '', '--match', 'dedup', '--report', 'out', '--json']
    const { code, stdout, stderr } = await waybill(equipped, ...args)
    expect(code, stderr).toBe(0)
    expect(parseReport(stdout).brokers).toMatchObject([
      { id: 'nats', serverVersion: versions.nats, client: expect.stringMatching(/^nats 2\./) as string },
      { id: 'rabbitmq', serverVersion: versions.rabbitmq, client: expect.stringMatching(/^amqplib \d/) as string },
    ])
    expect((await readdir(join(equipped, 'out'))).sort()).toEqual([
      'junit.xml',
      'report.html',
      'report.json',
      'report.md',
    ])
    expect(parseReport(await readFile(join(equipped, 'out/report.json'), 'utf8'))).toEqual(parseReport(stdout))
    expect(stdout + stderr).not.toContain('waybill:waybill')
    expect(await streams()).toEqual([])
  })

  it("has the adapter's warning about a server in the results of conformance and check", async () => {
    const url = `${nats.url}?sendTimeoutMs=600000`
    const warnings = [expect.stringContaining('a resend can store a message twice')]
    const run = await waybill(equipped, 'conformance', url, nats.url, '--match', 'ordered-at-most-once', '--json')
    expect(parseReport(run.stdout).brokers.map((broker) => broker.warnings)).toEqual([warnings, undefined])

    const app = `import { createBus, transportFromUrl } from 'waybill'
      export default createBus({ service: 'shop', transport: await transportFromUrl('memory://') })`
    await writeFile(join(equipped, 'bus.mjs'), app)
    const check = (...args: string[]) => waybill(equipped, 'check', '--app', 'bus.mjs', '--url', url, ...args)
    expect(JSON.parse((await check('--json')).stdout)).toMatchObject({ verdict: 'accepted', warnings })
    const { stdout, stderr } = await check()
    expect(stderr).toMatch(/^warning: .*store a message twice/m)
    expect(stdout).toMatch(/^Warnings\n.*store a message twice[^]*, 1 warning\./m)
  })

  it("starts the suite's own programs from the bundle", async () => {
    const { code, stdout } = await waybill(equipped, 'conformance', nats.url, '--match', 'exits by itself')
    expect([code, stdout]).toEqual([0, expect.stringContaining('NATS: 1 passed')])
  })

  it('lists the cases that would kill the broker as not run', async () => {
    const name = suite.find(({ fault, cannotOccur }) => fault === 'broker' && !cannotOccur)?.name ?? 'a broker fault'
    const { code, stdout, stderr } = await waybill(equipped, 'conformance', nats.url, '--match', name)
    expect(code, stderr).toBe(0)
    expect(stdout).toContain(`not run: ${name}\n    | there is no broker that may be killed`)
  })

  it('ends with code 2 if no case of the guarantee that was asked for can run', async () => {
    const { code, stdout, stderr } = await waybill(equipped, 'conformance', nats.url, '--guarantee', 'power-cut')
    expect([code, stdout]).toEqual([2, expect.stringContaining('there is no broker on a disk of its own')])
    expect(stderr).toContain('No case of "power-cut" ran on NATS')
  })

  it('ends with code 1 when a case fails', async () => {
    const url = `${nats.url}?maxMessageBytes=131072`
    const { code, stdout } = await waybill(equipped, 'conformance', url, '--match', 'a burst of large messages')
    expect([code, stdout]).toEqual([1, expect.stringContaining('failed: a burst of large messages')])
    expect(await streams()).toEqual([])
  })

  it('cleans up on Ctrl-C, and still reports', async () => {
    const run = waybill(equipped, 'conformance', nats.url, '--json')
    await expect.poll(streams).not.toEqual([])
    run.child.kill('SIGINT')
    const { code, stdout } = await run
    expect(code).toBe(130)
    expect(parseReport(stdout).brokers[0]?.results.at(-1)).toMatchObject({ status: 'not-run', detail: 'interrupted' })
    expect(await streams()).toEqual([])
  })
})
