/** What the dashboard's server refuses, logs and hides, on the memory broker. */
import { waybill } from '@waybill/cli/fixture'
import { once } from 'node:events'
import { request, type IncomingMessage } from 'node:http'
import { text } from 'node:stream/consumers'
import { gzipSync } from 'node:zlib'
import { describe, expect, it } from 'vitest'
import { CodecUnavailableError, command, createBus, PermanentError, type Codec } from 'waybill'
import { memory } from 'waybill/memory'
import { z } from 'zod'
import type { Search } from '../../packages/ui/src/protocol.js'
import { silentLogger } from '../support/connection.js'
import { range, reports, stoppedAfterTest } from '../support/fixture.js'
import { changed, withDeadLetters } from '../support/transports.js'
import { eventually, untilCount } from '../support/wait.js'
import { Bank, charge, Charge, holdingRequeues } from './bank.js'
import { ALL, RunningDashboard } from './dashboard.js'

const CHANGES = ['--allow-changes']

async function withLetters(
  count: number,
  ...options: [args?: string[], Parameters<typeof RunningDashboard.start>[2]?]
) {
  const bank = await Bank.start()
  await bank.fail(range(count).map((n) => charge(`c${n}`)))
  const dashboard = await RunningDashboard.start(bank.app(), ...options)
  return { bank, dashboard, subscription: await dashboard.subscriptionOf('charge') }
}

/** `fetch` would not send these headers. */
async function ask({ origin }: RunningDashboard, line: string, headers: Record<string, string> = {}, body = '{}') {
  const [method, path] = line.split(' ')
  const sent = request(origin, { method, path, headers, agent: false }).end(method === 'POST' ? body : undefined)
  const [response] = (await once(sent, 'response')) as [IncomingMessage]
  return { status: response.statusCode, headers: response.headers, text: await text(response) }
}

describe('access', () => {
  it('is on loopback, with a new token at each start, which every call needs', async () => {
    const { bank, dashboard } = await withLetters(0)
    const other = await RunningDashboard.start(bank.app())
    expect(dashboard.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#token=[\w-]{32}$/)
    for (const authorization of ['', 'Bearer ', `Bearer ${other.token}`, dashboard.token]) {
      expect(await ask(dashboard, 'POST /api/app', { authorization })).toMatchObject({ status: 401 })
    }
    expect(await ask(dashboard, `POST /api/app?token=${dashboard.token}`)).toMatchObject({ status: 401 })
    expect(await dashboard.call('app', {})).toMatchObject({ service: 'bank' })
  })

  it('refuses a foreign host and another site, even with the token', async () => {
    const { dashboard } = await withLetters(0, ['--allow-host', 'Ops.example'])
    const authorization = `Bearer ${dashboard.token}`
    const statusWith = async (headers: Record<string, string>, line = 'POST /api/app') =>
      (await ask(dashboard, line, { authorization, ...headers })).status
    for (const host of ['evil.example', 'localhost.evil.example', 'evil.example@localhost', '192.0.2.1']) {
      expect([await statusWith({ host }), await statusWith({ host }, 'GET /')], host).toEqual([403, 403])
    }
    for (const host of ['localhost:9000', '[::1]', 'ops.example']) expect(await statusWith({ host }), host).toBe(200)
    for (const origin of ['https://evil.example', 'http://127.0.0.1:1', 'null']) {
      expect([await statusWith({ origin }), await statusWith({ origin }, 'OPTIONS /api/app')]).toEqual([403, 403])
    }
    expect(await statusWith({ host: 'ops.example', origin: 'https://ops.example' })).toBe(200)
    for (const site of ['cross-site', 'same-site']) {
      const from = (destination: string) => ({ 'sec-fetch-site': site, 'sec-fetch-dest': destination })
      expect(await statusWith(from('document'))).toBe(403)
      expect(await statusWith(from('iframe'), 'GET /')).toBe(403)
      expect(await statusWith(from('document'), 'GET /')).toBe(200)
    }
  })

  it('serves nothing of the application without the token, and everything under a strict policy', async () => {
    const { dashboard } = await withLetters(0)
    for (const path of ['/', '/page.js', '/page.css', '/api/app', '/../package.json']) {
      const { headers, text } = await ask(dashboard, `GET ${path}`)
      expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self'; style-src 'self';/)
      expect(text).not.toMatch(new RegExp(`bank|${dashboard.token}`))
    }
  })

  it('is read-only by default', async () => {
    const { bank, dashboard, subscription } = await withLetters(1)
    const { id: listing } = await dashboard.read(subscription)
    for (const action of ['redrive', 'purge'] as const) {
      await expect(dashboard.call('change', { listing, action, count: 1 })).rejects.toThrow(/^403 .*--allow-changes/)
    }
    expect([await bank.letterIds(), dashboard.log]).toEqual([['c0'], []])
  })

  it('refuses a request that is too large or is no JSON, and goes on', async () => {
    const { dashboard } = await withLetters(0)
    const authorization = `Bearer ${dashboard.token}`
    const large = { authorization, 'content-length': '9000000' }
    expect(await ask(dashboard, 'POST /api/read', large)).toMatchObject({ status: 413 })
    expect(await ask(dashboard, 'POST /api/read', { authorization }, '{')).toMatchObject({ status: 400 })
    expect(await ask(dashboard, 'POST /api/constructor', { authorization })).toMatchObject({ status: 404 })
    expect(await dashboard.call('overview', {})).toMatchObject({ brokers: [{ name: 'memory' }] })
  })

  it.each([
    ['--port 70000', 'Expected 0 to 65535'],
    ['--allow-host https://ops.example', 'no scheme or port'],
    ['--host localhost:80', 'no scheme or port'],
    ['--host --allow-changes', 'Expected a host name'],
    ['--port TAKEN', 'the port is in use. Give another --port'],
  ])('explains %s', async (args, message) => {
    const { bank, dashboard } = await withLetters(0)
    const given = args.replace('TAKEN', new URL(dashboard.origin).port).split(' ')
    const { code, stderr } = await waybill(['ui', ...given], { app: { default: bank.app() } })
    expect([code, stderr]).toEqual([2, expect.stringContaining(message)])
  })

  it('hides credentials in errors, headers and outages', async () => {
    const env = { GATEWAY_TOKEN: 'from-the-environment' }
    const leak = 'postgres://app:hunter2@db/bank refused from-the-environment'
    const bank = await Bank.start()
    const headers = {
      Authorization: 'Basic c2VjcmV0',
      'x-api-key': 'k-1',
      callback: 'https://u:hunter2@h',
      author: 'ada',
    }
    await bank.fail([{ ...charge('c1'), memo: leak }], { headers })
    const fail = () => Promise.reject(new Error(leak))
    const app = bank.app(changed(bank.transport, () => ({ ping: fail, stats: fail })))
    const dashboard = await RunningDashboard.start(app, [], { env })
    const listing = await dashboard.read(await dashboard.subscriptionOf('charge'))
    const { ref } = (await bank.letters())[0] ?? expect.unreachable()
    const { letter } = await dashboard.call('letter', { listing: listing.id, ref })

    expect(letter?.error).toBe('postgres://***@db/bank refused ***')
    expect(Object.fromEntries(letter?.headers ?? [])).toEqual({
      Authorization: '***',
      'x-api-key': '***',
      callback: 'https://***@h',
      author: 'ada',
    })
    const shown = JSON.stringify([listing, await dashboard.call('overview', {})])
    expect(shown).toContain('refused ***')
    expect(shown).not.toMatch(/hunter2|from-the-environment/)
  })
})

describe('dead letters', () => {
  it('are scanned only for a read, and no handler runs', async () => {
    const bank = await Bank.start()
    await bank.fail([charge('c1')])
    await bank.worker.stop()
    const sender = stoppedAfterTest(bank.sender())
    await sender.start()
    await sender.send(Charge, charge('c2'))
    let scans = 0
    const counting = withDeadLetters(bank.transport, (real) => ({ scan: () => (scans++, real.scan()) }))
    const dashboard = await RunningDashboard.start(bank.app(counting))
    const subscription = await dashboard.subscriptionOf('charge')
    await dashboard.read(subscription)
    await eventually(async () => {
      await dashboard.call('state', { subscription, search: ALL })
      expect((await dashboard.call('overview', {})).timesMs.length).toBeGreaterThan(5)
    })
    expect(scans).toBe(1)
    expect((await dashboard.call('overview', {})).subscriptions[0]).toMatchObject({ backlog: 1, deadLetters: 1 })
  })

  it.each([
    ['id', 'a1', ['a1']],
    ['key', 'ada ', []],
    ['payload', ' C:\\temp\n', ['a1']],
    ['any', 'permanent-error', ['a1', 'a10', 'c0']],
    ['id', 'a', []],
    ['key', 'ada', ['a1']],
    ['payload', 'ADA', ['a1', 'a10']],
    ['payload', '"cents":7', ['a10']],
    ['payload', 'gateway', []],
    ['any', 'timed out on a10', ['a10']],
  ] as [Search['field'], string, string[]][])('match a search of the %s for %j', async (field, text, ids) => {
    const { bank, dashboard, subscription } = await withLetters(1, CHANGES)
    await bank.fail([{ ...charge('a1', 'ada'), memo: 'C:\\temp' }, charge('a10', 'ada-2', 7)])
    const { id: listing, matched: count, scanned } = await dashboard.read(subscription, { field, text })
    expect([count, scanned]).toEqual([ids.length, 3])
    if (count > 0) await dashboard.call('change', { listing, action: 'purge', count })
    await dashboard.outcome(subscription)
    expect(await bank.letterIds()).toEqual(['a1', 'a10', 'c0'].filter((id) => !ids.includes(id)))
  })

  it('stay unless the count, the listing and every field of a change are right', async () => {
    const { bank, dashboard, subscription } = await withLetters(3, CHANGES)
    const { id: listing } = await dashboard.read(subscription)
    const { ref } = (await bank.letters())[0] ?? expect.unreachable()
    const purge = (request: object) => dashboard.call('change', { listing, action: 'purge', count: 3, ...request })
    await expect(purge({ count: 2 })).rejects.toThrow('409 The selection has 3 dead letters.')
    await expect(purge({ group: 'none' })).rejects.toThrow('409 The selection has 0')
    await expect(purge({ refs: [ref] })).rejects.toThrow(/^400 .*refs/)
    await expect(purge({ payload: '{}' })).rejects.toThrow(/^400/)
    const correct = (payload: string) => purge({ action: 'redrive', ref, count: 1, payload })
    await expect(correct('{"id":"c0","account":"c0","cents":9007199254740993}')).rejects.toThrow('cannot hold')
    await expect(correct('{"id":"c0","account":"other","cents":1}')).rejects.toThrow('has another key')
    expect([(await bank.letters()).length, dashboard.log]).toEqual([3, []])

    await purge({ ref, count: 1 })
    await dashboard.outcome(subscription)
    await expect(purge({ count: 2 })).rejects.toThrow(/^410/)
    expect(await bank.letterIds()).toEqual(['c1', 'c2'])
  })

  it('that someone else has taken are not counted as changed, and the listing is dropped', async () => {
    const { bank, dashboard, subscription } = await withLetters(3, CHANGES)
    const { id: listing } = await dashboard.read(subscription)
    await bank.worker.deadLetters(Charge).purge({ ids: ['c1'] })
    await dashboard.call('change', { listing, action: 'purge', count: 3 })
    expect(await dashboard.outcome(subscription)).toMatchObject({ state: 'done', count: 2, total: 3 })
    expect(await dashboard.call('state', { subscription, search: ALL })).not.toHaveProperty('listing')
  })

  it('take one task at a time, which Ctrl-C cancels and logs, with nothing lost', async () => {
    const bank = await Bank.start()
    await bank.fail(range(1200).map((n) => charge(`c${n}`)))
    bank.gatewayDown = false
    const { transport, held, release } = holdingRequeues(bank.transport)
    const dashboard = await RunningDashboard.start(bank.app(transport), CHANGES)
    const subscription = await dashboard.subscriptionOf('charge')
    const request = { listing: (await dashboard.read(subscription)).id, action: 'redrive', count: 1200 } as const
    await dashboard.call('change', request)
    await untilCount('requeues', held, 1)
    await expect(dashboard.call('change', request)).rejects.toThrow(/^409 Other work/)
    await expect(dashboard.call('read', { subscription, search: ALL })).rejects.toThrow(/^409 Other work/)

    const stopped = dashboard.stop()
    await eventually(() => expect(dashboard.call('app', {})).rejects.toThrow())
    release()
    expect(await stopped).toMatchObject({ code: 130 })
    expect(dashboard.log).toMatchObject([
      { state: 'started', action: 'redrive', contract: 'charge', confirmed: 1200, client: '127.0.0.1' },
      { state: 'cancelled', count: held.length },
    ])
    await untilCount('bookings', bank.booked, held.length)
    expect(await bank.letters()).toHaveLength(1200 - held.length)
    expect(held.length).toBeLessThan(1200)
  })

  it('are not changed if that cannot be logged', async () => {
    const closed = Object.assign(new Error('the reader has gone'), { code: 'EPIPE' })
    const onWrite = (_: string, line: string) => (line.includes('"change"') ? Promise.reject(closed) : undefined)
    const { bank, dashboard, subscription } = await withLetters(1, CHANGES, { onWrite })
    await dashboard.call('change', { listing: (await dashboard.read(subscription)).id, action: 'purge', count: 1 })
    expect((await dashboard.outcome(subscription)).error).toContain('no change can be logged')
    expect(await bank.letterIds()).toEqual(['c0'])
  })
})

it('describes the application though a JSON Schema of it is not JSON', async () => {
  const jsonSchema = { input: () => ({ const: 5n }) }
  const schema = {
    '~standard': { version: 1, vendor: 'acme', validate: (value: unknown) => ({ value }), jsonSchema },
  } as const
  const bus = createBus({ service: 'own', transport: memory(), sends: [command('own', { schema })] })
  const { routes } = await (await RunningDashboard.start(bus)).call('app', {})
  expect(routes[0]?.contracts[0]?.schemas[0]?.warnings).toEqual([
    expect.stringContaining('Its schema has no JSON Schema'),
  ])
})

it('shows a body that its codec cannot read in hex, and fails a search of payloads while a registry is down', async () => {
  let decode: Codec['decode'] = () => 1
  const codec: Codec = {
    contentType: 'application/x-own',
    encode: () => gzipSync('1'),
    decode: (...args) => decode(...args),
  }
  const Own = command('own', { schema: z.int(), codec })
  const transport = memory()
  function app() {
    const bus = createBus({ service: 'own', transport, logger: silentLogger })
    bus.handle(Own, { delivery: 'at-least-once' }, () => Promise.reject(new PermanentError('no')))
    return bus
  }
  const worker = stoppedAfterTest(app())
  const failures = reports('dead-lettered', worker)
  await worker.start()
  await Promise.all([worker.send(Own, 1), worker.send(Own, 1)])
  await untilCount('dead letters', failures, 2)
  const dashboard = await RunningDashboard.start(app())
  const subscription = await dashboard.subscriptionOf('own')

  let calls = 0
  decode = () => Promise.reject(new CodecUnavailableError(`the registry is down (${++calls})`))
  const { id: listing, groups } = await dashboard.read(subscription)
  const { rows } = await dashboard.call('rows', { listing, group: groups[0]?.id ?? '' })
  expect([rows.length, calls]).toEqual([2, 1])
  const { letter } = await dashboard.call('letter', { listing, ref: rows[0]?.ref ?? '' })
  expect([letter?.body.form, letter?.body.text.slice(0, 8), letter?.body.problem]).toEqual([
    'hex',
    '1f 8b 08',
    expect.stringContaining('registry is down'),
  ])
  await expect(dashboard.read(subscription, { field: 'payload', text: '1' })).rejects.toThrow(
    'Cannot search the payloads',
  )
})
