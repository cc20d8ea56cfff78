import { suite } from '@waybill/conformance'
import { COSTS, LEFT_OUT, parseReport, QUICK } from '@waybill/conformance/report'
import { transportFromUrl } from '@waybill/connect'
import { channel, command, createBus, event, query, type BusOptions } from '@waybill/core'
import { expect, it } from 'vitest'
import { z } from 'zod'
import { waybill } from '../run.fixture.js'

const schema = z.object({ key: z.string() })
const busWith = async (options: Partial<BusOptions> = {}) =>
  createBus({ service: 'shop', transport: await transportFromUrl('memory://'), ...options })

/** The run is interrupted from its start, so each chosen case is reported as such, and none runs. */
async function chosenBy(args: string[], app?: object) {
  const options = { signal: AbortSignal.abort(), app: app && { default: app } }
  const { stdout } = await waybill(['conformance', 'memory://', '--json', ...args], options)
  const results = parseReport(stdout).brokers.flatMap((broker) =>
    broker.results.filter(({ detail }) => detail !== LEFT_OUT),
  )
  return { ids: results.map(({ id }) => id), rows: [...new Set(results.map(({ guarantee }) => guarantee))] }
}

it('--guarantee selects all of one row and nothing else, which --match does not', async () => {
  const row = suite.filter(({ guarantee }) => guarantee === 'order').map(({ id }) => id)
  expect((await chosenBy(['--guarantee', 'order'])).ids).toEqual(row)
  expect((await chosenBy(['--match', 'order'])).rows.length).toBeGreaterThan(1)
  expect((await chosenBy(['--guarantee', 'order', '--guarantee', 'delay'])).rows).toEqual(['order', 'delay'])
})

it('--quick has a case of each guarantee but those that need a cluster, root or a long wait', async () => {
  const { ids, rows } = await chosenBy(['--quick'])
  expect(ids.toSorted()).toEqual(QUICK.toSorted())
  const others = new Set(
    suite.map(({ guarantee }) => guarantee).filter((row) => !rows.includes(row) && !(row in COSTS)),
  )
  expect([...others].filter((row) => !/^(failover|power-cut|partition|full-disk|clock-skew)/.test(row))).toEqual([])
})

it('--app leaves out what a sender of one plain event does not rely on', async () => {
  const { rows } = await chosenBy([], await busWith({ sends: [event('seen', { schema })] }))
  expect(rows).toEqual(expect.arrayContaining(['events', 'stored', 'restart', 'delay']))
  const unused = ['commands', 'order', 'retries', 'transactions', 'broadcast', 'provisioning', ...Object.keys(COSTS)]
  expect(rows.filter((row) => unused.includes(row))).toEqual([])
})

it('--app has what an ordered handler and provision: false rely on', async () => {
  const bus = await busWith({ provision: false })
  bus.handle(command('charge', { schema, orderBy: ({ key }) => key }), { delivery: 'at-least-once' }, () => undefined)
  const { rows } = await chosenBy([], bus)
  expect(rows).toEqual(expect.arrayContaining(['commands', 'order', 'key-isolation', 'poison', 'provisioning']))
  expect(rows.filter((row) => ['events', 'delay', 'replay', 'at-most-once'].includes(row))).toEqual([])
})

it('--app has the rows of a channel, a batch and a query only if the application uses them', async () => {
  const rowsOf = async (bus: object) =>
    (await chosenBy([], bus)).rows
      .filter((row) => ['channels', 'batches', 'requests', 'parked-keys'].includes(row))
      .sort()
  const Orders = channel('orders', { events: { placed: { schema } } })
  const bus = await busWith({ sends: [query('quote', { schema, reply: schema })] })
  bus.subscribeBatch(Orders, { delivery: 'at-least-once', size: 10, maxWaitMs: 1 }, () => undefined)
  expect(await rowsOf(bus)).toEqual(['batches', 'channels', 'requests'])
  expect(await rowsOf(await busWith({ sends: [Orders.events.placed] }))).toEqual(['channels'])
})

it.each([
  [['--guarantee', 'orde'], undefined, 'Expected one of commands, events,'],
  [['--guarantee', 'toString'], undefined, 'Expected one of'],
  [['--guarantee', 'failover', '--quick'], undefined, 'No case fits --guarantee together with --quick.'],
  [[], busWith, 'has no handlers and no sends'],
])('%j cannot pass by running nothing', async (args, bus, reason) => {
  const { code, stderr } = await waybill(['conformance', 'memory://', ...args], {
    app: bus && { default: await bus() },
  })
  expect([code, stderr]).toEqual([2, expect.stringContaining(reason)])
})
