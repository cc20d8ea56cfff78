import { expect, it } from 'vitest'
import type { Case } from './case.js'
import { GUARANTEES } from './guarantees.js'
import { matches, runSuite } from './run-suite.js'
import { suite } from './suite.js'
import { probeOf } from './target.js'
import { gate, until } from './wait.js'

const target = { url: 'memory://run-suite' }
const caseOf = (name: string, run: Case['run'] = () => Promise.resolve()): Case => ({
  id: `test.${name}`,
  name,
  guarantee: 'order',
  run,
})

it('runs four cases at once, and reports them in their own order', async () => {
  const held = gate()
  let [running, most] = [0, 0]
  const names = ['a', 'b', 'c', 'd', 'e', 'f', 'g']
  const cases = names.map((name) =>
    caseOf(name, async () => {
      most = Math.max(most, ++running)
      if (name === 'a') await held.opened
      else await until('four at once', () => most >= 4)
      running--
    }),
  )
  const steps: string[] = []
  const { brokers } = await runSuite(target, {
    cases,
    progress: ({ done, total }) => steps.push(`${done}/${total}`) === 6 && held.open(),
  })
  expect(most).toBe(4)
  expect(steps).toEqual(names.map((_, n) => `${n + 1}/7`))
  expect(brokers[0]?.results.map(({ name, status }) => [name, status])).toEqual(names.map((name) => [name, 'passed']))
})

it('does not run a case on transactions without Postgres', async () => {
  const { brokers } = await runSuite(target, { cases: [{ ...caseOf('a'), needsPostgres: true }] })
  expect(brokers[0]?.results).toMatchObject([
    { status: 'not-run', detail: expect.stringMatching(/^the target has no Postgres, /) as string },
  ])
})

it('gives cases the seed, keeps credentials out of a failure, and lists what the filter left out', async () => {
  const cases = [
    caseOf('Chosen', ({ seed }) => Promise.reject(new Error(`seed ${seed} at amqp://me:secret@host`))),
    caseOf('other'),
  ]
  const { brokers } = await runSuite(target, { cases, match: 'chosen', seed: 7 })
  expect(brokers).toMatchObject([
    {
      id: 'memory',
      setup: { seed: 7, node: process.versions.node },
      results: [
        { status: 'failed', detail: 'seed 7 at amqp://***@host' },
        { status: 'not-run', detail: 'left out of this run' },
      ],
    },
  ])
})

it('starts nothing after an abort, and does not hold a case that it broke against the broker', async () => {
  const controller = new AbortController()
  const breaks = caseOf('a', () => {
    controller.abort()
    return Promise.reject(new Error('worker gone'))
  })
  const { brokers } = await runSuite(target, {
    cases: [breaks, caseOf('b')],
    concurrency: 1,
    signal: controller.signal,
  })
  expect(brokers[0]?.results).toMatchObject([
    { status: 'not-run', detail: 'interrupted: worker gone' },
    { status: 'not-run', detail: 'interrupted' },
  ])
})

it.each([
  'memory://',
  'kafka://127.0.0.1',
  'amqp://127.0.0.1',
  'nats://127.0.0.1',
  'sqs://us-east-1?endpoint=http://127.0.0.1:1',
])('the probe for %s declares only guarantees that exist', async (url) => {
  const { native = [], notes = {} } = await probeOf({ url })
  expect(Object.keys(GUARANTEES)).toEqual(expect.arrayContaining([...native, ...Object.keys(notes)]))
})

it('gives each case an id and a name of its own, and begins the id with its guarantee', () => {
  expect(new Set(suite.map(({ id }) => id)).size).toBe(suite.length)
  expect(new Set(suite.map(({ name }) => name)).size).toBe(suite.length)
  for (const { id, guarantee } of suite) expect(id).toMatch(new RegExp(`^${guarantee}(\\.[a-z]+(-[a-z]+)*)+$`))
})

it('chooses a case by its id, by whole first parts of the id, by its guarantee or by a part of its name', () => {
  const theCase = { ...caseOf('Keys keep their place'), id: 'keys.after-retry.event' }
  const chooses = (text: string) => matches(theCase, text)
  expect(['keys.after-retry.event', 'Keys.After-Retry', 'order', 'keys keep', ''].every(chooses)).toBe(true)
  expect(['keys.after', 'after-retry', 'keys.after-retry.command'].filter(chooses)).toEqual([])
  for (const each of suite) expect(suite.filter((other) => matches(other, each.id))).toEqual([each])
})
