import { command, createBus, event, type Contract } from '@waybill/core'
import { applicationOf } from '@waybill/core/operating'
import {
  ignore,
  subscriptionOf,
  systemClock,
  type DeadLetterQueue,
  type Failure,
  type Message,
} from '@waybill/core/internal'
import { memory } from '@waybill/memory'
import { PassThrough } from 'node:stream'
import { setImmediate } from 'node:timers/promises'
import { assert, describe, expect, it, onTestFinished, vi } from 'vitest'
import { z } from 'zod'
import { waybill, type RunOptions } from '../run.fixture.js'

const charge = command('charge', { schema: z.unknown() })
const paid = event('paid', { schema: z.unknown() })
const HOUR = 3_600_000
const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore }

type Letter = Partial<Message & Failure>

/** An application whose resources exist, with a way to put letters straight into them. */
async function scene(letters: Letter[] = [], groups = ['mail']) {
  const inner = memory()
  const faults: Partial<DeadLetterQueue> = {}
  const transport: typeof inner = {
    ...inner,
    async connect(context) {
      const connection = await inner.connect(context)
      const open = connection.deadLetters.bind(connection)
      return Object.assign(connection, { deadLetters: (each: never) => Object.assign(open(each), faults) })
    },
  }
  const bus = createBus({ service: 'shop', transport })
  const handler = vi.fn()
  bus.handle(charge, { delivery: 'at-least-once' }, handler)
  for (const group of groups) bus.subscribe(paid, { delivery: 'at-least-once', group }, handler)
  const operator = await applicationOf(bus)?.connect()
  assert(operator)
  await operator.apply(ignore)
  const life = new AbortController()
  const connection = await inner.connect({
    service: 'test',
    logger,
    clock: systemClock,
    signal: life.signal,
    lost: ignore,
    report: ignore,
  })
  onTestFinished(async () => {
    life.abort()
    await operator.close()
    expect(handler).not.toHaveBeenCalled()
  })
  let written = 0
  async function bury(letter: Letter, contract: Contract = charge, group = '') {
    const n = ++written
    const { ref = `r${n}`, reason = 'permanent-error', error = 'declined', failedAt = Date.now(), ...message } = letter
    const base = { id: `m${n}`, type: contract.name, source: 'shop', sentAt: 0, headers: {}, body: Buffer.from('{}') }
    const failure = { ref, reason, error, failedAt, attempts: 1 }
    await connection.deadLetters(subscriptionOf(contract, undefined, group)).write({ ...base, ...message, failure })
  }
  for (const letter of letters) await bury(letter)
  const dlq = (args: string, runOptions?: RunOptions) =>
    waybill(['dlq', ...args.split(' ')], { app: { default: bus, paid }, ...runOptions })
  const refs = async (args = 'charge') => records((await dlq(`list ${args} --json`)).stdout).map(({ ref }) => ref)
  const backlog = async () => (await operator.stats()).subscriptions[0]?.backlog
  return { dlq, refs, bury, backlog, faults }
}

const records = (text: string) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line) as Record<string, unknown>)
const many = (length: number): Letter[] => Array.from({ length }, () => ({}))

describe('filters', () => {
  it.each([
    ['--id a', ['r1', 'r2']],
    ['--id a --id b', ['r1', 'r2', 'r3']],
    ['--ref r2', ['r2']],
    ['--reason expired', ['r2', 'r3']],
    ['--id a --reason expired', ['r2']],
    ['--older-than 1h', ['r1', 'r2']],
    ['--newer-than 1d', ['r2', 'r3']],
    ['--older-than 1h --newer-than 1d', ['r2']],
    ['--id b --ref r1', []],
    ['--key k1 --key k9', ['r1']],
    ['--key k2 --id a', []],
  ])('%s selects %j, to list and to purge', async (filter, selected) => {
    const { dlq, refs } = await scene([
      { id: 'a', key: 'k1', failedAt: Date.now() - 48 * HOUR },
      { id: 'a', failedAt: Date.now() - 2 * HOUR, reason: 'expired' },
      { id: 'b', key: 'k2', reason: 'expired' },
    ])
    expect(await refs(`charge ${filter}`)).toEqual(selected)
    await dlq(`purge charge --yes ${filter}`)
    expect(await refs()).toEqual(['r1', 'r2', 'r3'].filter((ref) => !selected.includes(ref)))
  })

  it("takes no letter for old whose time of failure is unknown, or only the broker's guess", async () => {
    const { refs } = await scene([{ failedAt: 0 }, { failedAt: Date.now() - 48 * HOUR, reason: 'moved-by-broker' }])
    expect(await refs('charge --older-than 1h')).toEqual([])
    expect(await refs('charge --older-than 1h --reason moved-by-broker')).toEqual(['r2'])
  })

  it.each([
    ...['--id', '--ref', '--key', '--reason', '--group', '--older-than', '--newer-than'].map((flag) => `${flag} `),
    '--id m1 --id --dry-run',
    '--reason expird',
    '--older-than 7',
    '--older-than 2d --newer-than 1d',
    'm1',
  ])('refuses "%s", and purges nothing', async (filter) => {
    const { dlq, refs } = await scene(many(1))
    expect(await dlq(`purge charge --yes --json ${filter}`)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('USAGE') as string,
    })
    expect(await refs()).toEqual(['r1'])
  })
})

describe('the group', () => {
  it("is the application's if it has just one", async () => {
    const { bury, refs } = await scene()
    await bury({}, paid, 'mail')
    expect(await refs('paid')).toEqual(['r1'])
  })

  it('must be named if there are several, and must exist', async () => {
    const { bury, refs, dlq } = await scene([], ['mail', 'audit'])
    await bury({}, paid, 'audit')
    expect((await dlq('list paid')).stderr).toContain('the groups mail, audit for "paid". Name one with --group.')
    expect([await refs('paid --group mail'), await refs('paid --group audit')]).toEqual([[], ['r1']])
    expect((await dlq('list paid --group adit --json')).stderr).toContain('"UNKNOWN_GROUP"')
  })
})

describe('list', () => {
  it('prints one heading and a row for each letter, up to the limit', async () => {
    const { dlq } = await scene(many(250))
    const lines = (await dlq('list charge --limit 230')).stdout.trimEnd().split('\n')
    expect(lines).toHaveLength(231)
    expect(lines[0]).toMatch(/^FAILED AT +REF +ID +REASON +ATTEMPTS +ERROR$/)
    expect(lines[230]).toMatch(/Z {2}r230 {2}m230 {2}permanent-error +1 {2}declined$/)
  })

  it.each([0, 1e18])('shows a letter that failed at %d, without the times that are unknown', async (failedAt) => {
    const { dlq } = await scene([{ failedAt, sentAt: 1e18 }])
    const [letter = {}] = records((await dlq('list charge --json')).stdout)
    expect(Object.keys(letter)).toEqual([
      'ref',
      'id',
      'type',
      'correlationId',
      'reason',
      'error',
      'attempts',
      'bodyBytes',
    ])
    expect((await dlq('list charge')).stdout).toMatch(/^- +r1 /m)
  })

  it('writes nothing more while its reader is busy, and Ctrl-C still ends it', async () => {
    const { dlq } = await scene(many(50))
    const stop = new AbortController()
    const onWrite = async () => {
      for (let turn = 0; turn < 100; turn++) await setImmediate()
      stop.abort()
      await new Promise(ignore)
    }
    const { code, stdout } = await dlq('list charge --json', { onWrite, signal: stop.signal })
    expect([code, records(stdout).length]).toEqual([130, 1])
  })

  it('stops quietly when its reader has gone', async () => {
    const { dlq } = await scene(many(50))
    const onWrite = () => Promise.reject(Object.assign(new Error('closed'), { code: 'EPIPE' }))
    expect(await dlq('list charge --json', { onWrite })).toMatchObject({ code: 0, stderr: '' })
  })
})

describe('show', () => {
  const hostile = 'a\x1b[2J\x07\r\x7f\x9b\u202e\u2066\nRef       forged'

  it.each(['list', 'show', 'list --json', 'show --json'])('%s lets no control character through', async (how) => {
    const letter = { id: hostile, key: hostile, error: hostile, headers: { note: hostile }, body: Buffer.from(hostile) }
    const { stdout } = await (await scene([letter])).dlq(`${how} charge`)
    expect(stdout).toContain('\\u202e')
    expect(stdout).toMatch(/^[ -~\n]+$/)
    expect(stdout).not.toMatch(/^Ref +forged/m)
    if (how === 'show --json') expect(records(stdout)).toMatchObject([{ ...letter, body: hostile }])
  })

  it('gives a body that is not UTF-8 as hex, as base64 and exactly', async () => {
    const body = Buffer.from([0xff, 0x1b, 0x41, 0x00])
    const { dlq } = await scene([{}, { body }])
    expect((await dlq('show charge --id m2')).stdout).toMatch(/4 bytes, not UTF-8\n +\| ff 1b 41 00 +\.\.A\.\n/)
    expect(records((await dlq('show charge --id m2 --json')).stdout)).toMatchObject([
      { bodyEncoding: 'base64', body: '/xtBAA==' },
    ])
    expect((await dlq('show charge --id m2 --raw')).bytes).toEqual(body)
  })

  it('writes exact bytes neither to a terminal nor for two letters', async () => {
    const { dlq } = await scene(many(2))
    expect(await dlq('show charge --ref r1 --raw', { terminal: true })).toMatchObject({ code: 2, stdout: '' })
    expect(await dlq('show charge --raw')).toMatchObject({ code: 2, stdout: '' })
  })

  it('ends with code 1 if a letter that was named is not there', async () => {
    const { dlq } = await scene(many(1))
    expect(await dlq('show charge --id nope')).toMatchObject({ code: 1, stdout: '' })
    expect(await dlq('show charge --id m1 --id nope')).toMatchObject({
      code: 1,
      stderr: 'No dead letter matches nope.\n',
    })
  })
})

describe('redrive', () => {
  it('moves the selected letters to the backlog, and a dry run moves none', async () => {
    const { dlq, refs, backlog } = await scene(many(3))
    expect((await dlq('redrive charge --dry-run')).stdout).toMatch(
      /^Would redrive 3 dead letters of "charge" on memory:\/\/private-[\da-f]{8}\.\n$/,
    )
    const { code, stdout } = await dlq('redrive charge --id m2 --json')
    expect(JSON.parse(stdout)).toEqual({
      action: 'redrive',
      contract: 'charge',
      dryRun: false,
      count: 1,
      complete: true,
    })
    expect([code, await refs(), await backlog()]).toEqual([0, ['r1', 'r3'], 1])
    expect((await dlq('redrive charge --id m2')).code).toBe(1)
  })

  it('warns of expired messages, unless it lifts their expiry', async () => {
    const { dlq, faults } = await scene([{ expiresAt: 1 }, { expiresAt: 1 }])
    const expiries: unknown[] = []
    faults.requeue = ({ expiresAt }) => Promise.resolve(void expiries.push(expiresAt))
    expect((await dlq('redrive charge --id m1')).stderr).toContain('1 had expired. Without --ignore-expiry')
    expect((await dlq('redrive charge --ignore-expiry')).stderr).toBe('')
    expect(expiries).toEqual([1, Date.UTC(9999, 0)])
  })

  it('prints progress on a long run, and the exact count after Ctrl-C', async () => {
    const { dlq, refs, backlog } = await scene(many(3000))
    let now = 0
    const stop = new AbortController()
    const { code, stdout, stderr } = await dlq('redrive charge --json', {
      signal: stop.signal,
      now: () => (now += 2000),
      onWrite: () => stop.abort(),
    })
    const { count, complete } = JSON.parse(stdout) as { count: number; complete: boolean }
    expect(stderr).toMatch(/^Redrove [\d,]+ of the [\d,]+ dead letters read so far/)
    expect([code, complete, await backlog(), (await refs()).length]).toEqual([130, false, count, 3000 - count])
    expect(count).toBeLessThan(3000)
  })

  it('counts what it did in a first page that fails', async () => {
    const { dlq, faults } = await scene(many(3))
    faults.requeue = ({ id }) => (id === 'm2' ? Promise.reject(new Error('disk full')) : Promise.resolve())
    const { code, stdout } = await dlq('redrive charge --json')
    expect([code, JSON.parse(stdout)]).toMatchObject([1, { count: 2, complete: false }])
  })

  it('says how far it got when the broker fails part-way', async () => {
    const { dlq, faults } = await scene(many(3000))
    faults.requeue = ({ id }) => (id === 'm3000' ? Promise.reject(new Error('disk full')) : Promise.resolve())
    const { code, stdout, stderr } = await dlq('redrive charge')
    expect([code, stdout, stderr]).toEqual([
      1,
      expect.stringMatching(/^Redrove at least 2,\d+/),
      expect.stringContaining('disk full'),
    ])
  })
})

describe('purge', () => {
  it('is refused with no terminal to ask on, though a dry run is not', async () => {
    const { dlq, refs } = await scene(many(1))
    expect((await dlq('purge charge --json', { stdin: 'y\n' })).stderr).toContain('"CONFIRMATION_REQUIRED"')
    expect((await dlq('purge charge --dry-run --yes')).stdout).toMatch(/^Would purge 1 dead letter /)
    expect(await refs()).toEqual(['r1'])
  })

  it.each(['n\n', '\n', 'yes please\n', ''])('takes %j for a no', async (stdin) => {
    const { dlq, refs } = await scene(many(1))
    const { code, stdout } = await dlq('purge charge --json', { stdin, terminal: true })
    expect([code, JSON.parse(stdout), await refs()]).toMatchObject([1, { count: 0, complete: false }, ['r1']])
  })

  it('takes Ctrl-C for a no', async () => {
    const { dlq, refs } = await scene(many(1))
    const stop = new AbortController()
    const onWrite = () => void setImmediate().then(() => stop.abort())
    const { code } = await dlq('purge charge', {
      stdin: new PassThrough(),
      terminal: true,
      signal: stop.signal,
      onWrite,
    })
    expect([code, await refs()]).toEqual([130, ['r1']])
  })

  it("spares a letter that arrives during the question, whatever its worker's clock says", async () => {
    const { dlq, refs, bury } = await scene(many(2))
    const stdin = new PassThrough()
    const onWrite = async (_: string, text: string) => {
      if (!text.startsWith('Delete 2 dead letters of "charge"')) return
      await bury({ id: 'm1', failedAt: Date.now() - HOUR })
      stdin.write('y\n')
    }
    const { code, stdout } = await dlq('purge charge', { stdin, terminal: true, onWrite })
    expect([code, stdout, await refs()]).toEqual([0, expect.stringMatching(/^Purged 2 /), ['r3']])
  })
})
