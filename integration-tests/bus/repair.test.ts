import { expect, it } from 'vitest'
import { channel, command, PermanentError } from 'waybill'
import { kafkaTopic } from 'waybill/kafka'
import { z } from 'zod'
import {
  AT_LEAST_ONCE,
  bodyOf,
  broken,
  lettersOf,
  Ordered,
  refusal,
  rig,
  step,
  until,
  useRig,
  type Step,
} from './rig.js'

useRig()

const Post = command('post', { schema: step, id: ({ key, n }) => `${key}-${Math.abs(n)}`, orderBy: ({ key }) => key })

/** A worker that refuses negative numbers, with a dead letter for each of these. */
async function withLetters(...steps: Step[]) {
  const { bus, record } = rig()
  const seen: object[] = []
  const dead = record('dead-lettered')
  bus.handle(Post, AT_LEAST_ONCE, (payload, { id, headers, correlationId, attempt }) => {
    if (payload.n < 0) throw new PermanentError('negative')
    seen.push({ payload, id, headers, correlationId, attempt })
  })
  await bus.start()
  for (const each of steps) await bus.send(Post, each, { headers: { tenant: 't' }, correlationId: 'chain' })
  await until(() => dead.length === steps.length)
  return { bus, seen, letters: bus.deadLetters(Post) }
}

it('redrives a corrected payload under the same id, without what the schema drops', async () => {
  const { bus, seen, letters } = await withLetters({ key: 'a', n: -1 }, { key: 'b', n: -2 })
  const repair = (letter: { body: Uint8Array }) => Promise.resolve({ ...(bodyOf(letter) as Step), n: 1, extra: true })
  expect(await letters.redrive({ keys: ['a'], repair })).toBe(1)
  await until(() => seen.length === 1)
  expect(seen).toEqual([
    { payload: { key: 'a', n: 1 }, id: 'a-1', headers: { tenant: 't' }, correlationId: 'chain', attempt: 1 },
  ])
  expect(await lettersOf(bus, Post)).toMatchObject([{ key: 'b', type: 'post', correlationId: 'chain' }])
})

it.each<[string, () => unknown, string, RegExp]>([
  ['is invalid', () => ({ key: 'a', n: 'one' }), 'INVALID_PAYLOAD', /payload\.n/],
  ['is missing', () => undefined, 'PAYLOAD_NOT_JSON', /Cannot repair/],
  ['has another id', () => ({ key: 'a', n: 7 }), 'INVALID_PAYLOAD', /another id/],
  ['cannot be made', () => JSON.parse('{') as unknown, 'INVALID_PAYLOAD', /JSON/],
])(
  "keeps the letter and its key's later ones if the payload %s, and redrives the others",
  async (_, bad, code, text) => {
    const { bus, seen, letters } = await withLetters({ key: 'a', n: -1 }, { key: 'a', n: -2 }, { key: 'b', n: -3 })
    const error = await refusal(() =>
      letters.redrive({ repair: ({ id, key }) => (id === 'a-1' ? bad() : { key, n: 3 }) }),
    )
    expect(error.code).toBe(code)
    expect(error.message).toMatch(/^Redrove 1 and left 2/)
    expect(error.message).toMatch(text)
    await until(() => seen.length === 1)
    expect((await lettersOf(bus, Post)).map(({ id }) => id)).toEqual(['a-1', 'a-2'])
  },
)

const Shared = command('shared', { schema: step, orderBy: ({ key }) => key, existing: kafkaTopic('steps') })

it.each([
  ['', Ordered],
  [', also if the contract has an existing resource on another broker', Shared],
])('refuses a payload with another key, which could not keep its order%s', async (_, contract) => {
  const { bus, record } = rig()
  const dead = record('dead-lettered')
  bus.handle(contract, { ...AT_LEAST_ONCE, retry: { attempts: 1 } }, broken)
  await bus.start()
  await bus.send(contract, { key: 'a', n: 1 })
  await until(() => dead.length === 1)
  const error = await refusal(() => bus.deadLetters(contract).redrive({ repair: () => ({ key: 'b', n: 1 }) }))
  expect(error.message).toMatch(/another key/)
})

it("checks a channel's letter with the schema of its own type", async () => {
  const Mixed = channel('mixed', { commands: { text: { schema: z.string() }, number: { schema: z.int() } } })
  const { bus, record } = rig()
  const [dead, processed] = [record('dead-lettered'), record('processed')]
  bus.handle(Mixed, AT_LEAST_ONCE, { text: 'ignore', number: (n) => n > 0 || Promise.reject(new PermanentError('no')) })
  await bus.start()
  await bus.send(Mixed.commands.number, 0)
  await until(() => dead.length === 1)
  expect((await refusal(() => bus.deadLetters(Mixed).redrive({ repair: () => 'text' }))).message).toMatch(
    /mixed\.number/,
  )
  await bus.deadLetters(Mixed).redrive({ repair: () => 1 })
  await until(() => processed.length === 1)
})

it('refuses a filter of keys that is undefined, and a repair in a purge', async () => {
  const { bus, letters } = await withLetters({ key: 'a', n: -1 })
  await refusal(() => letters.purge({ keys: undefined }))
  await refusal(() => letters.purge({ repair: () => 1 } as never))
  expect(await lettersOf(bus, Post)).toHaveLength(1)
})
