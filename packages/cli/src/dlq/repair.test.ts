import { channel, createBus, PermanentError } from '@waybill/core'
import { ignore } from '@waybill/core/internal'
import { memory } from '@waybill/memory'
import { PassThrough } from 'node:stream'
import { describe, expect, it, onTestFinished } from 'vitest'
import { z } from 'zod'
import { waybill, type RunOptions } from '../run.fixture.js'

const schema = z.object({ account: z.string(), cents: z.number() })
const orderBy = ({ account }: { account: string }) => account
const Ledger = channel('ledger', { orderBy, commands: { post: { schema } } })
const Newer = channel('ledger', { orderBy, commands: { post: { schema }, close: { schema } } })
const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore }
const FIXED = '{"account":"Zoë","cents":5}'

/** Three dead letters: `m1` and `m2` of two accounts, and `m3` of a type that the application does not know. */
async function scene() {
  const transport = memory()
  const handled: object[] = []
  const bus = () => {
    const made = createBus({ service: 'bank', transport, logger })
    const post = (entry: z.infer<typeof schema>, { id }: { id: string }) => {
      if (entry.cents < 0) throw new PermanentError('negative')
      handled.push({ id, ...entry })
    }
    made.handle(Ledger, { delivery: 'at-least-once', unknownTypeHoldMs: 0 }, { post })
    return made
  }
  const worker = bus()
  onTestFinished(() => worker.stop())
  await worker.start()
  await worker.send(Ledger.commands.post, { account: 'Zoë', cents: -5 }, { id: 'm1', correlationId: 'chain' })
  await worker.send(Ledger.commands.post, { account: 'Bo', cents: -6 }, { id: 'm2' })
  await worker.send(Newer.commands.close, { account: 'Zoë', cents: 0 }, { id: 'm3' })
  const letters = async () => (await worker.stats()).subscriptions[0]?.deadLetters
  await expect.poll(letters).toBe(3)
  const dlq = (args: string, options?: RunOptions) =>
    waybill(['dlq', ...args.split(' ')], { app: { default: bus() }, ...options })
  return { dlq, handled, letters }
}

describe("a channel's letters", () => {
  it('show their type, key and correlation id', async () => {
    const { dlq } = await scene()
    const { stdout, stderr } = await dlq('list ledger --key Zoë')
    expect([stdout, stderr]).toEqual([
      expect.stringMatching(
        /ID +TYPE +KEY +REASON.*\n.*m1 +ledger.post +Zoë +permanent-error.*\n.*m3 +ledger.close +Zoë +unknown-type.*\n$/,
      ),
      '',
    ])
    expect((await dlq('show ledger --id m1')).stdout).toMatch(/Correlation +chain\nType +ledger.post\nKey +Zoë\nReason/)
    expect(JSON.parse((await dlq('list ledger --id m1 --json')).stdout)).toMatchObject({
      type: 'ledger.post',
      key: 'Zoë',
      correlationId: 'chain',
    })
  })

  it('are not found under one of its types', async () => {
    const { code, stderr } = await (await scene()).dlq('purge ledger.post --yes')
    expect([code, stderr]).toEqual([2, expect.stringContaining('Name the channel: ledger.')])
  })

  it('are not redriven with success for a key that has none', async () => {
    const { code, stderr } = await (await scene()).dlq('redrive ledger --key Zoe')
    expect([code, stderr]).toEqual([1, 'No dead letter matches Zoe.\n'])
  })
})

describe('--repair', () => {
  it.each([
    ['one line', FIXED],
    [
      'several lines, with a byte order mark and CRLF',
      '\ufeff\r\n{\r\n  "account": "Zoë",\r\n\r\n  "cents": 5\r\n}\r\n',
    ],
  ])('runs the letter with a payload of %s, and its own id', async (_, stdin) => {
    const { dlq, handled, letters } = await scene()
    const { code, stdout } = await dlq('redrive ledger --id m1 --repair - --json', { stdin })
    expect([code, JSON.parse(stdout)]).toMatchObject([
      0,
      { action: 'redrive', contract: 'ledger', count: 1, complete: true },
    ])
    await expect.poll(() => handled).toEqual([{ id: 'm1', account: 'Zoë', cents: 5 }])
    expect(await letters()).toBe(2)
  })

  describe.each(['', ' --dry-run'])('refuses%s', (flag) => {
    it.each([
      ['--key Zoë', FIXED, 'both match'],
      ['--id m1 --id m9', FIXED, 'also name m9'],
      ['--id m3', FIXED, 'no type "ledger.close", so no schema can check its payload'],
      ['--id m2', FIXED, 'another key'],
      ['--id m1', '{"account":"Zoë","cents":"5"}', 'payload.cents'],
      ['--id m1', '{"account":"Zoë","cents":9007199254740993}', 'cannot hold 9007199254740993 exactly'],
      ['--id m1', '{"account":"Zoë","cents":5,"cents":6}', 'Duplicate key'],
      ['--id m1', `${FIXED}\n${FIXED}`, 'not JSON'],
      ['--id m1', '\n', 'is empty'],
      ['--id m1', Buffer.from(FIXED, 'latin1'), 'not UTF-8'],
    ])('%s with %s, and leaves the letters', async (filter, stdin, reason) => {
      const { dlq, letters } = await scene()
      const { code, stdout, stderr } = await dlq(`redrive ledger ${filter} --repair -${flag}`, { stdin })
      expect([code, stdout, stderr, await letters()]).toEqual([2, '', expect.stringContaining(reason), 3])
    })
  })

  it('changes nothing in a dry run', async () => {
    const { dlq, letters } = await scene()
    const { code, stdout } = await dlq('redrive ledger --id m1 --repair - --dry-run', { stdin: FIXED })
    expect([code, stdout, await letters()]).toEqual([0, expect.stringContaining('Would redrive 1 dead letter'), 3])
  })

  it('fails if no letter matches', async () => {
    const { code, stdout } = await (
      await scene()
    ).dlq('redrive ledger --key nobody --repair - --json', { stdin: FIXED })
    expect([code, JSON.parse(stdout)]).toMatchObject([1, { count: 0 }])
  })

  it('selects its letter only when the input has ended', async () => {
    const { dlq } = await scene()
    const stdin = new PassThrough()
    const repairing = dlq('redrive ledger --key Zoë --repair -', { stdin })
    await dlq('purge ledger --id m3 --yes')
    stdin.end(FIXED)
    expect((await repairing).code).toBe(0)
  })
})
