import { describeTarget, parseReport } from '@waybill/conformance/report'
import { startBroker } from '@waybill/containers'
import { brokerNames, connectEngine, imageOf, pullImage, type BrokerName } from '@waybill/containers/internal'
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { snippetsOf } from '../../scripts/snippets.js'
import { ROOT } from '../support/commands.js'
import { install, node, waybill, type Running } from '../support/installed-package.js'
import { withOption } from '../support/servers.js'

const engine = await connectEngine().catch(() => undefined)
const root = await mkdtemp(join(tmpdir(), 'waybill-containers-'))
/** Two users' projects: one with only the client of NATS, and one with all that the command can use. */
const [bare, equipped] = [join(root, 'bare'), join(root, 'equipped')]
const [guideTest, setup] = snippetsOf(await readFile(join(ROOT, 'docs/guides/containers.md'), 'utf8'))
const vitest = (...args: string[]) => node(equipped, ['node_modules/vitest/vitest.mjs', 'run', '--no-color', ...args])

beforeAll(async () => {
  await install(bare, ['nats'])
  await install(equipped, [...Object.keys(manifest.peerDependenciesMeta), 'pg', 'vitest'])
})
afterAll(() => rm(root, { recursive: true, force: true }))

it.each([
  [['--containers', 'nats'], 'npm install --save-dev testcontainers'],
  [['--containers', 'nats,rabbitmq'], 'npm install amqplib'],
  [['--containers', 'nats,mqtt'], 'Expected some of kafka,rabbitmq,nats,sqs'],
  [['--containers', 'nats', '--image', 'nats:2.10'], 'Expected BROKER=IMAGE'],
  [['--containers', 'nats', '--image', 'kafka=apache/kafka'], '--image names kafka, which --containers does not start'],
])('%j ends with code 2 and the reason', async (args, reason) => {
  const { code, stdout, stderr } = await waybill(bare, 'conformance', ...args)
  expect([code, stdout, stderr]).toEqual([2, '', expect.stringContaining(reason)])
})

it.skipIf(engine)('says so if there is no engine', async () => {
  const { code, stdout, stderr } = await waybill(equipped, 'conformance', '--containers', 'nats', '--json')
  expect([code, stdout]).toEqual([2, ''])
  expect(stderr).toMatch(/"code":"CONTAINER_FAILED","message":"No container engine answers/)
})

describe.runIf(engine)('with a container engine', () => {
  /** Other test files start containers too, so a test tells its own by a tag. */
  async function taggedImage(broker: BrokerName) {
    const { dockerode } = (await connectEngine()).client.container
    const image = `waybill-test/${broker}:${crypto.randomUUID()}`
    const [repo = '', tag] = image.split(':')
    await pullImage(await connectEngine(), imageOf(broker))
    await dockerode.getImage(imageOf(broker)).tag({ repo, tag })
    onTestFinished(() =>
      dockerode
        .getImage(image)
        .remove({ force: true })
        .then(() => undefined),
    )
    const containers = async () =>
      (await dockerode.listContainers({ all: true })).filter(({ Image }) => Image === image)
    return { image, containers }
  }

  const conformance = (broker: string, image: string, ...args: string[]): Running =>
    waybill(equipped, 'conformance', '--containers', broker, '--image', `${broker}=${image}`, '--json', ...args)

  it.each(brokerNames)('kills and restarts %s, names its image, and leaves no container', async (broker) => {
    const { image, containers } = await taggedImage(broker)
    const { code, stdout, stderr } = await conformance(broker, image, '--match', 'transactions.broker-down')
    expect(code, stderr).toBe(0)
    const [column] = parseReport(stdout).brokers
    expect(column?.serverVersion).toContain(image)
    expect(column?.results.filter(({ status }) => status === 'passed')).toMatchObject([{ fault: 'broker' }])
    expect(await containers()).toEqual([])
  })

  it('publishes its port only on the loopback address, and cleans up before it exits after Ctrl-C', async () => {
    const { image, containers } = await taggedImage('nats')
    const run = conformance('nats', image, '--guarantee', 'order')
    await expect.poll(() => run.output.stderr).toContain('passed')
    const published = (await containers()).flatMap(({ Ports }) => Ports.filter(({ PublicPort }) => PublicPort))
    if (engine?.host === '127.0.0.1') expect(published).toMatchObject([{ IP: '127.0.0.1' }])
    run.child.kill('SIGINT')
    expect((await run).code).toBe(130)
    expect(await containers()).toEqual([])
  })

  it.each(['SIGINT', 'SIGKILL'] as const)(
    'leaves no container after %s during the start, also without Ryuk',
    async (signal) => {
      vi.stubEnv('TESTCONTAINERS_RYUK_DISABLED', 'true')
      onTestFinished(() => void vi.unstubAllEnvs())
      const { image, containers } = await taggedImage('rabbitmq')
      const run = conformance('rabbitmq', image, '--guarantee', 'order')
      await expect.poll(containers).toHaveLength(1)
      run.child.kill(signal)
      expect((await run).code).toBe(signal === 'SIGINT' ? 130 : null)
      await expect.poll(containers).toEqual([])
    },
  )

  it('names an image that cannot be had, before it starts anything', async () => {
    const { code, stdout, stderr } = await conformance('nats', '127.0.0.1:1/nats:none', '--guarantee', 'order')
    expect([code, stdout]).toEqual([2, ''])
    expect(stderr).toContain('Cannot get the image 127.0.0.1:1/nats:none: ')
  })

  it('shows the log of a server that exits', async () => {
    const { image, containers } = await taggedImage('rabbitmq')
    const { code, stderr } = await conformance('nats', image, '--guarantee', 'order')
    expect([code, stderr]).toEqual([
      2,
      expect.stringMatching(/Cannot start waybill-test.*nats exited. Its log ends:.*exec: /),
    ])
    expect(await containers()).toEqual([])
  })

  it.each(['nats', 'sqs'] as const)('takes overlapping calls on %s in their order', async (name) => {
    const broker = await startBroker(name)
    onTestFinished(() => broker.stop())
    const answers = () => describeTarget({ url: withOption(broker.url, 'connectTimeoutMs=5000') })
    await Promise.all([broker.restart(), broker.kill(), broker.kill()])
    await expect(answers()).rejects.toThrow()
    await Promise.all([broker.kill(), broker.restart(), broker.restart()])
    await expect(answers()).resolves.toMatchObject({ id: name })
  })

  it("passes the guide's test under vitest", async () => {
    await writeFile(join(equipped, 'guide.test.mts'), guideTest?.code ?? '')
    const { code, stdout, stderr } = await vitest('guide')
    expect([code, stdout], stderr).toEqual([0, expect.stringMatching(/Tests +1 passed/)])
  })

  it("gives a test file the broker of the guide's global setup", async () => {
    const test = `
      import { test } from 'vitest'
      import { createBus, transportFromUrl } from 'waybill'
      test('connects', async () => {
        const bus = createBus({ service: 'api', transport: await transportFromUrl(process.env.BROKER_URL) })
        await bus.start()
        await bus.stop()
      }, 60_000)`
    await writeFile(join(equipped, 'global-setup.mts'), setup?.code ?? '')
    await writeFile(join(equipped, 'shared.mts'), "export default { test: { globalSetup: 'global-setup.mts' } }")
    await writeFile(join(equipped, 'shared.test.mts'), test)
    const { code, stdout, stderr } = await vitest('shared', '--config', 'shared.mts')
    expect([code, stdout], stderr).toEqual([0, expect.stringMatching(/Tests +1 passed/)])
  })
})
