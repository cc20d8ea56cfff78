import { waybill } from '@waybill/cli/fixture'
import { afterAll, expect, it } from 'vitest'
import { command, createBus, PermanentError, type Bus } from 'waybill'
import type { Database } from 'waybill/postgres'
import { z } from 'zod'
import type { Assessment } from '../../packages/cli/src/check/assess.js'
import type { RunOptions } from '../../packages/cli/src/run.fixture.js'
import { Bank } from '../stores/bank.js'
import { emptyPGlite } from '../support/pglite.js'
import { untilCount } from '../support/wait.js'

const Post = command('post', {
  schema: z.object({ account: z.string(), cents: z.int() }),
  orderBy: ({ account }) => account,
})
const PARKING = { delivery: 'at-least-once', onDeadLetter: 'park-key' } as const

const database = await emptyPGlite()
afterAll(() => database.close())

const run = (bus: Bus, args: string, options?: RunOptions) =>
  waybill(args.split(' '), { app: { default: bus, Post }, ...options })

/** The account `ann` is parked at its first entry, with two more behind it. */
async function scene() {
  const bank = await Bank.on(database)
  const booked: number[] = []
  function ledger(on: Database = database) {
    const bus = bank.busWithStore({}, { database: on })
    bus.handle(Post, PARKING, ({ cents }) => {
      if (cents < 0) throw new PermanentError('negative')
      booked.push(cents)
    })
    return bus
  }
  const worker = ledger()
  await worker.start()
  for (const cents of [-1, 2, 3]) await worker.send(Post, { account: 'ann', cents })
  await expect.poll(async () => (await worker.stats()).subscriptions[0]?.parkedMessages).toBe(2)
  return { bank, booked, ledger }
}

it('dlq and stats show a parked key, and a repair resumes it in its order', async () => {
  const { booked, ledger } = await scene()
  expect(await run(ledger(), 'dlq list post')).toMatchObject({
    stdout: expect.stringMatching(/KEY +PARKED +REASON.*\n.* ann +2 +permanent-error/) as string,
    stderr: '',
  })
  expect((await run(ledger(), 'dlq show post')).stdout).toMatch(/Parked +2 messages behind it/)
  expect(JSON.parse((await run(ledger(), 'dlq list post --json')).stdout)).toMatchObject({ key: 'ann', parked: 2 })
  expect((await run(ledger(), 'stats')).stdout).toMatch(/PARKED KEYS +PARKED MESSAGES +PARKED FOR\npost +1 +2 +\d/)

  const stdin = (await run(ledger(), 'dlq show post --key ann --raw')).stdout.replace('-1', '1')
  expect((await run(ledger(), 'dlq redrive post --key ann --repair -', { stdin })).code).toBe(0)
  await untilCount('entries', booked, 3)
  expect(booked).toEqual([1, 2, 3])
})

it('a purge says that it resumes the key, and does', async () => {
  const { booked, ledger } = await scene()
  const notice = 'This purge resumes 1 parked key: 2 waiting messages will run without what it deletes.'
  expect((await run(ledger(), 'dlq purge post --dry-run')).stderr).toContain(notice)
  const { code, stderr } = await run(ledger(), 'dlq purge post', { terminal: true, stdin: 'y\n' })
  expect([code, stderr]).toEqual([0, expect.stringContaining(`${notice}\nDelete 1 dead letter`)])
  await untilCount('entries', booked, 2)
  expect(booked).toEqual([2, 3])
})

it('dlq lets no empty list pass for all letters, whichever application it is given', async () => {
  const { bank, ledger } = await scene()
  const withoutStore = await run(createBus(bank.options), 'dlq list post --json')
  expect([withoutStore.stdout, JSON.parse(withoutStore.stderr)]).toMatchObject([
    '',
    { warning: { contract: 'post', message: expect.stringContaining('has no store') as string } },
  ])
  expect((await run(bank.busWithStore(), 'dlq list post')).stdout).toMatch(/ann +2/)

  // This release cannot start until the letter is gone, so it must be able to see it.
  const withoutParking = bank.busWithStore()
  withoutParking.handle(Post, { delivery: 'at-least-once' }, () => undefined)
  expect((await run(withoutParking, 'dlq list post')).stdout).toContain('ann')

  const closed = await emptyPGlite()
  await closed.close()
  expect(await run(ledger(closed), 'dlq list post --json')).toMatchObject({ code: 2, stdout: '' })
})

it('check and asyncapi tell of park-key', async () => {
  const bus = (await Bank.on(database)).busWithStore()
  bus.handle(Post, PARKING, () => undefined)
  const checked = await run(bus, 'check --url nats://127.0.0.1:1 --offline --json')
  const { differences, notes } = JSON.parse(checked.stdout) as Assessment
  expect(differences.find(({ topic }) => topic === 'stuck-key')?.target).toContain('until its last attempt parks it')
  expect(differences.map(({ topic }) => topic)).not.toContain('dead-letter-listing')
  expect(notes.join()).toContain('Parked keys are in the store')
  const { operations } = JSON.parse((await run(bus, 'asyncapi')).stdout) as { operations: Record<string, object> }
  expect(Object.values(operations)).toMatchObject([{ 'x-waybill': { onDeadLetter: 'park-key', maxParked: 1_000_000 } }])
})
