import { readFileSync } from 'node:fs'
import { SQS } from '@aws-sdk/client-sqs'
import { applicationOf, type Operator } from '@waybill/core/operating'
import { describe, test, type TestContext } from 'vitest'
import { command, event, PermanentError, type Bus, type BusOptions } from 'waybill'
import { sqsQueue } from 'waybill/sqs'
import { z } from 'zod'
import { Iam, type Statement } from './stand-in/iam.js'
import { reply } from './stand-in/stand-in.js'
import { access, atLeastOnce, available, eventually, lettersOf, privateEmulator, rigFor } from './rig.js'

const emulator = privateEmulator()
const schema = z.object({ n: z.int() })
const Job = command('job', { schema })
const Ordered = command('ordered', { schema, orderBy: () => 'one key' })
const Done = event('done', { schema })
const nothing = () => undefined

async function operatorOf({ onTestFinished }: TestContext, bus: Bus) {
  const operator = (await applicationOf(bus)?.connect()) as Operator
  onTestFinished(() => operator.close())
  return operator
}

function clientFor({ onTestFinished }: TestContext) {
  const client = new SQS({ ...access, endpoint: emulator() })
  onTestFinished(() => client.destroy())
  return client
}

describe.runIf(available).concurrent('the policies on the page are enough, and hold nothing more', () => {
  const page = readFileSync(new URL('../../../docs/brokers/sqs.md', import.meta.url), 'utf8')
  const policy = (name: string) => {
    const json = new RegExp(`### ${name}\\s+\`\`\`json([^\`]+)`).exec(page)?.[1] ?? ''
    return (JSON.parse(json) as { Statement: Statement[] }).Statement
  }
  function statementsFor(job: string) {
    const names =
      page
        .split('\n')
        .find((line) => line.startsWith(`| ${job} `))
        ?.split('|')[2]
        ?.trim() ?? ''
    return names === 'The first statement of Look' ? policy('Look').slice(0, 1) : names.split(', ').flatMap(policy)
  }

  async function setUp(t: TestContext) {
    const { aws, namespace, create } = await rigFor(t, emulator())
    const seen: string[] = []
    /** Its handler outlasts the first extension of a lease, and leaves a dead letter. */
    function service(options?: Partial<BusOptions>, endpoint = aws.endpoint) {
      const bus = create({ endpoint, leaseMs: 4000 }, options)
      bus.on('dead-lettered', () => seen.push('dead'))
      bus.on('acknowledged', () => seen.push('deleted'))
      bus.subscribe(Done, atLeastOnce, () => void seen.push('done'))
      bus.handle(Job, atLeastOnce, async (job) => {
        await eventually(() => t.expect(aws.calls('ChangeMessageVisibilityBatch')).not.toEqual([]))
        await bus.publish(Done, job)
        throw new PermanentError('no')
      })
      return bus
    }
    async function work(bus: Bus) {
      await bus.start()
      await bus.send(Job, { n: 1 })
      await eventually(() => t.expect(seen).toEqual(t.expect.arrayContaining(['dead', 'done', 'deleted'])))
    }
    const applyAsAdmin = async () => (await operatorOf(t, service({}, emulator()))).apply(nothing)
    function restrict(job: string) {
      const statements = statementsFor(job).map((it) => ({ ...it, Resource: it.Resource.replace('shop', namespace) }))
      const iam = new Iam(statements)
      aws.gate = iam.gate
      return { iam, listed: new Set(statements.flatMap(({ Action }) => Action)) }
    }
    async function holds(job: string, run: () => Promise<unknown>) {
      const { iam, listed } = restrict(job)
      await run()
      t.expect([iam.used, iam.denied]).toEqual([listed, new Set(['sqs:GetQueueUrl waybill-ping'])])
    }
    return { aws, service, work, applyAsAdmin, restrict, holds }
  }

  test('to apply a topology, to check it and to read its stats', async (t) => {
    const { service, holds } = await setUp(t)
    const operator = () => operatorOf(t, service())
    await holds('`waybill topology apply`', async () => (await operator()).apply(nothing))
    await holds('`waybill topology plan` or `check`', async () => {
      const { findings } = await (await operator()).survey()
      t.expect(new Set(findings.map(({ state }) => state))).toEqual(new Set(['present']))
    })
    await holds('`waybill stats`', async () => {
      const stats = await (await operator()).stats()
      t.expect(stats).toMatchObject({ problems: [], subscriptions: [{ backlog: 0 }, { backlog: 0 }] })
    })
  })

  test('to run on what an admin has made, and to work on dead letters', async (t) => {
    const { service, work, applyAsAdmin, holds } = await setUp(t)
    await applyAsAdmin()
    await holds('Run with `provision: false`', async () => {
      const bus = service({ provision: false })
      await work(bus)
      await bus.stop()
    })
    await holds('`waybill dlq`', async () => {
      const operator = await operatorOf(t, service())
      t.expect(await lettersOf(operator, Job)).toHaveLength(1)
      t.expect(await operator.deadLetters(Job).redrive()).toBe(1)
      t.expect(await operator.deadLetters(Done).purge()).toBe(0)
    })
  })

  test('to run and create', async (t) => {
    const { service, work, holds } = await setUp(t)
    await holds('Run, and create what is missing', () => work(service()))
  })

  test('to subscribe with broadcast', async (t) => {
    const { aws, service, work, holds } = await setUp(t)
    await holds('Subscribe with `broadcast`', async () => {
      const buses = [service(), service()]
      for (const bus of buses) bus.subscribe(Done, { ...atLeastOnce, broadcast: true }, nothing)
      for (const bus of buses) await work(bus)
      await eventually(() => t.expect(aws.calls('ListQueueTags')).not.toEqual([]))
      await Promise.all(buses.map((bus) => bus.stop()))
    })
  })

  test('to be told what is missing, with no attempt to create it', async (t) => {
    const { service, restrict } = await setUp(t)
    const { iam } = restrict('Run with `provision: false`')
    await t.expect(service({ provision: false }).start()).rejects.toMatchObject({
      code: 'TOPOLOGY_MISSING',
      message: t.expect.stringContaining('_journal_dead') as unknown,
    })
    t.expect(iam.denied).toEqual(new Set(['sqs:GetQueueUrl waybill-ping']))
  })
})

describe.runIf(available).concurrent('a plan', () => {
  test('needs no account, and its settings make queues that a bus accepts, until one drifts', async (t) => {
    const { create } = await rigFor(t, emulator())
    const queues = clientFor(t)
    const service = () => {
      const bus = create({}, { provision: false })
      for (const contract of [Job, Ordered]) bus.handle(contract, atLeastOnce, nothing)
      return bus
    }
    const { findings } = await (await operatorOf(t, service())).survey()
    const created = []
    for (const { resource } of findings) {
      const json = JSON.stringify(resource.settings).replaceAll(
        /PARTITION:(\w+):REGION:ACCOUNT/g,
        'aws:$1:us-east-1:000000000000',
      )
      const Attributes = JSON.parse(json) as Record<string, string>
      created.push({ Attributes, ...(await queues.createQueue({ QueueName: resource.name, Attributes })) })
    }
    await service().start()

    const { QueueUrl, Attributes } = created.find((it) => 'RedrivePolicy' in it.Attributes) ?? {}
    const RedrivePolicy = Attributes?.RedrivePolicy?.replace('1000}', '5}')
    await queues.setQueueAttributes({ QueueUrl, Attributes: { RedrivePolicy } })
    await t.expect(service().start()).rejects.toThrow('has a maxReceiveCount of 5, not 1000')
  })
})

describe.runIf(available).concurrent('stats', () => {
  const figuresOf = async (source: Pick<Bus, 'stats'>) => (await source.stats()).subscriptions[0]

  test('a timer and a long wait are delayed, also while the long one is hidden, and no age is made up', async (t) => {
    const { create, namespace } = await rigFor(t, emulator())
    const queues = clientFor(t)
    const bus = create()
    bus.handle(Job, atLeastOnce, nothing)
    const operator = await operatorOf(t, bus)
    for (const delayMs of [undefined, undefined, 600_000, 905_000, 86_400_000])
      await operator.send(Job, { n: 1 }, { delayMs })
    const figures = {
      contract: 'job',
      retentionMs: 7 * 86_400_000,
      backlog: 2,
      inFlight: 0,
      delayed: 3,
      deadLetters: 0,
    }
    t.expect(await figuresOf(operator)).toEqual(figures)
    const QueueUrl = (await queues.listQueues({ QueueNamePrefix: namespace })).QueueUrls?.find((url) =>
      url.endsWith('_wait'),
    )
    await eventually(async () => t.expect((await queues.receiveMessage({ QueueUrl })).Messages).toHaveLength(1))
    t.expect(await figuresOf(operator)).toEqual(figures)
  })

  test('an unordered retry is delayed, and an ordered one is in flight', async (t) => {
    const bus = (await rigFor(t, emulator())).create()
    let runs = 0
    const retry = { attempts: 2, delayMs: 600_000, maxDelayMs: 600_000 }
    for (const contract of [Job, Ordered])
      bus.handle(contract, { ...atLeastOnce, retry }, () => Promise.reject(new Error(`run ${++runs}`)))
    await bus.start()
    await Promise.all([bus.send(Job, { n: 1 }), bus.send(Ordered, { n: 1 })])
    await eventually(async () => {
      t.expect(runs).toBe(2)
      t.expect((await bus.stats()).subscriptions).toMatchObject([
        { backlog: 0, inFlight: 0, delayed: 1 },
        { backlog: 0, inFlight: 1, delayed: 0 },
      ])
    })
  })

  test("an existing queue's backlog counts, and so does a letter that a listing hides", async (t) => {
    const { create, namespace } = await rigFor(t, emulator())
    const queues = clientFor(t)
    const { QueueUrl } = await queues.createQueue({ QueueName: `${namespace}-theirs` })
    const Theirs = command('theirs', { schema, retentionMs: 60_000, existing: sqsQueue(`${namespace}-theirs`) })
    const bus = create()
    bus.handle(Theirs, atLeastOnce, () => Promise.reject(new PermanentError('no')))
    const operator = await operatorOf(t, bus)
    await operator.apply(nothing)
    await queues.sendMessage({ QueueUrl, MessageBody: '{"n":1}' })
    t.expect(await figuresOf(operator)).toMatchObject({ backlog: 1, deadLetters: 0 })
    await bus.start()
    await eventually(async () =>
      t.expect(await figuresOf(bus)).toMatchObject({ backlog: 0, inFlight: 0, deadLetters: 1 }),
    )
    const listing = operator.deadLetters(Theirs).list()[Symbol.asyncIterator]()
    await listing.next()
    t.expect(await figuresOf(operator)).toMatchObject({ inFlight: 0, deadLetters: 1 })
    await listing.return?.()
  })

  test('a count that the answer leaves out is absent', async (t) => {
    const { aws, create } = await rigFor(t, emulator())
    const bus = create()
    bus.handle(Job, atLeastOnce, nothing)
    const operator = await operatorOf(t, bus)
    await operator.apply(nothing)
    aws.intercept.GetQueueAttributes = () => reply({ Attributes: { ApproximateNumberOfMessages: '4' } })
    t.expect(await figuresOf(operator)).toEqual({ contract: 'job', retentionMs: 7 * 86_400_000, backlog: 4 })
  })
})

test.runIf(available)("a listing that meets SQS's limit on hidden messages says so", async (t) => {
  const { aws, create } = await rigFor(t, emulator())
  const bus = create()
  await bus.start()
  await bus.send(Job, { n: 1 })
  const counts = { ApproximateNumberOfMessages: '7', ApproximateNumberOfMessagesNotVisible: '120000' }
  aws.intercept.GetQueueAttributes = async (_, pass) => {
    const { Attributes } = JSON.parse((await pass()).body) as { Attributes: object }
    return reply({ Attributes: { ...Attributes, ...counts } })
  }
  await t.expect(lettersOf(bus, Job)).rejects.toThrow('about 7 letters are out of reach')
})
