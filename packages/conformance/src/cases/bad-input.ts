import type { DeadLetterReason } from '@waybill/core'
import assert from 'node:assert/strict'
import type { Case } from '../case.js'
import { collectEvents, type CaseContext } from '../context.js'
import { AT_LEAST_ONCE, BY_KEY, collect, FLAVOURS, itemCommand, itemEvent } from '../data.js'
import { untilCount } from '../wait.js'

type Bad = readonly [body: Buffer, reason: DeadLetterReason, error: RegExp]

/** Each body must become a dead letter with its bytes and its cause, and a good message behind them is handled. */
async function expectDeadLetters(
  context: CaseContext,
  Work: ReturnType<typeof itemCommand>,
  bad: readonly Bad[],
): Promise<void> {
  const handled: number[] = []
  const bus = context.bus()
  const dead = collectEvents(bus, 'dead-lettered')
  bus.handle(Work, AT_LEAST_ONCE, ({ n }) => handled.push(n))
  await bus.start()
  for (const [body] of bad) await context.sendRaw(Work, body)
  await bus.send(Work, { n: 1 })
  await untilCount('dead letters', dead, bad.length)
  await untilCount('good messages', handled, 1)
  const letters = await collect(bus.deadLetters(Work).list())
  assert.equal(letters.length, bad.length)
  for (const [body, reason, error] of bad) {
    const letter = letters.find((each) => body.equals(each.body))
    assert.ok(letter, `a dead letter has the bytes of ${body.toString().slice(0, 20)}`)
    assert.deepEqual([letter.reason, letter.attempts], [reason, 0])
    assert.match(letter.error, error)
  }
  assert.deepEqual(handled, [1])
}

export const badInputCases: Case[] = [
  ...FLAVOURS.flatMap(([flavour, options]): Case[] => [
    {
      id: `dead-letters.bad-json.${flavour}`,
      name: `bad JSON, a failed schema and deep nesting become dead letters with their bytes and cause (${flavour})`,
      guarantee: 'dead-letters',
      run: (context) =>
        expectDeadLetters(context, itemCommand(options), [
          [Buffer.from('{"n": 1'), 'malformed-body', /JSON/],
          [Buffer.from('<order/>'), 'malformed-body', /JSON/],
          [Buffer.from('{"n":"one"}'), 'invalid-payload', /payload\.n: .*expected number/],
          [Buffer.from('null'), 'invalid-payload', /expected object/],
          [Buffer.from('['.repeat(50_000) + ']'.repeat(50_000)), 'malformed-body', /nests deeper than 64/],
        ]),
    },
    {
      id: `dead-letters.bad-bytes.${flavour}`,
      name: `an empty body and bytes that are not UTF-8 become dead letters (${flavour})`,
      guarantee: 'dead-letters',
      cannotOccur: ({ probe }) => (probe.textOnly ? 'the broker takes only text that is not empty' : undefined),
      run: (context) =>
        expectDeadLetters(context, itemCommand(options), [
          [Buffer.alloc(0), 'malformed-body', /empty/],
          [Buffer.from('{"n":1,"text":"caf\xe9"}', 'latin1'), 'malformed-body', /utf-8/i],
        ]),
    },
  ]),
  {
    id: 'dead-letters.full-size-foreign',
    name: "a foreign message of the broker's full size becomes a dead letter whole",
    guarantee: 'dead-letters',
    async run(context) {
      const Work = itemCommand()
      const body = Buffer.alloc(context.probe.maxRawBytes, 'x')
      const bus = context.bus()
      bus.handle(Work, AT_LEAST_ONCE, () => undefined)
      const dead = collectEvents(bus, 'dead-lettered')
      await bus.start()
      await context.sendRaw(Work, body)
      await untilCount('dead letters', dead, 1)
      const letters = await collect(bus.deadLetters(Work).list())
      assert.deepEqual(
        letters.map((letter) => [body.equals(letter.body), letter.reason]),
        [[true, 'malformed-body']],
      )
    },
  },
  {
    id: 'foreign.plain-event',
    name: 'a plain JSON event from a producer that knows nothing of Waybill is handled, and keeps its id in a retry',
    guarantee: 'foreign',
    async run(context) {
      const Happened = itemEvent()
      const runs: { n: number; id: string }[] = []
      const bus = context.bus()
      bus.subscribe(Happened, { ...AT_LEAST_ONCE, retry: { delayMs: 10 } }, ({ n }, { id, attempt }) => {
        runs.push({ n, id })
        if (attempt === 1) throw new Error('once')
      })
      await bus.start()
      await context.sendRaw(Happened, '\ufeff{ "n": 7 }\r\n')
      await untilCount('runs', runs, 2)
      assert.equal(runs[0]?.n, 7)
      assert.deepEqual(runs[1], runs[0])
    },
  },
  {
    id: 'foreign.ids-after-queue-deleted',
    name: 'foreign messages before and after their queue was deleted get different ids',
    guarantee: 'foreign',
    async run(context) {
      const Work = itemCommand({ partitions: 1 })
      const ids: string[] = []
      for (const n of [1, 2]) {
        const bus = context.bus()
        bus.handle(Work, AT_LEAST_ONCE, (_, { id }) => ids.push(id))
        await bus.start()
        await context.sendRaw(Work, JSON.stringify({ n }))
        await untilCount('commands', ids, n)
        await bus.stop()
        await context.delete(Work, 'worker', 'source')
      }
      assert.notEqual(ids[0], ids[1], 'An inbox would take the second for a duplicate of the first')
    },
  },
  {
    id: 'foreign.id-from-contract',
    name: 'a plain JSON command gets its id from the contract',
    guarantee: 'foreign',
    async run(context) {
      const Work = itemCommand({ ...BY_KEY, id: ({ n }) => `payment-${n}` })
      const ids: string[] = []
      const bus = context.bus()
      bus.handle(Work, AT_LEAST_ONCE, (_, { id }) => ids.push(id))
      await bus.start()
      await context.sendRaw(Work, '{"n":7,"key":"a"}')
      await untilCount('commands', ids, 1)
      assert.deepEqual(ids, ['payment-7'])
    },
  },
]
