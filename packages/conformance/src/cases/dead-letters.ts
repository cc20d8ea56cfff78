import { PermanentError, type Bus, type DeadLetters } from '@waybill/core'
import assert from 'node:assert/strict'
import { CannotOccur } from '../cannot-occur.js'
import type { Case } from '../case.js'
import { collectEvents, type CaseContext } from '../context.js'
import { AT_LEAST_ONCE, collect, FLAVOURS, itemCommand, itemEvent, range, sorted } from '../data.js'
import { quiet, until, untilCount } from '../wait.js'

interface DeadLetterFixture {
  readonly bus: Bus
  readonly letters: DeadLetters
  /** What the handler has handled since `fixHandler` was called. */
  readonly handled: number[]
  readonly dead: readonly unknown[]
  readonly fixHandler: () => void
  readonly ids: () => Promise<number[]>
}

/** Starts a handler that fails until it is fixed, and makes `count` dead letters whose ids are their numbers. */
async function withDeadLetters(
  context: CaseContext,
  Work: ReturnType<typeof itemCommand>,
  count: number,
): Promise<DeadLetterFixture> {
  const handled: number[] = []
  let broken = true
  const bus = context.bus()
  const dead = collectEvents(bus, 'dead-lettered')
  bus.handle(Work, AT_LEAST_ONCE, ({ n }) => {
    if (broken) throw new PermanentError('broken')
    handled.push(n)
  })
  await bus.start()
  await Promise.all(range(0, count).map((n) => bus.send(Work, { n, key: `k${n % 5}` }, { id: String(n) })))
  await untilCount('dead letters', dead, count)
  const letters = bus.deadLetters(Work)
  const ids = async (): Promise<number[]> => sorted((await collect(letters.list())).map(({ id }) => Number(id)))
  return { bus, letters, handled, dead, ids, fixHandler: () => (broken = false) }
}

export const deadLetterCases: Case[] = [
  ...FLAVOURS.flatMap(([flavour, options]): Case[] => [
    {
      id: `dead-letters.redrive-and-purge.${flavour}`,
      name: `redrive and purge take the letters named by id or ref, or all (${flavour})`,
      guarantee: 'dead-letters',
      async run(context) {
        const { letters, handled, fixHandler, ids } = await withDeadLetters(context, itemCommand(options), 130)
        fixHandler()
        const all = await collect(letters.list())
        assert.equal(new Set(all.map(({ ref }) => ref)).size, 130)
        assert.equal(await letters.redrive({ ids: ['0', '1', 'absent'] }), 2)
        assert.equal(await letters.purge({ ids: ['2'] }), 1)
        assert.equal(await letters.purge({ refs: all.filter(({ id }) => id === '3').map(({ ref }) => ref) }), 1)
        assert.deepEqual(await ids(), range(4, 130))
        assert.equal(await letters.redrive(), 126)
        await untilCount('redriven messages', handled, 128)
        assert.deepEqual(await ids(), [])
        assert.deepEqual(sorted(handled), [0, 1, ...range(4, 130)])
      },
    },
    {
      id: `dead-letters.redrive-fails-again.${flavour}`,
      name: `a redrive ends though its letters fail again, and deduplication swallows none of them (${flavour})`,
      guarantee: 'dead-letters',
      async run(context) {
        const { letters, dead, ids } = await withDeadLetters(context, itemCommand(options), 15)
        for (const round of [2, 3]) {
          assert.equal(await letters.redrive(), 15)
          await untilCount('dead letters', dead, round * 15)
        }
        assert.deepEqual(await ids(), range(0, 15))
        assert.equal(await letters.purge(), 15)
        assert.deepEqual(await ids(), [])
      },
    },
    ...(['command', 'event'] as const).map((kind): Case => ({
      id: `fidelity.largest.${kind}.${flavour}`,
      name: `the largest ${kind}, with the largest metadata, is retried, dead-lettered and redriven whole (${flavour})`,
      guarantee: 'fidelity',
      async run(context) {
        const [Work, Happened] = [itemCommand(options), itemEvent(options)]
        const contract = kind === 'command' ? Work : Happened
        const wide = (bytes: number): string => 'é'.repeat(Math.floor(bytes / 2))
        const bare = { n: 1, key: wide(255), text: '' }
        const room = context.transport.capabilities.maxBodyBytes[kind] - Buffer.byteLength(JSON.stringify(bare))
        const payload = { ...bare, text: 'x'.repeat(room) }
        const sendOptions = { id: wide(255), correlationId: wide(254), headers: { big: wide(8189) } }
        const runs: boolean[] = []
        const bus = context.bus()
        const dead = collectEvents(bus, 'dead-lettered')
        const handler = ({ text }: { text?: string }): void => {
          if (runs.push(text === payload.text) <= 2) throw new Error(wide(100_000))
        }
        const retry = { attempts: 2, delayMs: 10 }
        if (kind === 'command') bus.handle(Work, { ...AT_LEAST_ONCE, retry }, handler)
        else bus.subscribe(Happened, { ...AT_LEAST_ONCE, retry }, handler)
        await bus.start()
        const send = (item: typeof payload): Promise<unknown> =>
          kind === 'command' ? bus.send(Work, item, sendOptions) : bus.publish(Happened, item, sendOptions)
        await assert.rejects(send({ ...payload, text: `${payload.text}x` }), { code: 'PAYLOAD_TOO_LARGE' })
        await send(payload)
        await untilCount('dead letters', dead, 1)
        const [letter] = await collect(bus.deadLetters(contract).list())
        assert.ok(letter && Buffer.from(JSON.stringify(payload)).equals(letter.body), 'the bytes are kept')
        assert.ok(letter.headers.big === sendOptions.headers.big && letter.error === wide(2048))
        await bus.deadLetters(contract).redrive()
        await untilCount('runs', runs, 3)
        assert.deepEqual(runs, [true, true, true])
        context.measurements[kind === 'command' ? 'largestCommandBytes' : 'largestEventBytes'] = letter.body.length
      },
    })),
  ]),
  {
    id: 'dead-letters.aborted-redrive',
    name: 'a redrive that is aborted loses nothing, and the next one takes just the rest',
    guarantee: 'dead-letters',
    async run(context) {
      const { letters, handled, fixHandler, ids } = await withDeadLetters(context, itemCommand(), 520)
      fixHandler()
      const interruption = new AbortController()
      const { signal } = interruption
      const count = await letters.redrive({ signal, onProgress: ({ done }) => done > 0 && interruption.abort() })
      if (count === 520) throw new CannotOccur('the broker gives all the letters in one page')
      await untilCount('redriven messages', handled, count)
      assert.deepEqual(sorted([...handled, ...(await ids())]), range(0, 520), 'each is redriven or still a letter')
      assert.equal(await letters.redrive(), 520 - count)
      await untilCount('redriven messages', handled, 520)
      assert.deepEqual([sorted(handled), await ids()], [range(0, 520), []])
    },
  },
  {
    id: 'dead-letters.listing-is-harmless',
    name: 'listing never harms dead letters, however often and wherever it stops',
    guarantee: 'dead-letters',
    async run(context) {
      const { letters, ids } = await withDeadLetters(context, itemCommand(), 12)
      const refs = async (): Promise<string[]> => (await collect(letters.list())).map(({ ref }) => ref).sort()
      const before = await refs()
      for (let round = 0; round < 25; round++) {
        for await (const letter of letters.list()) if (before.includes(letter.ref)) break
      }
      assert.deepEqual(await refs(), before)
      assert.deepEqual(await ids(), range(0, 12))
    },
  },
  {
    id: 'dead-letters.change-while-listing',
    name: 'letters can be redriven and purged from inside a listing, which still shows them all',
    guarantee: 'dead-letters',
    async run(context) {
      const { letters, handled, fixHandler, ids } = await withDeadLetters(context, itemCommand(), 110)
      fixHandler()
      const listed: number[] = []
      for await (const { id, ref } of letters.list()) {
        if (listed.length < 2)
          assert.equal(await letters[listed.length === 0 ? 'redrive' : 'purge']({ refs: [ref] }), 1)
        listed.push(Number(id))
      }
      await untilCount('redriven messages', handled, 1)
      assert.deepEqual([sorted(listed), handled], [range(0, 110), listed.slice(0, 1)])
      assert.deepEqual(await ids(), sorted(listed.slice(2)))
    },
  },
  {
    id: 'dead-letters.redrive-without-handler',
    name: 'a bus that handles nothing can redrive, and a mistyped group is refused, not created',
    guarantee: 'dead-letters',
    async run(context) {
      const Work = itemCommand()
      const { handled, fixHandler } = await withDeadLetters(context, Work, 3)
      fixHandler()
      const operator = await context.sender(itemEvent())
      assert.equal(await operator.deadLetters(Work).redrive(), 3)
      await untilCount('redriven messages', handled, 3)
      const mistyped = operator.deadLetters(itemEvent(), { group: 'tpyo' })
      await assert.rejects(collect(mistyped.list()), { code: 'UNKNOWN_GROUP' })
      await assert.rejects(mistyped.purge(), { code: 'UNKNOWN_GROUP' })
    },
  },
  {
    id: 'dead-letters.queue-deleted',
    name: 'a message that fails after its dead-letter queue was deleted is not lost, and others flow',
    guarantee: 'dead-letters',
    async run(context) {
      const Work = itemCommand()
      const { bus, handled, dead, fixHandler, ids } = await withDeadLetters(context, Work, 1)
      await context.delete(Work, 'worker', 'dead-letters')
      await bus.send(Work, { n: 1 }, { id: '1' })
      await untilCount('dead letters', dead, 2)
      fixHandler()
      await bus.send(Work, { n: 2 })
      await untilCount('good messages', handled, 1)
      await quiet()
      assert.deepEqual([await ids(), handled], [[1], [2]])
      await until('health', () => bus.health().status === 'healthy')
    },
  },
]
