import type { Context } from '@waybill/core'
import assert from 'node:assert/strict'
import type { Case } from '../case.js'
import { collectEvents, type CaseContext } from '../context.js'
import { AT_LEAST_ONCE, FLAVOURS, itemCommand, range, sorted, type ItemCommand } from '../data.js'
import { gate, quiet, until } from '../wait.js'

const ITEMS = range(0, 5)

/** The handler fails once. Each item must reach a handler that takes `ctx.id` as its idempotency key, and only once. */
async function expectEachItemOnce(
  context: CaseContext,
  Item: ItemCommand,
  handler: (send: (n: number) => Promise<void>, ctx: Context) => Promise<void>,
): Promise<void> {
  const Order = itemCommand({ partitions: 1 }, 'test.order')
  const itemsOfId = new Map<string, Set<number>>()
  const effects = new Map<string, number>()
  const bus = context.bus()
  const processed = collectEvents(bus, 'processed')
  bus.handle(Order, { ...AT_LEAST_ONCE, retry: { delayMs: 10 } }, (_, ctx) =>
    handler(async (n) => {
      const { id } = await ctx.send(Item, { n })
      itemsOfId.set(id, (itemsOfId.get(id) ?? new Set<number>()).add(n))
    }, ctx),
  )
  bus.handle(Item, AT_LEAST_ONCE, ({ n }, { id }) => effects.has(id) || effects.set(id, n))
  await bus.start()
  await bus.send(Order, { n: 0 })
  await until('the rerun', () => processed.some(({ contract }) => contract === Order.name))
  for (const items of itemsOfId.values())
    assert.equal(items.size, 1, `The items ${[...items].join(' and ')} got one id`)
  await until('every item', () => effects.size >= ITEMS.length)
  await quiet()
  assert.deepEqual(sorted([...effects.values()]), ITEMS)
}

export const identityCases: Case[] = FLAVOURS.flatMap(([flavour, options]): Case[] => [
  {
    id: `stored.rerun-skips-sent.${flavour}`,
    name: `a rerun that skips the two of five items that it has sent loses none of the others (${flavour})`,
    guarantee: 'stored',
    run(context) {
      const sent = new Set<number>()
      return expectEachItemOnce(context, itemCommand({ ...options, partitions: 1 }), async (send, { attempt }) => {
        for (const n of ITEMS.filter((each) => !sent.has(each))) {
          if (attempt === 1 && n === 2) throw new Error('half-way')
          await send(n)
          sent.add(n)
        }
      })
    },
  },
  {
    id: `stored.rerun-reorders.${flavour}`,
    name: `branches that send in another order on a rerun lose nothing and double nothing (${flavour})`,
    guarantee: 'stored',
    run: (context) =>
      expectEachItemOnce(context, itemCommand({ ...options, partitions: 1 }), async (send, { attempt }) => {
        const order = attempt === 1 ? ITEMS : ITEMS.toReversed()
        const turns = ITEMS.map(() => gate())
        turns[0]?.open()
        const branch = async (n: number): Promise<void> => {
          const turn = order.indexOf(n)
          await turns[turn]?.opened
          if (attempt === 1 && turn === 2) throw new Error('half-way')
          await send(n)
          turns[turn + 1]?.open()
        }
        await Promise.all(ITEMS.map(branch))
      }),
  },
])
