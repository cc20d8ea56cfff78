import { spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { mkdtemp, rm } from 'node:fs/promises'
import { request, type IncomingMessage } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it, type TestContext } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { createDatabase } from '../package/service-database.js'
import { env, runWith } from '../support/commands.js'
import { need } from '../support/servers.js'
import { eventually } from '../support/wait.js'
import { buildExample } from './project.js'

const urls = await need('postgres', 'rabbitmq', 'kafka')

const HEADERS = { 'content-type': 'application/json', connection: 'close' }
const bodyOf = (id: string) => JSON.stringify({ id, account: 'a', cents: 100 })

if (urls) {
  const project = await mkdtemp(join(tmpdir(), 'waybill-nestjs-'))
  beforeAll(() => buildExample(project))
  afterAll(() => rm(project, { recursive: true, force: true }))

  /** The example with a database and a namespace of its own. */
  const deploy = async (context: TestContext, broker: string) => {
    const { database, url } = await createDatabase(context, urls.postgres)
    // The lab's user has the name of Waybill's schema, which would otherwise come first once it exists.
    await database.query(`alter database ${String(database.database)} set search_path = public`)
    const variables = { DATABASE_URL: url, BROKER_URL: broker, NAMESPACE: randomBytes(5).toString('hex'), PORT: '0' }
    const column = async (text: string) => (await database.query({ text, rowMode: 'array' })).rows.flat() as unknown[]

    async function start(...args: string[]) {
      const child = spawn(process.execPath, args, { cwd: project, env: { ...env, ...variables } })
      context.onTestFinished(() => void child.kill('SIGKILL'))
      const ended = once(child, 'close')
      let output = ''
      for (const stream of [child.stdout, child.stderr]) stream.on('data', (text: Buffer) => (output += String(text)))
      const prints = (text: string) => eventually(() => expect(output).toContain(text))
      await prints('Listening on')
      const address = String(/Listening on (\S+)/.exec(output)?.[1])
      const get = async (path: string) => (await fetch(address + path, { headers: HEADERS })).json()
      const charge = async (id: string) =>
        (await fetch(`${address}/charges`, { method: 'POST', headers: HEADERS, body: bodyOf(id) })).status
      return { child, ended, address, prints, get, charge, output: () => output.slice(output.indexOf('Listening on')) }
    }

    return {
      start,
      node: (...args: string[]) => runWith(variables, project, process.execPath, ...args),
      charges: () => column('select id from charges order by id'),
      outbox: () => column('select 1 from waybill.waybill_outbox'),
      /** Sends a charge whose handler then waits for a lock, until the returned function is called. */
      block: async (send: () => Promise<number>) => {
        await database.query('begin; lock table charges')
        expect(await send()).toBe(202)
        const waiting = `select 1 from pg_locks where relation = 'charges'::regclass and not granted
          and database = (select oid from pg_database where datname = current_database())`
        await eventually(async () => expect(await column(waiting)).toHaveLength(1))
        return () => database.query('commit')
      },
    }
  }

  describe.for(['rabbitmq', 'kafka'] as const)('examples/nestjs on %s, with Nest 11 as CommonJS', (broker) => {
    it('passes its own tests under Jest, which then ends by itself', async (context) => {
      const { node } = await deploy(context, urls[broker])
      const results: unknown = JSON.parse(
        await node('node_modules/jest/bin/jest.js', '--json', '--cacheDirectory=.jest'),
      )
      expect(results).toMatchObject({ numPassedTests: 2, numFailedTests: 0 })
    })

    it('at SIGTERM finishes its handler before the pool closes, and sends for as long as it serves', async (context) => {
      const { start, block, charges, outbox } = await deploy(context, urls[broker])
      const app = await start('dist/main')
      expect(await app.get('/health')).toMatchObject({ status: 'ok', info: { waybill: { state: 'healthy' } } })
      expect(await app.charge('')).toBe(400)
      const slow = request(`${app.address}/charges`, {
        method: 'POST',
        headers: { ...HEADERS, expect: '100-continue' },
      })
      await once(slow, 'continue')
      const unblock = await block(() => app.charge('running'))

      app.child.kill('SIGTERM')
      await eventually(async () => {
        expect(await app.get('/health')).toMatchObject({ error: { waybill: { status: 'down', state: 'stopping' } } })
      })
      expect(await app.charge('during the drain')).toBe(202)
      expect(app.output()).not.toContain('The pool is closed')
      await unblock()
      await app.prints('The pool is closed')
      const [response] = (await once(slow.end(bodyOf('after the pool')), 'response')) as [IncomingMessage]
      expect(response.resume().statusCode).toBe(202)
      expect(await app.ended).toEqual([null, 'SIGTERM'])
      expect(app.output()).not.toContain('[Waybill]')
      expect(await charges()).toEqual(['running'])
      expect(await outbox()).toEqual([])

      const next = await start('dist/main')
      const all = ['after the pool', 'during the drain', 'running']
      for (const id of all) await next.prints(`Receipt for "${id}"`)
      expect(await charges()).toEqual(all)
      expect(await next.get('/accounts/a')).toEqual({ cents: 300 })
    })
  })

  it('loses no message at SIGTERM without enableShutdownHooks', async (context) => {
    const { start, block, charges } = await deploy(context, urls.rabbitmq)
    const withoutHooks = "require('@nestjs/core').NestApplication.prototype.enableShutdownHooks = () => {}"
    const app = await start('--eval', `${withoutHooks}; require('./dist/main')`)
    const unblock = await block(() => app.charge('interrupted'))
    app.child.kill('SIGTERM')
    await app.ended
    await unblock()
    expect(await charges()).toEqual([])
    await (await start('dist/main')).prints('Receipt for "interrupted"')
    expect(await charges()).toEqual(['interrupted'])
  })

  it("lets the waybill command create the handlers' resources, with no lifecycle hook run", async (context) => {
    const { node, charges } = await deploy(context, urls.rabbitmq)
    const command = join('node_modules/waybill', manifest.bin.waybill)
    const applied = await node(command, 'topology', 'apply', '--app', 'dist/waybill.app.js', '--json')
    const text = JSON.stringify(JSON.parse(applied))
    for (const name of ['payments.charge', 'payments.total', 'receipts']) expect(text).toContain(name)
    await expect(charges()).rejects.toThrow('relation "charges" does not exist')
  })
}
