import { channelOf, deferred, ignore, subscriptionOf } from '@waybill/core/internal'
import { AckPolicy, nanos } from 'nats'
import { describe, expect, test, type TestContext } from 'vitest'
import { command, event, type Bus } from 'waybill'
import { z } from 'zod'
import { need } from '../../support/servers.js'
import { eventually, proxyTo, range, useRig } from './rig.js'

const url = (await need('nats'))?.nats ?? ''
const schema = z.object({ n: z.int(), key: z.string().default('k'), pad: z.string().optional() })
const Paid = event('paid', { schema })
const Post = command('post', { schema, orderBy: ({ key }) => key, partitions: 8 })
const Posted = event('posted', { schema, orderBy: ({ key }) => key, partitions: 4 })
const delivery = 'at-least-once'
const sorted = (numbers: number[]) => numbers.toSorted((a, b) => a - b)

/** The URL of a proxy on which `address` gives each info request its subject, and the start of its reply subject. */
async function misdirecting(context: TestContext, address: (subject: string) => string): Promise<string> {
  const toServer = (text: string) => text.replace(/(\w+\.INFO\.\S+) _INBOX/g, (_, subject: string) => address(subject))
  return (await proxyTo(context, url, { toServer })).url
}

/** The URL of a proxy that hangs up on every client for good, instead of passing on the first request that `fatal` picks. */
async function dyingAt(context: TestContext, fatal: (text: string) => boolean): Promise<string> {
  let dead = false
  const proxy = await proxyTo(context, url, {
    toServer(text) {
      dead ||= fatal(text)
      if (dead) for (const socket of proxy.sockets) socket.destroy()
      return dead ? '' : text
    },
  })
  return proxy.url
}

describe.runIf(url)('resources', () => {
  const rig = useRig(url)

  test('a transient contract has none, and the server expires a broadcast’s durables', async () => {
    const Quoted = event('quoted', { schema, durability: 'transient' })
    await rig.started((bus) => {
      bus.subscribe(Quoted, { delivery: 'at-most-once' }, ignore)
      bus.subscribe(Posted, { delivery, broadcast: true }, ignore)
    })
    const stream = channelOf(Posted, rig.namespace).name
    expect(await rig.streams()).toEqual([stream])
    const durables = await rig.manager.consumers.list(stream).next()
    expect(durables.map(({ config }) => config.inactive_threshold)).toEqual(range(4).fill(nanos(300_000)))
  })

  test('a partition whose durable is deleted resumes with what it had not handled', async () => {
    const handled = new Set<number>()
    const bus = await rig.started((bus) => bus.subscribe(Posted, { delivery }, ({ n }) => void handled.add(n)))
    await rig.manager.consumers.delete(rig.streamOf(Posted), `${subscriptionOf(Posted, rig.namespace, 'test').name}_3`)
    await Promise.all(range(100).map((n) => bus.publish(Posted, { n, key: `k${n}` })))
    await eventually(() => expect(handled.size).toBe(100))
  })

  test('a durable that could reorder or drop messages is a conflict', async () => {
    await (await rig.started()).send(Post, { n: 1 })
    const stream = rig.streamOf(Post)
    const filter_subject = `waybill.${stream}.8.0`
    await rig.manager.consumers.add(stream, {
      durable_name: `${stream}_0`,
      filter_subject,
      ack_policy: AckPolicy.Explicit,
    })
    await expect(rig.started((bus) => bus.handle(Post, { delivery }, ignore))).rejects.toThrow(
      'max_ack_pending set to 1000',
    )
  })

  // A cluster does what the proxy does in the next two tests while a rival creates the resource, but only by chance.
  test('an info request that goes unanswered is repeated', async (context) => {
    const unanswered = new Set<string>()
    const proxyUrl = await misdirecting(context, (subject) =>
      unanswered.has(subject) ? `${subject} _INBOX` : (unanswered.add(subject), `${subject} _VOID`),
    )
    await rig.started((bus) => bus.handle(Post, { delivery }, ignore), proxyUrl)
    expect(new Set([...unanswered].map((subject) => subject.split('.')[0]))).toEqual(new Set(['STREAM', 'CONSUMER']))
  })

  test.for(['STREAM', 'CONSUMER'])(
    'one "not found" for a %s that was just seen is not believed',
    async (kind, context) => {
      let denials = 0
      const proxyUrl = await misdirecting(
        context,
        (subject) => `${subject}${subject.startsWith(kind) && denials-- > 0 ? 'x' : ''} _INBOX`,
      )
      const bus = await rig.started((bus) => bus.handle(Post, { delivery }, ignore).pause(), proxyUrl)
      denials = 1
      expect(await bus.stats()).toMatchObject({ problems: [], subscriptions: [{ backlog: 0 }] })
      expect(denials).toBeLessThan(0)
      denials = Infinity
      expect((await bus.stats()).problems).toMatchObject([
        { message: expect.stringMatching(/does not exist/) as string },
      ])
    },
  )

  test('of two contracts that race, one is refused', async () => {
    const contracts = [Post, command('post', { schema, orderBy: ({ key }) => key, partitions: 4 })]
    const results = await Promise.allSettled(
      contracts.map((c) => rig.started((bus) => bus.handle(c, { delivery }, ignore))),
    )
    expect(results.filter(({ status }) => status === 'rejected')).toMatchObject([
      { reason: { code: 'TOPOLOGY_CONFLICT' } },
    ])
  })
})

describe.runIf(url).each([Paid, Posted])('a rewind of $name', (contract) => {
  const rig = useRig(url)

  /** Events 0 to 3 were handled before the time that is returned, 4 to 7 after it, and 8 to 11 not at all. */
  async function history(): Promise<Date> {
    const publish = (bus: Bus, from: number) =>
      Promise.all(range(4, from).map((n) => bus.publish(contract, { n, key: `k${n}` })))
    let acknowledged = 0
    const worker = await rig.started((bus) => {
      bus.on('acknowledged', () => acknowledged++)
      bus.subscribe(contract, { delivery }, ignore)
    })
    await publish(worker, 0)
    const between = Date.now() + 1
    await eventually(() => expect(Date.now()).toBeGreaterThan(between))
    await publish(worker, 4)
    await eventually(() => expect(acknowledged).toBe(8))
    await worker.stop()
    await publish(await rig.started(), 8)
    return new Date(between)
  }

  async function handledNext(): Promise<number[]> {
    const handled: number[] = []
    await rig.started((bus) => bus.subscribe(contract, { delivery }, ({ n }) => void handled.push(n)))
    await eventually(async () => {
      const durables = await rig.manager.consumers.list(channelOf(contract, rig.namespace).name).next()
      expect(durables.map((info) => info.num_pending + info.num_ack_pending)).toEqual(
        range(contract === Paid ? 1 : 4).fill(0),
      )
    })
    return sorted(handled)
  }

  test('that dies with the durables deleted is finished by the next start', async (context) => {
    const to = await history()
    let deleted = false
    const bus = await rig.started(
      ignore,
      await dyingAt(context, (text) => {
        // Only a durable's own creation shows that its deletion is done. Another's bookmark can come sooner.
        const fatal = deleted && /CONSUMER\.CREATE\.\S+(?<!_bookmark) /.test(text)
        deleted ||= text.includes('CONSUMER.DELETE')
        return fatal
      }),
    )
    await expect(bus.rewind(contract, { group: 'test', to })).rejects.toThrow()
    const names = (await rig.manager.consumers.list(channelOf(contract, rig.namespace).name).next()).map(
      ({ name }) => name,
    )
    const marked = names.filter((name) => name.endsWith('_bookmark')).map((name) => name.slice(0, -9))
    expect(marked.filter((name) => !names.includes(name))).not.toEqual([])
    if (contract === Posted) await (await rig.started()).rewind(contract, { group: 'test', to })
    expect(await handledNext()).toEqual(range(8, 4))
  })

  test('is refused while a member’s window is full, and keeps what that member gives back', async () => {
    await history()
    const gate = deferred()
    let received = 0
    const worker = await rig.started((bus) => {
      bus.on('received', () => received++)
      bus.subscribe(contract, { delivery, concurrency: 1 }, () => gate.promise)
    })
    const other = await rig.started()
    const between = Date.now() + 1
    await eventually(() => expect(Date.now()).toBeGreaterThan(between))
    await Promise.all(range(40, 12).map((n) => other.publish(contract, { n, key: `k${n}` })))
    await eventually(() => expect(received).toBeGreaterThanOrEqual(contract === Paid ? 16 : 4))
    const rewind = () => other.rewind(contract, { group: 'test', to: new Date(between) })
    await expect(rewind()).rejects.toMatchObject({ code: 'GROUP_ACTIVE' })
    await worker.stop({ timeoutMs: 0 })
    await rewind()
    expect(await handledNext()).toEqual(range(44, 8))
  })
})
