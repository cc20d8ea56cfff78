import { transportFromUrl } from '@waybill/connect'
import { command, createBus, event, type Contract, type Store, type Transport } from '@waybill/core'
import { randomUUID } from 'node:crypto'
import { expect, it } from 'vitest'
import { z } from 'zod'
import { waybill, type RunOptions } from '../run.fixture.js'
import type { Report } from './report.js'

const schema = z.object({ key: z.string() })
const Charge = command('charge', { schema })
const Ordered = command('charge', { schema, orderBy: ({ key }) => key })
const Charged = event('charged\u202e', { schema })

const freshUrl = () => `memory://${randomUUID()}`

function commandsFor(transport: Transport, ...sends: Contract[]) {
  const app = { default: createBus({ service: 'shop', transport, sends, provision: false }) }
  return (args: string, runOptions?: RunOptions) => waybill(['topology', ...args.split(' ')], { app, ...runOptions })
}

const statesOf = ({ stdout }: { stdout: string }) => [
  ...new Set((JSON.parse(stdout) as Report).resources.map(({ state }) => state)),
]

it('foresees that apply cannot go ahead where the tables are left to another tool', async () => {
  const session = { tables: () => Promise.resolve('blocked'), outbox: () => ({}), stop: () => Promise.resolve() }
  const store = { kind: 'store', open: () => session } as unknown as Store
  const app = { default: createBus({ service: 'shop', transport: await transportFromUrl(freshUrl()), store }) }
  for (const action of ['plan', 'apply', 'check']) {
    const { code, stdout } = await waybill(['topology', action], { app })
    expect([code, stdout]).toEqual([1, expect.stringContaining('apply migrationSql() yourself')])
  }
})

it('--url, or else WAYBILL_ADMIN_URL, takes the place of the broker', async () => {
  const [inVariable, inOption] = [freshUrl(), freshUrl()]
  const topology = commandsFor(await transportFromUrl(freshUrl()), Charge)
  const env = { WAYBILL_ADMIN_URL: inVariable }
  const codes = async () => [
    (await topology('check')).code,
    (await topology(`check --url ${inVariable}`)).code,
    (await topology(`check --url ${inOption}`)).code,
  ]
  await topology(`apply --url ${inOption}`, { env })
  expect(await codes()).toEqual([1, 1, 0])
  await topology('apply', { env })
  expect(await codes()).toEqual([1, 0, 0])
})

it('one conflict keeps apply from creating anything', async () => {
  const transport = await transportFromUrl(freshUrl())
  await commandsFor(transport, Charge)('apply')
  const topology = commandsFor(transport, Charged, Ordered)
  const { code, stdout } = await topology('apply')
  expect(code).toBe(1)
  expect(stdout).toMatch(/^conflict .*, for charge\nNothing was created/m)
  const plan = await topology('plan --json')
  expect([plan.code, statesOf(plan)]).toEqual([1, ['missing', 'conflict', 'present']])
})

it('a refusal fails all three commands, and is named', async () => {
  const memory = await transportFromUrl(freshUrl())
  const transport = { ...memory, capabilities: { ...memory.capabilities, caps: undefined } }
  const topology = commandsFor(transport, command('capped', { schema, maxMessages: 5 }))
  for (const action of ['plan', 'apply', 'check']) {
    const { code, stdout } = await topology(action)
    expect(code).toBe(1)
    expect(stdout).toMatch(/^refused +"capped" sets maxMessages/m)
  }
})

it('an apply that fails halfway says what it created, and the next goes on from there', async () => {
  const memory = await transportFromUrl(freshUrl())
  const connect: Transport['connect'] = async (context) => {
    const connection = await memory.connect(context)
    const { topology } = connection
    const apply = topology.apply.bind(topology)
    topology.apply = (each) => (each.name.startsWith('charged') ? Promise.reject(new Error('quota')) : apply(each))
    return connection
  }
  const failed = await commandsFor({ ...memory, connect }, Charge, Charged)('apply --json')
  expect([failed.code, statesOf(failed)]).toEqual([2, ['created', 'missing']])
  expect(JSON.parse(failed.stdout)).toMatchObject({ ok: false })
  expect(failed.stderr).toContain('quota')
  expect(statesOf(await commandsFor(memory, Charge, Charged)('apply --json'))).toEqual(['present', 'created'])
})

it('names stay text, and only a terminal gets colour', async () => {
  const topology = commandsFor(await transportFromUrl(freshUrl()), Charged)
  const { stdout } = await topology('plan')
  expect(stdout).toContain('charged\\u202e')
  expect(stdout).not.toContain('\x1b')
  expect((await topology('plan', { terminal: true })).stdout).toContain('\x1b[32mcreate')
})

it("an admin's broker that cannot be reached is named without its password", async () => {
  const topology = commandsFor(await transportFromUrl(freshUrl()), Charge)
  const env = { WAYBILL_ADMIN_URL: 'amqp://admin:hunter2-secret@127.0.0.1:1' }
  const { code, stdout, stderr } = await topology('check', { env })
  expect([code, stdout]).toEqual([2, ''])
  expect(stderr).toContain('amqp://127.0.0.1:1')
  expect(stderr).not.toContain('hunter2')
})
