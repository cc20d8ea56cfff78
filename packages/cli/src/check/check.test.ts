import { transportFromUrl } from '@waybill/connect'
import { channel, command, createBus, event, query, type Bus, type Contract } from '@waybill/core'
import { randomUUID } from 'node:crypto'
import { describe, expect, it } from 'vitest'
import { z } from 'zod'
import { waybill } from '../run.fixture.js'
import type { Assessment } from './assess.js'

// Nothing listens on port 1.
const KAFKA = 'kafka://127.0.0.1:1'
const RABBITMQ = 'amqp://127.0.0.1:1'
const NATS = 'nats://user:hunter2-secret@127.0.0.1:1'
const SQS = 'sqs://dummy:dummy@us-east-1?endpoint=http://127.0.0.1:1'

const schema = z.object({ key: z.string() })
const Charge = command('charge', { schema, orderBy: ({ key }) => key })
const Charged = event('charged', { schema })
const delivery = 'at-least-once'
const handler = () => undefined

async function busOn(url: string, sends: Contract[] = []) {
  return createBus({ service: 'shop', transport: await transportFromUrl(url), sends })
}

async function shopOn(url: string) {
  const bus = await busOn(url)
  bus.handle(Charge, { delivery }, handler)
  bus.subscribe(Charged, { delivery }, handler)
  return bus
}

async function check(bus: Bus, url: string, ...args: string[]) {
  const { code, stdout } = await waybill(['check', '--url', url, '--json', ...args], { app: { default: bus } })
  const assessment = JSON.parse(stdout) as Assessment
  const about = (topic: string) =>
    assessment.differences
      .filter((each) => each.topic === topic)
      .map(({ present, target, contracts }) => [contracts.join(), present, target])
  return { code, ...assessment, about }
}

describe('refusals', () => {
  it('lists every one, also several of one handler, and each once', async () => {
    const Audit = event('audit', { schema, retentionMs: 30 * 86_400_000, maxBytes: 1e9 })
    const bus = await busOn(KAFKA, [Audit])
    bus.subscribe(Audit, { delivery, from: 'beginning' }, handler)
    bus.handle(Charge, { delivery, timeoutMs: 13 * 3_600_000 }, handler)
    const { code, verdict, refusals } = await check(bus, SQS, '--offline')
    expect([code, verdict]).toEqual([1, 'refused'])
    expect(refusals.map(({ message }) => /retentionMs|maxBytes|replay|timeoutMs/.exec(message)?.[0])).toEqual([
      'retentionMs',
      'maxBytes',
      'replay',
      'timeoutMs',
    ])
  })

  it('counts a resource in conflict as one', async () => {
    const url = `memory://${randomUUID()}`
    const other = await busOn(url, [command('charge', { schema })])
    await other.start()
    const { code, refusals } = await check(await shopOn(KAFKA), url).finally(() => other.stop())
    expect(code).toBe(1)
    expect(refusals).toMatchObject([{ contract: 'charge' }])
  })
})

describe('without the broker', () => {
  it('--offline claims no success', async () => {
    expect(await check(await shopOn(KAFKA), NATS, '--offline')).toMatchObject({
      code: 0,
      verdict: 'unknown',
      inspected: false,
    })
  })

  it('one that cannot be reached fails the command, which still gives what is known, and no password', async () => {
    const app = { default: await shopOn(KAFKA) }
    const { code, stdout, stderr } = await waybill(['check'], { app, env: { WAYBILL_CHECK_URL: NATS } })
    expect(code).toBe(2)
    expect(stderr).toMatch(/^error: .*127\.0\.0\.1:1/m)
    expect(stdout).toContain('every key of its partition')
    expect(stdout).toContain('Whether the application would start is not known.')
    expect(stdout + stderr).not.toContain('hunter2')
  })

  it('asks for a URL', async () => {
    const { code, stderr } = await waybill(['check'], { app: { default: await shopOn(KAFKA) } })
    expect([code, stderr]).toEqual([2, 'error: Name the broker with --url, or in WAYBILL_CHECK_URL.\n'])
  })
})

describe('differences', () => {
  it.each([KAFKA, RABBITMQ, NATS, SQS])('%s has none from itself', async (url) => {
    expect((await check(await shopOn(url), url, '--offline')).differences).toEqual([])
  })

  it('from NATS to SQS, each is named with the contracts that it affects', async () => {
    const { about, notes } = await check(await shopOn(NATS), SQS, '--offline')
    const window = 'is dropped within 2 min, as its receipt says'
    expect(about('dedup-window')).toEqual([
      ['charge', window, 'is dropped within 5 min, silently'],
      ['charged', window, 'is stored again'],
    ])
    expect(about('largest-body')).toContainEqual(['charged', '960 KiB', expect.stringMatching(/^192 KiB/)])
    expect(about('stuck-key')).toEqual([['charge', 'every key of its partition', 'itself']])
    expect(about('longest-lease')).toEqual([['charge,charged', 'no limit', '719 min']])
    expect(about('partitions')).toEqual([['charge', '64', 'none']])
    expect(about('replay')).toEqual([['charged', 'possible', 'refused: a handled event is gone']])
    expect(about('dead-letter-listing')[0]?.[2]).toContain('no fixed order')
    expect(about('absent-stats')).toEqual([
      ['charge', 'none', 'oldestAgeMs, partitions'],
      ['charged', 'none', 'oldestAgeMs'],
    ])
    expect(about('guarantee:failover')[0]?.[2]).toBe('No case ran, so nothing is claimed, on an emulator')
    expect(notes).toContain("The verdicts for SQS are an emulator's, not the real service's.")
  })

  it('a bus that only sends hears nothing of handlers, order or features that it does not use', async () => {
    const { differences } = await check(await busOn(NATS, [Charged]), RABBITMQ, '--offline')
    expect(differences.map(({ topic }) => topic)).toEqual(['dedup-window', 'guarantee:power-cut', 'guarantee:restart'])
  })

  it('a measured loss is a difference for a durable contract, and a note also where the present broker has it too', async () => {
    const Seen = event('seen', { schema, durability: 'transient' })
    const loss = expect.stringMatching(/^This does not hold on NATS: "A power cut.* of 2,000 lost/) as string
    const moved = await check(await busOn(RABBITMQ, [Charge, Seen]), NATS, '--offline')
    expect(moved.about('guarantee:power-cut')).toEqual([
      ['charge', expect.stringMatching(/^Holds/), expect.stringMatching(/^The broker itself lost.* of 2,000 lost/)],
    ])
    expect((await check(await busOn(NATS, [Charge]), NATS, '--offline')).notes).toContainEqual(loss)
    expect((await check(await busOn(RABBITMQ, [Seen]), NATS, '--offline')).notes).not.toContainEqual(loss)
  })

  it.each([KAFKA, RABBITMQ, NATS, SQS])(
    'from memory to %s, no side is blank, and what simply holds is left out',
    async (url) => {
      const { differences, about } = await check(await shopOn('memory://'), url, '--offline')
      expect(differences.filter(({ present, target }) => present === '' || target === '')).toEqual([])
      expect(about('guarantee:retention')[0]?.[2]).toContain('An unhandled command: ')
      expect(about('guarantee:poison')).toEqual([])
      expect(about('guarantee:power-cut')).toHaveLength(1)
    },
  )

  it('says on which version the verdicts were recorded', async () => {
    const { notes } = await check(await shopOn(KAFKA), NATS, '--offline')
    expect(notes).toContainEqual(
      expect.stringMatching(/^The verdicts for NATS were recorded on 2\.\d+\.\d+, not on your/),
    )
  })

  it('a cost is given only for the contracts that pay it', async () => {
    const { about } = await check(await shopOn(KAFKA), NATS, '--offline')
    expect(about('guarantee:hot-key').map(([contracts]) => contracts)).toEqual(['charge'])
    expect(about('guarantee:footprint')).toEqual([
      ['charge', expect.not.stringContaining('unordered'), expect.stringContaining('Resources, ordered: ')],
      ['charged', expect.not.stringContaining(' ordered'), expect.stringContaining('unordered: ')],
    ])
  })

  it('an existing resource does not carry over to another broker, or to another server', async () => {
    const existing = { transport: 'Kafka', kind: 'topic', name: 'orders.v1' }
    const bus = await busOn(KAFKA, [event('placed', { schema, existing })])
    const now = `the topic orders.v1 at ${KAFKA}`
    const { about } = await check(bus, NATS, '--offline')
    expect(about('existing-resource')).toEqual([['placed', now, expect.stringMatching(/^none: /)]])
    expect(about('partitions')).toEqual([['placed', 'as the existing resource has', 'none']])
    expect((await check(bus, 'kafka://127.0.0.2:1', '--offline')).about('existing-resource')).toHaveLength(1)
  })

  it("for someone else's adapter, it says what it does not know", async () => {
    const transport = { ...(await transportFromUrl('memory://')), facts: undefined, name: 'Pigeon' }
    const { about, notes } = await check(createBus({ service: 'a', transport, sends: [Charge] }), NATS, '--offline')
    expect(about('partitions')).toEqual([['charge', 'not known for this adapter', '64']])
    expect(notes).toContain('Waybill ships no verdicts for Pigeon, so none were compared.')
  })
})

describe('channels, queries, batches and parked keys', () => {
  const Orders = channel('orders', { orderBy: ({ key }) => key, events: { placed: { schema }, paid: { schema } } })
  const Quote = query('quote', { schema, reply: schema })

  it('names a channel once, whichever of its types are sent', async () => {
    const { about } = await check(await busOn(KAFKA, [Orders.events.placed, Orders.events.paid]), NATS, '--offline')
    expect(about('dedup-window').map(([contracts]) => contracts)).toEqual(['orders'])
  })

  it('does not say that a repeated request is dropped', async () => {
    const bus = await busOn(KAFKA)
    bus.respond(Quote, { delivery }, (asked) => asked)
    const { about } = await check(bus, NATS, '--offline')
    expect([about('dedup-window'), about('dead-letter-listing')]).toEqual([[], []])
  })

  it('says where an ordered batch stays small, and not of an unordered one', async () => {
    const bus = await busOn('memory://')
    bus.handleBatch(Charge, { delivery, size: 500, maxWaitMs: 100 }, handler)
    bus.subscribeBatch(Charged, { delivery, size: 500, maxWaitMs: 100 }, handler)
    expect((await check(bus, SQS, '--offline')).about('ordered-batch')).toEqual([
      ['charge', 'as many messages as its size allows', 'at most ten messages of each key'],
    ])
  })
})
