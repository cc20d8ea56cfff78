import { PGlite } from '@electric-sql/pglite'
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { describe, expect, it, onTestFinished } from 'vitest'
import { command } from 'waybill'
import { migrationSql } from 'waybill/postgres'
import { ignore } from '@waybill/core/internal'
import { builtProgram } from '../support/builds.js'
import { range, reports, uniqueName } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { untilCount } from '../support/wait.js'
import { Bank, bothDatabases, Charge, Charged, Entry, ONE_TRY, poolOn } from './bank.js'

const urls = await need('postgres')

const fixture = (name: string) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8')

function runScript({ database }: Bank, script: string) {
  return database instanceof PGlite ? database.exec(script) : database.query(script)
}

it('never changes the SQL of version 1', () => {
  expect(migrationSql().startsWith(fixture('version-1-tables.sql'))).toBe(true)
})

describe.each(bothDatabases(urls?.postgres))('migrations on %s', (_, open) => {
  it('with migrate: false, refuses to start until the printed SQL has been applied', async () => {
    const bank = await open()
    const bus = bank.busWithStore({ migrate: false })
    const processed = reports('processed', bus)
    bus.handle(Charge, ONE_TRY, ({ n }, ctx) => ctx.publish(Charged, { n }))
    await expect(bus.start()).rejects.toMatchObject({ code: 'STORE_NOT_MIGRATED' })

    await runScript(bank, migrationSql({ schema: bank.schema }))
    await bus.start()
    await bus.send(Charge, { n: 1 })
    await untilCount('successes', processed, 1)
  })

  it('reads the rows that version 1 wrote', async () => {
    const bank = await open()
    const script = fixture('version-1-tables.sql') + fixture('version-1-rows.sql')
    await runScript(bank, script.replaceAll('"waybill"', bank.schema))
    const bus = bank.busWithStore({}, { namespace: 'fixture' })
    const duplicates = reports('duplicate', bus)
    const seen: object[] = []
    bus.handle(Charge, ONE_TRY, ({ n }, { tx }) => bank.book(tx, n))
    bus.handle(Entry, ONE_TRY, (entry, { id, key, headers, sentAt, correlationId, causationId }) =>
      seen.push({ entry, id, key, headers, sentAt, correlationId, causationId }),
    )
    bus.handle(command('bank.remind', { schema: Charge.schema, maxMessages: 10, maxBytes: 100_000 }), ONE_TRY, ignore)
    const [accepted, expired] = [reports('accepted', bus), reports('expired', bus)]
    await bus.start()
    await untilCount('rows sent', accepted, 3)
    await untilCount('expiries', expired, 1)
    expect(expired).toMatchObject([{ id: 'remind-1', expiresAt: new Date(1_700_000_002_000) }])
    await bus.send(Charge, { n: 1 })
    await untilCount('duplicates', duplicates, 1)
    await untilCount('entries', seen, 1)

    expect(accepted).toContainEqual({ contract: 'bank.charged', id: 'charged-1', key: undefined, duplicate: false })
    expect(seen).toEqual([
      {
        entry: { account: 'a💸', n: 7 },
        id: 'entry\0',
        key: 'a💸',
        headers: { tenant: 'é' },
        sentAt: new Date(1_700_000_000_000),
        correlationId: 'chain',
        causationId: 'charge-1',
      },
    ])
  })
})

if (urls) {
  it('lets twelve buses in four processes migrate at once, at every default isolation', async () => {
    const pool = poolOn(urls.postgres)
    const schemas = range(3).map(uniqueName)
    onTestFinished(() => pool.query(`drop schema if exists ${schemas.join()} cascade`).then(ignore))
    const program = await builtProgram(new URL('migrate-process.ts', import.meta.url))
    const children = range(4).map(() => fork(program, [urls.postgres, ...schemas]))
    onTestFinished(() => children.forEach((child) => child.kill()))
    const exits = Promise.all(children.map((child) => once(child, 'exit')))
    await Promise.all(children.map((child) => once(child, 'message')))
    for (const child of children) child.send('go')

    expect(await exits).toEqual(children.map(() => [0, null]))
    for (const schema of schemas) {
      expect((await pool.query(`select version from ${schema}.waybill_migrations`)).rows).toEqual([
        { version: 1 },
        { version: 2 },
        { version: 3 },
      ])
    }
  })

  it('works with only the rights that the manual grants, once the tables are there', async () => {
    const admin = poolOn(urls.postgres)
    const role = uniqueName()
    await admin.query(`create role ${role}`)
    onTestFinished(() => admin.query(`drop role ${role}`).then(ignore))
    const bank = await Bank.on(admin)
    const receipts = await bank.receipts()
    const manual = readFileSync(new URL('../../docs/reference/tables.md', import.meta.url), 'utf8')
    const grants = (manual.match(/^grant .*;$/gm) ?? [])
      .join('')
      .replaceAll('waybill to app', `${bank.schema} to ${role}`)
    await admin.query(migrationSql({ schema: bank.schema }) + grants)

    const bus = bank.busWithStore({}, { database: poolOn(urls.postgres, { options: `-c role=${role}` }) })
    bus.handle(Charge, ONE_TRY, ({ n }, ctx) => ctx.publish(Charged, { n }))
    await bus.start()
    await bus.send(Charge, { n: 1 })
    await untilCount('receipts', receipts, 1)
    expect(bus.health().problems).toEqual([])
  })
}
