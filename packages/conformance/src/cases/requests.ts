import { PermanentError, RequestError, type Bus, type Responder } from '@waybill/core'
import { ignore, replyChannelOf, type Transport } from '@waybill/core/internal'
import assert from 'node:assert/strict'
import { broadcastResourcesOf } from '../broadcast-resources.js'
import type { Case } from '../case.js'
import { collectEvents, type CaseContext } from '../context.js'
import { AT_LEAST_ONCE, itemQuery, range, SMALL_FLAVOURS, type Item, type ItemQuery } from '../data.js'
import { observed } from '../observed.js'
import { withTopology } from '../topology.js'
import { gate, quiet, until, untilCount } from '../wait.js'

/** As long as the suite's other waits. */
const PATIENT = { timeoutMs: 25_000 }

/** The chance that so many processes share one of two partitions is 1 in 32,768, and far less with more partitions. */
const MOST_SIBLINGS = 16

export const WITH_REQUESTS: Pick<Case, 'guarantee' | 'cannotOccur'> = {
  guarantee: 'requests',
  cannotOccur: ({ transport }) => (transport.capabilities.broadcast ? undefined : 'requests are refused'),
}

/** A running bus that listens for replies. */
export async function asker(
  context: CaseContext,
  query: ItemQuery,
  transport?: Transport,
  service = 'sender',
): Promise<Bus> {
  const bus = context.bus(service, { sends: [query], transport })
  await bus.start()
  return bus
}

/** A running bus that responds, and gives each request two attempts. */
export async function responder(
  context: CaseContext,
  query: ItemQuery,
  respond: Responder<Item, number> = ({ n }) => n,
): Promise<Bus> {
  const bus = context.bus()
  bus.respond(query, { ...AT_LEAST_ONCE, retry: { attempts: 2, delayMs: 20 } }, respond)
  await bus.start()
  return bus
}

/** A responder does not fail when its reply cannot be sent, so only its log tells of that. */
export function assertRepliesSent({ log }: CaseContext): void {
  const failed = log.some(({ level, message }) => level === 'warn' && /\breply\b/.test(message))
  assert.ok(!failed, 'a reply to an asker that had gone was a failure')
}

/** If the processes of a service read their replies from the partitions of one topic: how many that has. */
function replyPartitions({ transport, probe, namespace }: CaseContext): Promise<number | undefined> {
  return withTopology(transport, async (topology) => {
    for (const resource of topology.planChannel(replyChannelOf(namespace, 'sender'))) {
      const partitions = (await probe.readBack?.(resource))?.partitions
      if (partitions !== undefined) return partitions
    }
    return undefined
  })
}

export const requestCases: Case[] = [
  {
    ...WITH_REQUESTS,
    id: 'requests.only-asker',
    name: "each request gets its own reply, which the broker brings to no other process, or only to those of the asker's service and partition",
    async run(context) {
      const Echo = itemQuery()
      /** For each asker, how many replies to the others its adapter has delivered to it. */
      const strays = new Map<Bus, number>()
      const join = async (service?: string): Promise<Bus> => {
        const transport = observed(context.transport, {
          delivering({ message }, { name }) {
            if (message.onlyGroup !== name) strays.set(bus, (strays.get(bus) ?? 0) + 1)
          },
        })
        const bus = await asker(context, Echo, transport, service)
        return bus
      }
      const ask = async (bus: Bus, from: number): Promise<void> => {
        const numbers = range(from, from + 10)
        assert.deepEqual(await Promise.all(numbers.map((n) => bus.request(Echo, { n }, PATIENT))), numbers)
      }
      const [first, second, stranger] = await Promise.all([join(), join(), join('other'), responder(context, Echo)])
      await Promise.all([ask(first, 0), ask(second, 100), ask(stranger, 200)])
      await quiet()
      assert.ok(!strays.has(stranger), "a process got another service's replies")
      const partitions = await replyPartitions(context)
      if (partitions === undefined) {
        assert.equal(strays.size, 0, 'a process got the replies of another')
        return
      }

      context.measurements.replyPartitions = partitions
      // Some process must be spared. Its own replies come behind the first asker's, if it shares that one's partition.
      for (let sibling = second, siblings = 2; strays.has(sibling); siblings++) {
        assert.ok(siblings < MOST_SIBLINGS, 'every process got the replies of another')
        sibling = await join()
        await ask(first, 0)
        await ask(sibling, 100)
      }
    },
  },
  ...SMALL_FLAVOURS.map(([flavour, options]): Case => ({
    ...WITH_REQUESTS,
    id: `requests.every-outcome.${flavour}`,
    name: `a reply comes after a retry and for an id that is asked again, and a responder's error is carried back (${flavour})`,
    async run(context) {
      const Echo = itemQuery({ ...options, partitions: 1 })
      const [FLAKY, HOPELESS] = [1, 2]
      const respond: Responder<Item, number> = ({ n }, { attempt }) => {
        if (n === FLAKY && attempt === 1) throw new Error('once')
        if (n === HOPELESS) throw new PermanentError('Größe 🧾')
        return n
      }
      const [bus] = await Promise.all([asker(context, Echo), responder(context, Echo, respond)])
      assert.equal(await bus.request(Echo, { n: FLAKY }, PATIENT), FLAKY)
      for (const n of [3, 3]) assert.equal(await bus.request(Echo, { n }, { ...PATIENT, id: 'quote-1' }), n)
      const error = await bus.request(Echo, { n: HOPELESS }, PATIENT).catch((error: unknown) => error)
      assert.ok(error instanceof RequestError, `the outcome was ${String(error)}`)
      const { code, remote } = error
      assert.deepEqual([code, remote?.name, remote?.message], ['REQUEST_FAILED', 'PermanentError', 'Größe 🧾'])
    },
  })),
  {
    ...WITH_REQUESTS,
    id: 'requests.rolling-deploy',
    name: 'requests are answered through a deploy of the responder and of the asker, and an asker that stops leaves nothing',
    async run(context) {
      const Echo = itemQuery()
      const started: number[] = []
      const [first, third] = [gate(), gate()]
      for (const { open } of [first, third]) context.onCleanup(open)
      const respond = async ({ n }: Item): Promise<number> => {
        started.push(n)
        if (n !== 2) await (n === 1 ? first : third).opened
        return n
      }
      const [oldAsker, oldResponder] = await Promise.all([asker(context, Echo), responder(context, Echo, respond)])
      const [address = assert.fail('no reply subscription was consumed')] = context.broadcasts
      const accepted = collectEvents(oldAsker, 'accepted')
      // The waits of this case have their own limits, and several of them pass before a reply.
      const ask = (n: number): Promise<unknown> => oldAsker.request(Echo, { n }, { timeoutMs: 90_000 }).catch(String)

      const running = ask(1)
      await untilCount('runs', started, 1)
      const stopping = oldResponder.stop()
      first.open()
      await stopping
      assert.equal(await running, 1)
      const waiting = ask(2)
      await untilCount('requests on the broker', accepted, 2)
      await responder(context, Echo, respond)
      assert.equal(await waiting, 2)

      const open = ask(3)
      const newAsker = await asker(context, Echo)
      await until('the third run', () => started.includes(3))
      const leaving = oldAsker.stop()
      assert.equal(await newAsker.request(Echo, { n: 2 }, PATIENT), 2)
      third.open()
      assert.equal(await open, 3)
      await leaving
      await until('the resources of the stopped asker to go', async () => {
        return (await broadcastResourcesOf(context, address)).length === 0
      })
    },
  },
  {
    ...WITH_REQUESTS,
    id: 'requests.expired',
    name: 'a request that has timed out on the broker does not run',
    async run(context) {
      const Echo = itemQuery({ partitions: 1 })
      const bus = await asker(context, Echo)
      const accepted = collectEvents(bus, 'accepted')
      // On a busy machine the time can be up before the request has left.
      for (let timeoutMs = 300; accepted.length === 0; timeoutMs *= 2) {
        await assert.rejects(bus.request(Echo, { n: 1 }, { timeoutMs }), { code: 'REQUEST_TIMEOUT' })
      }
      const ran: number[] = []
      const late = context.bus()
      const dropped = collectEvents(late, 'dropped')
      late.respond(Echo, AT_LEAST_ONCE, ({ n }) => (ran.push(n), n))
      await late.start()
      await until('the request to arrive', () => dropped.length + ran.length > 0)
      assert.equal(await bus.request(Echo, { n: 2 }, PATIENT), 2)
      assert.deepEqual([ran, dropped[0]?.reason], [[2], 'expired'], 'the expired request ran')
    },
  },
  {
    ...WITH_REQUESTS,
    id: 'requests.asker-gone',
    name: 'a reply to an asker that has gone is discarded without an error, and holds up no other',
    async run(context) {
      const Echo = itemQuery({ partitions: 1 })
      const started: number[] = []
      const { opened, open } = gate()
      context.onCleanup(open)
      const [gone, staying, worker] = await Promise.all([
        asker(context, Echo),
        asker(context, Echo),
        responder(context, Echo, ({ n }) => (started.push(n), opened.then(() => n))),
      ])
      const acknowledged = collectEvents(worker, 'acknowledged')
      const impatient = new AbortController()
      gone.request(Echo, { n: 1 }, { timeoutMs: 90_000, signal: impatient.signal }).catch(ignore)
      await untilCount('runs', started, 1)
      impatient.abort()
      await gone.stop()
      open()
      assert.equal(await staying.request(Echo, { n: 2 }, PATIENT), 2)
      await untilCount('acknowledged requests', acknowledged, 2)
      assertRepliesSent(context)
      assert.deepEqual(started, [1, 2])
    },
  },
]
