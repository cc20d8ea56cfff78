import { readFileSync } from 'node:fs'
import { describe, test, type TestContext } from 'vitest'
import { PermanentError, query, type Bus, type BusOptions } from 'waybill'
import {
  atLeastOnce,
  available,
  deadLettersOf,
  Done,
  eventually,
  Job,
  nothing,
  operatorOf,
  emulator,
  rigFor,
  schema,
} from './rig.js'
import { Iam, type Statement } from './stand-in/iam.js'

describe
  .runIf(available)
  .concurrent('the IAM policy in the docs is enough for each job, and holds nothing more', () => {
    const page = readFileSync(new URL('../../../docs/brokers/sqs.md', import.meta.url), 'utf8')
    const policy = JSON.parse(/### Permissions[^`]*`shop`[^`]*```json([^`]+)/.exec(page)?.[1] ?? '') as {
      Statement: Statement[]
    }
    /** The statements that the page's table names for a job, by `Sid` or by its start and a `*`. */
    function statementsFor(job: string) {
      const row = page.split('\n').find((line) => line.startsWith(`| ${job} `))
      const names = row?.split('|')[2]?.match(/\w+/g) ?? []
      return policy.Statement.filter(({ Sid = '' }) => names.some((name) => Sid.startsWith(name)))
    }

    async function setUp(t: TestContext) {
      const { aws, namespace, create } = await rigFor(t)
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
      const applyAsAdmin = async () => (await operatorOf(t, service({}, emulator))).apply(nothing)
      function restrict(job: string) {
        const statements = statementsFor(job).map((it) => ({ ...it, Resource: it.Resource.replace('shop', namespace) }))
        const iam = new Iam(statements)
        aws.gate = iam.gate
        return { iam, listed: new Set(statements.flatMap(({ Action }) => Action)) }
      }
      async function expectExactly(job: string, run: () => Promise<unknown>) {
        const { iam, listed } = restrict(job)
        await run()
        t.expect([iam.used, iam.denied]).toEqual([listed, new Set(['sqs:GetQueueUrl waybill-ping'])])
      }
      return { aws, create, service, work, applyAsAdmin, restrict, expectExactly }
    }

    test('to apply a topology, to check it and to read its stats', async (t) => {
      const { service, expectExactly } = await setUp(t)
      const operator = () => operatorOf(t, service())
      await expectExactly('`waybill topology apply`', async () => (await operator()).apply(nothing))
      await expectExactly('`waybill topology plan` or `check`', async () => {
        const { resourceDiffs } = await (await operator()).diff()
        t.expect(new Set(resourceDiffs.map(({ state }) => state))).toEqual(new Set(['present']))
      })
      await expectExactly('`waybill stats`', async () => {
        const stats = await (await operator()).stats()
        t.expect(stats).toMatchObject({ problems: [], subscriptions: [{ backlog: 0 }, { backlog: 0 }] })
      })
    })

    test('to run on what an admin has made, and to work on dead letters', async (t) => {
      const { service, work, applyAsAdmin, expectExactly } = await setUp(t)
      await applyAsAdmin()
      await expectExactly('Run with `provision: false`', async () => {
        const bus = service({ provision: false })
        await work(bus)
        await bus.stop()
      })
      await expectExactly('`waybill dlq`', async () => {
        const operator = await operatorOf(t, service())
        t.expect(await deadLettersOf(operator, Job)).toHaveLength(1)
        t.expect(await operator.deadLetters(Job).redrive()).toBe(1)
        t.expect(await operator.deadLetters(Done).purge()).toBe(0)
      })
    })

    test('to run and create', async (t) => {
      const { service, work, expectExactly } = await setUp(t)
      await expectExactly('Run, and create what is missing', () => work(service()))
    })

    test('to subscribe with broadcast', async (t) => {
      const { aws, service, work, expectExactly } = await setUp(t)
      await expectExactly('Subscribe with `broadcast`', async () => {
        const buses = [service(), service()]
        for (const bus of buses) bus.subscribe(Done, { ...atLeastOnce, broadcast: true }, nothing)
        for (const bus of buses) await work(bus)
        await eventually(() => t.expect(aws.calls('ListQueueTags')).not.toEqual([]))
        await Promise.all(buses.map((bus) => bus.stop()))
      })
    })

    test('to ask, and to respond with `provision: false`', async (t) => {
      const { aws, create, restrict } = await setUp(t)
      const Echo = query('echo', { schema, reply: schema })
      const responding = (bus: Bus) => (bus.respond(Echo, { delivery: 'at-least-once' }, (it) => it), bus)
      const ask = async (bus: Bus) =>
        t.expect(await bus.start().then(() => bus.request(Echo, { n: 1 }))).toEqual({ n: 1 })
      const expectOnlySqs = ({ used, denied }: Iam) =>
        t
          .expect([[...used].filter((it) => !it.startsWith('sqs:')), [...denied]])
          .toEqual([[], ['sqs:GetQueueUrl waybill-ping']])
      await (await operatorOf(t, responding(create({ endpoint: emulator })))).apply(nothing)

      const { iam: responderIam } = restrict('Run with `provision: false`')
      const [responder, admin] = [responding(create({}, { provision: false })), create({ endpoint: emulator })]
      await Promise.all([responder.start(), ask(admin)])
      await responder.stop()
      expectOnlySqs(responderIam)

      const { iam: askerIam } = restrict('Make a `request`')
      const asker = create()
      await Promise.all([responding(create({ endpoint: emulator })).start(), ask(asker)])
      await eventually(() => t.expect(aws.calls('ListQueueTags')).not.toEqual([]))
      await asker.stop()
      expectOnlySqs(askerIam)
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
