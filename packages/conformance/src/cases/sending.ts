import type { Context } from '@waybill/core'
import assert from 'node:assert/strict'
import type { Case } from '../case.js'
import { collectEvents } from '../context.js'
import {
  AT_LEAST_ONCE,
  AWKWARD_TEXT,
  BY_KEY,
  collect,
  FLAVOURS,
  itemCommand,
  itemEvent,
  range,
  sorted,
} from '../data.js'
import { quiet, untilCount } from '../wait.js'

export const sendingCases: Case[] = [
  ...FLAVOURS.flatMap(([flavour, options]): Case[] => [
    {
      id: `dedup.command-id.${flavour}`,
      name: `identity is the id, never the content, and a repeated id is dropped only where declared (${flavour})`,
      guarantee: 'dedup',
      async run(context) {
        const Work = itemCommand(options)
        const { dedup } = context.transport.capabilities
        const drops = dedup !== undefined && (dedup.channels === 'all' || Work.orderBy !== undefined)
        const ids: string[] = []
        const bus = context.bus()
        bus.handle(Work, AT_LEAST_ONCE, (_, ctx) => ids.push(ctx.id))
        await bus.start()
        const duplicates: boolean[] = []
        for (const id of ['a', 'a ', 'A', 'a']) duplicates.push((await bus.send(Work, { n: 1 }, { id })).duplicate)
        await untilCount('commands', ids, drops ? 3 : 4)
        await quiet()
        assert.deepEqual(ids.sort(), drops ? ['A', 'a', 'a '] : ['A', 'a', 'a', 'a '])
        assert.deepEqual(duplicates, [false, false, false, drops && dedup.reported])
      },
    },
    {
      id: `fidelity.unicode.${flavour}`,
      name: `any Unicode in payloads, ids, keys and headers survives a retry, a dead letter and a redrive (${flavour})`,
      guarantee: 'fidelity',
      async run(context) {
        const Happened = itemEvent(options)
        const sent = AWKWARD_TEXT.map((text, n) => ({
          payload: { n, key: text, text },
          id: text,
          key: Happened.orderBy && text,
          correlationId: `${text}!`,
          headers: { 'X-Note': text, empty: '' },
        }))
        const runs: (typeof sent)[number][] = []
        let broken = true
        const bus = context.bus()
        const dead = collectEvents(bus, 'dead-lettered')
        bus.subscribe(Happened, { ...AT_LEAST_ONCE, retry: { attempts: 2, delayMs: 10 } }, (payload, ctx) => {
          const { id, key, correlationId, headers } = ctx
          runs.push({ payload, id, key, correlationId, headers } as (typeof sent)[number])
          if (broken) throw new Error(payload.text)
        })
        await bus.start()
        for (const { payload, id, correlationId, headers } of sent) {
          await bus.publish(Happened, payload, { id, correlationId, headers })
        }
        await untilCount('dead letters', dead, sent.length)
        const letters = await collect(bus.deadLetters(Happened).list())
        for (const { id, key, headers } of sent) {
          const letter = letters.find((each) => each.id === id)
          assert.deepEqual([letter?.key, letter?.headers, letter?.error], [key, headers, id])
        }
        broken = false
        await bus.deadLetters(Happened).redrive()
        await untilCount('runs', runs, 3 * sent.length)
        for (const run of runs) assert.deepEqual(run, sent[run.payload.n])
      },
    },
  ]),
  {
    id: 'stored.chain-ids',
    name: "a handler's sends carry the chain's ids, and a rerun sends the same ids",
    guarantee: 'stored',
    async run(context) {
      const Work = itemCommand()
      const Happened = itemEvent()
      const sentIds: string[][] = []
      const followers: Context[] = []
      const bus = context.bus()
      bus.handle(Work, { ...AT_LEAST_ONCE, retry: { delayMs: 10 } }, async (_, ctx) => {
        const receipts = [await ctx.publish(Happened, { n: 1 }), await ctx.publish(Happened, { n: 1 })]
        sentIds.push(receipts.map(({ id }) => id))
        if (ctx.attempt === 1) throw new Error('once more')
      })
      bus.subscribe(Happened, AT_LEAST_ONCE, (_, ctx) => followers.push(ctx))
      await bus.start()
      const before = Date.now()
      await bus.send(Work, { n: 1 }, { id: 'cause', correlationId: 'chain' })
      await untilCount('runs', sentIds, 2)
      await untilCount('events', followers, 2)
      assert.deepEqual(sentIds[1], sentIds[0])
      assert.equal(new Set(sentIds[0]).size, 2)
      for (const { correlationId, causationId, sentAt } of followers) {
        assert.deepEqual([correlationId, causationId], ['chain', 'cause'])
        assert.ok(sentAt.getTime() >= before && sentAt.getTime() <= Date.now(), 'sentAt is exact to the millisecond')
      }
    },
  },
  {
    id: 'stored.large-burst',
    name: 'a burst of large messages is split into batches that the broker takes',
    guarantee: 'stored',
    async run(context) {
      const Work = itemCommand()
      const Happened = itemEvent()
      const text = 'x'.repeat(150_000)
      const seen: number[] = []
      const bus = context.bus()
      bus.handle(Work, AT_LEAST_ONCE, (item) => item.text === text && seen.push(item.n))
      bus.subscribe(Happened, AT_LEAST_ONCE, (item) => item.text === text && seen.push(item.n))
      await bus.start()
      await Promise.all([
        ...range(0, 60).map((n) => bus.send(Work, { n, text })),
        ...range(60, 80).map((n) => bus.publish(Happened, { n, text })),
      ])
      await untilCount('messages', seen, 80)
      assert.deepEqual(sorted(seen), range(0, 80))
    },
  },
  {
    id: 'bounded.send-buffer',
    name: 'a send beyond the buffer rejects, and those before it are stored',
    guarantee: 'bounded',
    async run(context) {
      const Work = itemCommand(BY_KEY)
      const seen: number[] = []
      const bus = context.bus('worker', { sendBuffer: { messages: 5 } })
      bus.handle(Work, AT_LEAST_ONCE, ({ n }) => seen.push(n))
      await bus.start()
      const sends = range(0, 5).map((n) => bus.send(Work, { n }))
      await assert.rejects(bus.send(Work, { n: 99 }), { code: 'SEND_BUFFER_FULL', outcome: 'rejected' })
      await Promise.all(sends)
      await bus.send(Work, { n: 5 })
      await untilCount('commands', seen, 6)
      assert.deepEqual(seen, range(0, 6))
    },
  },
]
