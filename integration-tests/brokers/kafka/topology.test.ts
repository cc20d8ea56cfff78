/** How topics are created and checked. A proxy plays each hosted service's policy in front of the lab's broker. */
import { waybill } from '@waybill/cli/fixture'
import { channelOf, ignore, systemClock, type Resource } from '@waybill/core/internal'
import kafkajs from 'kafkajs'
import { describe, expect, test, type TestContext } from 'vitest'
import { command, event, PermanentError, transportFromUrl } from 'waybill'
import { kafka, kafkaTopic } from 'waybill/kafka'
import { z } from 'zod'
import { topology } from '../../cli/topology-rig.js'
import { connectionTo } from '../../support/connection.js'
import { eventually } from '../../support/wait.js'
import { policyProxy, type Policy, type Refusal } from './policy-rig.js'
import { Api, kafkaProxy } from './proxy.js'
import {
  busOf,
  configOf,
  createTopic,
  foreignTopic,
  fresh,
  namespace,
  sees,
  started,
  suite,
  topicOf,
  unorderedCommand,
  url,
  withAdmin,
  type BusSetup,
} from './rig.js'

const MIB = 2 ** 20
const DAY_MS = 86_400_000
const [INVALID_CONFIG, POLICY_VIOLATION] = [40, 44]
const CONFLICT = { code: 'TOPOLOGY_CONFLICT' }
const delivery = 'at-least-once'
const schema = z.object({ n: z.int() })
const plain = { schema, partitions: 1 }
const ordered = { ...plain, orderBy: () => 'k' }

const exists = async (name: string): Promise<boolean> => (await withAdmin((it) => it.listTopics())).includes(name)

/** Gives the warnings of the start. */
async function start(t: TestContext, setup: BusSetup): Promise<string[]> {
  const { bus, warnings } = await busOf(t, setup)
  await bus.start()
  return warnings
}

/** A service with three brokers, played by one. */
function service(refusalOf: (name: string, value: string) => Refusal | false, hidden?: string[]): Policy {
  return {
    hidden,
    create(request) {
      if (request.replicas !== 3) return [POLICY_VIOLATION, 'Topic replication factor must be 3']
      const refusal = Object.entries(request.config)
        .map(([name, value]) => refusalOf(name, value))
        .find(Boolean)
      request.replicas = 1
      request.config['min.insync.replicas'] = '1'
      return refusal || undefined
    },
  }
}

const SERVERLESS_ALLOWS = [
  'compression.type',
  'max.message.bytes',
  'message.timestamp.difference.max.ms',
  'message.timestamp.type',
  'retention.bytes',
  'retention.ms',
]
const CONFLUENT_FLOORS: Record<string, number> = { 'segment.bytes': 50 * MIB, 'segment.ms': 4 * 3_600_000 }

const mskServerless = service((name, value) => {
  if (name === 'max.message.bytes' && Number(value) > 8 * MIB) return [INVALID_CONFIG, 'Above the limit']
  const allowed = `Only the following topic configurations are alterable: [${SERVERLESS_ALLOWS.join(', ')}].`
  const message = `Amazon MSK Serverless can't alter topic configuration ${name}. ${allowed}`
  return name !== 'cleanup.policy' && !SERVERLESS_ALLOWS.includes(name) && [INVALID_CONFIG, message]
})

const SERVICES: [name: string, Policy, segmentBytes: number, refused: string[]][] = [
  [
    'MSK Serverless',
    mskServerless,
    1024 * MIB,
    [
      'delete.retention.ms',
      'max.compaction.lag.ms',
      'min.insync.replicas',
      'segment.bytes',
      'segment.ms',
      'unclean.leader.election.enable',
    ],
  ],
  [
    'MSK Express',
    service((name) => name === 'segment.bytes' && [INVALID_CONFIG, 'Invalid configuration']),
    1024 * MIB,
    ['segment.bytes'],
  ],
  [
    'Confluent Cloud',
    service((name, value) => {
      const floor = CONFLUENT_FLOORS[name] ?? -Infinity
      const message = `Config property '${name}' with value '${value}' is lower than the minimum allowed value of ${floor}.`
      return Number(value) < floor && [POLICY_VIOLATION, message]
    }),
    50 * MIB,
    ['segment.bytes', 'segment.ms'],
  ],
  [
    'Redpanda with tiered storage',
    service(
      (name) => name === 'delete.retention.ms' && [INVALID_CONFIG, 'Unsupported delete.retention.ms configuration'],
      ['min.insync.replicas', 'unclean.leader.election.enable', 'flush.messages'],
    ),
    4 * MIB,
    ['delete.retention.ms'],
  ],
]

const refusedIn = (warnings: string[]): string[] =>
  warnings.flatMap((warning) => /^Kafka refuses ([\w.]+)=/.exec(warning)?.[1] ?? []).sort()

suite('topics', () => {
  describe.concurrent("under a service's policy", () => {
    test.for(SERVICES)('every kind of contract runs on %s', async ([, policy, segmentBytes, refused], t) => {
      const Pay = command(fresh(), ordered)
      const Capped = event(fresh(), { ...plain, maxBytes: 32 * MIB })
      const Tick = event(fresh(), { ...plain, durability: 'transient' })
      const { transport, requests } = await policyProxy(t, policy)
      const { bus, warnings } = await busOf(t, { transport: transport(), sends: [Tick] })
      const seen: number[] = []
      bus.on('dead-lettered', () => void seen.push(3))
      bus.handle(Pay, { delivery }, () => Promise.reject(new PermanentError('no')))
      bus.subscribe(Capped, { delivery, retry: { attempts: 2, delayMs: 1 } }, (_, { attempt }) => {
        if (seen.push(attempt) && attempt === 1) throw new Error('again')
      })
      await bus.start()
      await Promise.all([bus.send(Pay, { n: 1 }), bus.publish(Capped, { n: 1 }), bus.publish(Tick, { n: 1 })])
      await sees(seen, [1, 2, 3])
      expect(refusedIn(warnings)).toEqual(refused)
      expect(await configOf(topicOf(Capped))).toMatchObject({
        'segment.bytes': String(segmentBytes),
        'retention.bytes': String(32 * MIB),
        'message.timestamp.type': 'LogAppendTime',
      })

      // The connection remembers what was refused.
      requests.length = 0
      await bus.publish(event(fresh(), { ...plain, maxBytes: 32 * MIB }), { n: 1 })
      expect(requests).toMatchObject([{ refused: false }, { refused: false }])
      // MSK Serverless would otherwise cap a topic at 250 GiB.
      await bus.send(command(fresh(), ordered), { n: 1 })
      expect(requests.at(-1)?.config).toMatchObject({ 'retention.bytes': '-1' })
    })

    test("topics for copies stay under a ceiling on size, and a contract's own that cannot is refused", async (t) => {
      const { transport } = await policyProxy(t, mskServerless)
      const Pay = command(fresh(), plain)
      const warnings = await start(t, { transport: transport({ maxMessageBytes: 6 * MIB }), sends: [Pay] })
      expect(await configOf(`${topicOf(Pay)}-wait`)).toMatchObject({ 'max.message.bytes': String(8 * MIB) })
      expect(refusedIn(warnings)).toContain('max.message.bytes')
      const tooLarge = { transport: transport({ maxMessageBytes: 9 * MIB }), sends: [event(fresh(), plain)] }
      await expect(start(t, tooLarge)).rejects.toThrow(/Above the limit.*max.message.bytes=9437184.*maxMessageBytes/)
    })

    test('a policy that passes every dry run still gets a topic, and what that lacks is logged', async (t) => {
      const { transport } = await policyProxy(t, {
        create: ({ config, validateOnly }) =>
          'flush.messages' in config && !validateOnly ? [POLICY_VIOLATION, 'No'] : undefined,
      })
      const warnings = await start(t, { transport: transport({ replicas: 1 }), sends: [event(fresh(), plain)] })
      expect(refusedIn(warnings)).toContain('flush.messages')
    })

    test('a setting that is ignored without a word is found on the new topic', async (t) => {
      const ignoring = async (name: string): Promise<string[]> => {
        const create: Policy['create'] = ({ config }) => void Reflect.deleteProperty(config, name)
        const { transport } = await policyProxy(t, { create })
        const sends = [event(fresh(), { ...plain, retentionMs: 30 * DAY_MS })]
        return start(t, { transport: transport({ replicas: 1 }), sends })
      }
      expect(await ignoring('flush.messages')).toEqual([expect.stringContaining('a power cut can lose')])
      await expect(ignoring('retention.ms')).rejects.toMatchObject(CONFLICT)
    })

    test('a setting that Kafka does not show is a warning, and no conflict', async (t) => {
      const { transport } = await policyProxy(t, { hidden: ['retention.bytes'] })
      const warnings = await start(t, { transport: transport({ replicas: 1 }), sends: [event(fresh(), plain)] })
      expect(warnings).toEqual([expect.stringContaining('does not show its retention.bytes')])
    })

    test.for([
      [41, 'NOT_CONTROLLER'],
      [7, 'REQUEST_TIMED_OUT'],
      [44, 'POLICY_VIOLATION'],
    ] as const)('one answer of %i (%s) costs neither the start nor a setting', async ([code], t) => {
      const refusals: Refusal[] = [[code, 'Not now']]
      const { transport } = await policyProxy(t, { create: () => refusals.pop() })
      expect(await start(t, { transport: transport({ replicas: 1 }), sends: [event(fresh(), plain)] })).toEqual([])
      expect(refusals).toEqual([])
    })
  })

  describe.concurrent('orderBy', () => {
    test('of two versions that race, exactly one starts, and the topic is its own', async (t) => {
      for (let round = 0; round < 4; round++) {
        const name = fresh()
        const versions = [event(name, ordered), event(name, { schema, partitions: 1 + (round % 2) })]
        const results = await Promise.allSettled(versions.map((it) => start(t, { sends: [it] })))
        expect(results.filter(({ status }) => status === 'rejected')).toMatchObject([{ reason: CONFLICT }])
        const winners = versions.filter((_, index) => results[index]?.status === 'fulfilled')
        await start(t, { sends: winners, provision: false })
        const losers = versions.filter((it) => !winners.includes(it))
        await expect(start(t, { sends: losers, provision: false })).rejects.toThrow(/orderBy/)
        expect(await configOf(topicOf(event(name, plain)))).toMatchObject({ 'delete.retention.ms': String(DAY_MS) })
      }
    })

    test.for([
      ['86400001', ordered, plain],
      ['86400002', plain, ordered],
    ] as const)("a topic with 0.1.0's mark %s starts as it is, and refuses the other version", async (row, t) => {
      const [mark, same, other] = row
      const name = fresh()
      const topic = topicOf(event(name, same))
      await createTopic(topic, 1, { 'delete.retention.ms': mark })
      await start(t, { sends: [event(name, same)], provision: false })
      await start(t, { sends: [event(name, same)] })
      await expect(start(t, { sends: [event(name, other)] })).rejects.toThrow(/was created with(out)? orderBy/)
      expect(await exists(`${topic}-order`)).toBe(false)
    })

    test('an account whose ACLs leave out the marker starts, with a warning', async (t) => {
      const Paid = event(fresh(), plain)
      await start(t, { sends: [Paid] })
      const { transport } = await policyProxy(t, { denied: `${topicOf(Paid)}-order` })
      const warnings = await start(t, { transport: transport(), sends: [Paid], provision: false })
      expect(warnings).toEqual([expect.stringContaining('-order is hidden from this account')])
    })

    test('a topic made by hand takes either version, until topology apply marks it', async (t) => {
      const name = fresh()
      await createTopic(topicOf(event(name, plain)), 1)
      await start(t, { sends: [event(name, ordered)] })
      const { bus } = await busOf(t, { sends: [event(name, plain)] })
      const resources = [{ state: 'missing', optional: true }, { state: 'present' }]
      expect(await topology(bus, 'check')).toMatchObject({ code: 0, resources })
      expect(await topology(bus, 'apply')).toMatchObject({ code: 0, resources: [{ state: 'created' }, {}] })
      await expect(start(t, { sends: [event(name, ordered)] })).rejects.toMatchObject(CONFLICT)
    })
  })

  describe.concurrent('replicas and the disk', () => {
    test('with one replica every durable topic syncs, and the fallback is logged once', async (t) => {
      const [Pay, Capped] = [command(fresh(), plain), event(fresh(), { ...ordered, maxBytes: 32 * MIB })]
      const Tick = event(fresh(), { ...plain, durability: 'transient' })
      const application = async () => {
        const { bus, warnings } = await busOf(t, { sends: [Tick] })
        bus.handle(Pay, { delivery }, ignore)
        bus.subscribe(Capped, { delivery }, ignore)
        return { bus, warnings }
      }
      const { bus, warnings } = await application()
      await bus.start()
      expect(warnings).toEqual([expect.stringContaining('new topics get 1 replica')])
      const { resources } = await topology((await application()).bus, 'plan')
      const topics = resources.filter(({ kind, state }) => kind === 'topic' && state === 'present')
      const unsynced: string[] = []
      for (const { name } of topics) if ((await configOf(name))['flush.messages'] !== '1') unsynced.push(name)
      expect(topics.map(({ name }) => name).join()).toMatch(/-wait.*-dead.*-redrive/)
      expect(unsynced.filter((name) => !name.endsWith('-order'))).toEqual([topicOf(Tick)])
      const group = resources.find(({ kind }) => kind === 'consumer group')
      expect(group?.warnings).toEqual([expect.stringContaining('__consumer_offsets --add-config flush.messages=1')])
    })

    test('a topic that does not sync starts, with a warning whose command fixes it', async (t) => {
      const topic = await foreignTopic(1)
      const sends = [event(fresh(), { schema, existing: kafkaTopic(topic) })]
      const { bus, warnings } = await busOf(t, { sends })
      const { code, stdout, stderr } = await waybill(['topology', 'check'], { app: { default: bus } })
      expect([code, stdout, stderr]).toEqual([0, expect.stringMatching(/^warning +topic .* a power cut/m), ''])
      await bus.start()
      expect(warnings).toHaveLength(1)
      const [, name = '', setting = '', value = ''] =
        /--topic (\S+) --add-config (.+)=(.+)$/.exec(warnings.join()) ?? []
      const resources = [{ type: kafkajs.ConfigResourceTypes.TOPIC, name, configEntries: [{ name: setting, value }] }]
      await withAdmin((admin) => admin.alterConfigs({ validateOnly: false, resources }))
      await eventually(async () => expect(await start(t, { sends })).toEqual([]))
    })

    test('a topic with fewer replicas than were asked for starts, with a warning', async (t) => {
      const sends = [event(fresh(), plain)]
      await start(t, { sends })
      const warnings = await start(t, { sends, transport: await transportFromUrl(`${url}?replicas=3`) })
      expect(warnings).toEqual([expect.stringContaining('has 1 replica, not 3')])
    })

    test('two brokers get two replicas with a minimum of one, which sync', async (t) => {
      const create: Policy['create'] = (request) => {
        if (request.replicas === 2) request.replicas = 1
        return undefined
      }
      const { transport, requests } = await policyProxy(t, { create, absentBrokers: 'cordoned', brokers: 2 })
      const warnings = await start(t, { transport: transport(), sends: [event(fresh(), plain)] })
      const config = { 'min.insync.replicas': '1', 'flush.messages': '1' }
      expect(requests.at(-1)).toMatchObject({ replicas: 2, config })
      expect(warnings).toContainEqual(expect.stringContaining('new topics get 2 replicas'))
    })

    test.for(['cordoned', 'down'] as const)('brokers that are only %s cause no fallback', async (absentBrokers, t) => {
      // The offsets topic exists only once a group has.
      const { bus } = await busOf(t, {})
      bus.handle(command(fresh(), ordered), { delivery }, ignore)
      await bus.start()
      const { transport, requests } = await policyProxy(t, { absentBrokers })
      const starting = start(t, { transport: transport(), sends: [event(fresh(), plain)] })
      await expect(starting).rejects.toThrow(/has 3 brokers, so some must be down or cordoned/)
      expect(requests.map(({ replicas }) => replicas)).toEqual([3])
    })
  })

  describe.concurrent('topicConfig', () => {
    test('overrides, adds and removes settings, on the broker and in the plan', async (t) => {
      const Paid = event(fresh(), plain)
      const query = 'topicConfig.retention.ms=-1&topicConfig.compression.type=lz4&topicConfig.flush.messages='
      const transport = await transportFromUrl(`${url}?replicas=1&${query}`)
      const { bus } = await busOf(t, { transport, sends: [Paid] })
      const entry = (await topology(bus, 'apply')).resources.at(-1)
      const given = { 'retention.ms': '-1', 'compression.type': 'lz4' }
      expect(entry).toMatchObject({ settings: { config: given }, warnings: [expect.stringContaining('power cut')] })
      expect(Object.keys(entry?.settings?.config ?? {})).not.toContain('flush.messages')
      expect(await configOf(topicOf(Paid))).toMatchObject(given)
    })

    test("a user's setting that Kafka refuses is never left out", async (t) => {
      const transport = await transportFromUrl(`${url}?replicas=1&topicConfig.segmnet.ms=1`)
      await expect(start(t, { transport, sends: [event(fresh(), plain)] })).rejects.toThrow(/segmnet\.ms/)
    })
  })

  describe.concurrent("a sender's slow clock", () => {
    const clock = { ...systemClock, now: () => Date.now() - 30 * DAY_MS }
    const harness = { clock, register: ignore, track: ignore, entered: ignore }

    test('dates no record of a new topic, so a replay by time finds the message, whose sentAt stays', async (t) => {
      const Paid = event(fresh(), plain)
      const { bus: sender } = await busOf(t, { transport: { ...(await transportFromUrl(url)), harness } })
      await sender.start()
      await sender.publish(Paid, { n: 1 })
      const { bus } = await busOf(t, {})
      const daysAgo: number[] = []
      bus.subscribe(Paid, { delivery, from: new Date(Date.now() - DAY_MS) }, (_, { sentAt }) => {
        daysAgo.push(Math.round((Date.now() - Number(sentAt)) / DAY_MS))
      })
      await bus.start()
      await sees(daysAgo, [30])
    })

    test("is a warning on a topic of Waybill's that goes by it", async (t) => {
      const Paid = event(fresh(), plain)
      await createTopic(topicOf(Paid), 1, { 'flush.messages': '1' })
      const fix = '--add-config message.timestamp.type=LogAppendTime'
      expect(await start(t, { sends: [Paid] })).toEqual([expect.stringContaining(fix)])
    })
  })
})

suite('a broker that applies changes late', () => {
  test('a confirmed creation and a confirmed deletion may each take longer than a request', async (t) => {
    const [Created, Deleted] = [unorderedCommand(), unorderedCommand()]
    // The two names have the same length, so that the proxy can put one in the place of the other.
    const [absent, present] = [topicOf(unorderedCommand()), topicOf(unorderedCommand())]
    await Promise.all([topicOf(Deleted), present].map((name) => createTopic(name, 1)))
    const proxy = await kafkaProxy(t, url)
    const transport = kafka({ hosts: [new URL(url).host], ...proxy.options })
    const lagMs = transport.timing.requestTimeoutMs + 3000
    const lateUntil = performance.now() + lagMs
    const standIns = { [topicOf(Created)]: absent, [topicOf(Deleted)]: present }
    proxy.onRequest = ({ api, request }) => {
      if (api !== Api.Metadata || performance.now() > lateUntil) return undefined
      for (const [name, standIn] of Object.entries(standIns)) {
        if (request.includes(name)) request.write(standIn, request.indexOf(name))
      }
      return { forward: request }
    }
    const { topology } = await connectionTo(transport)
    const resourceOf = (contract: typeof Created) =>
      topology.planChannel(channelOf(contract, namespace)).find(({ name }) => name === topicOf(contract)) as Resource
    const changes = [topology.apply(resourceOf(Created)), topology.destroy(resourceOf(Deleted))]
    for (const endedAt of await Promise.all(changes.map((change) => change.then(() => performance.now())))) {
      expect(endedAt).toBeGreaterThan(lateUntil)
    }
    expect([await exists(topicOf(Created)), await exists(topicOf(Deleted))]).toEqual([true, false])
  })
})

suite("a contract's topic", { concurrent: true }, () => {
  test.for([
    ['cleanup.policy', 'compact'],
    ['retention.ms', '60000'],
    ['max.message.bytes', '1000'],
  ] as const)('an existing topic with %s=%s is a conflict', async ([name, value], t) => {
    const Pay = unorderedCommand()
    await createTopic(topicOf(Pay), 1, { [name]: value })
    const start = started(t, (bus) => bus.handle(Pay, { delivery }, ignore))
    await expect(start).rejects.toMatchObject({
      code: 'TOPOLOGY_CONFLICT',
      message: expect.stringContaining(name) as string,
    })
  })

  test("a new topic forbids unclean elections, whatever the broker's default", async (t) => {
    const Pay = unorderedCommand()
    await (await started(t)).send(Pay, { n: 1 })
    const configNames = ['unclean.leader.election.enable']
    const resources = [{ type: kafkajs.ConfigResourceTypes.TOPIC, name: topicOf(Pay), configNames }]
    const described = await withAdmin((admin) => admin.describeConfigs({ includeSynonyms: false, resources }))
    expect(described.resources[0]?.configEntries).toMatchObject([
      { configValue: 'false', configSource: kafkajs.ConfigSource.TOPIC_CONFIG },
    ])
  })

  test('more replicas than brokers are refused with the reason', async (t) => {
    const Pay = unorderedCommand()
    await expect(
      started(t, (bus) => bus.handle(Pay, { delivery }, ignore), transportFromUrl(`${url}?replicas=3`)),
    ).rejects.toThrow(/replication factor/i)
  })
})

suite('caps', { concurrent: true }, () => {
  test('maxBytes is shared out over the partitions, in segments small enough to be removed', async (t) => {
    const Paid = event('capped', { schema, partitions: 2, maxBytes: 64 * 2 ** 20 })
    await (await started(t)).publish(Paid, { n: 1 })
    expect(await configOf(topicOf(Paid))).toMatchObject({
      'retention.bytes': String(32 * 2 ** 20),
      'segment.bytes': String(4 * 2 ** 20),
    })
  })
})
