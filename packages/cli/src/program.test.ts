import { command, createBus } from '@waybill/core'
import { memory } from '@waybill/memory'
import { describe, expect, it } from 'vitest'
import { z } from 'zod'
import { waybill } from './run.fixture.js'

const charge = command('charge', { schema: z.object({ cents: z.int() }) })
const newBus = () => createBus({ service: 'shop', transport: memory() })

/** The help of a command, and of all below it. */
async function helps(path: string[] = []): Promise<{ path: string; text: string; leaf: boolean }[]> {
  const { code, stdout: text } = await waybill([...path, '--help'])
  expect(code).toBe(0)
  const listed = /^Commands:\n((?: .*\n)+)/m.exec(text)?.[1]?.match(/(?<=^ {2})[a-z]+/gm) ?? []
  const below = await Promise.all(listed.filter((name) => name !== 'help').map((name) => helps([...path, name])))
  return [{ path: path.join(' '), text, leaf: below.length === 0 }, ...below.flat()]
}

it('gives every command an example, and each that runs its exit codes and --json', async () => {
  const all = await helps()
  expect(all.map(({ path }) => path)).toEqual(expect.arrayContaining(['stats', 'dlq purge', 'send', 'compare']))
  for (const { path, text, leaf } of all) {
    expect(text, path).toMatch(new RegExp(`Examples?:\n {2}waybill ${path}`))
    if (leaf) expect(text, path).toMatch(/--json[^]*Exit codes:/)
  }
})

it('has the commands, arguments and flags of the committed list', async () => {
  const lines = (await helps()).map(({ text }) => {
    const flags = text.match(/(?<=^ {2})-\S+(?: [-<[]\S+)*/gm) ?? []
    return [/(?<=^Usage: ).*/.exec(text)?.[0], ...flags.map((flag) => `  ${flag}`)].join('\n')
  })
  await expect(`${lines.join('\n')}\n`).toMatchFileSnapshot('../../../api/command.txt')
})

describe('an error', () => {
  it('is one line of JSON on stderr under --json, also when the arguments are at fault', async () => {
    const { code, stdout, stderr } = await waybill(['stats', '--json'])
    const error = { code: 'USAGE', message: "required option '--app <file>' not specified" }
    expect([code, stdout, stderr]).toEqual([2, '', `${JSON.stringify({ error })}\n`])
  })

  it.each([[[]], [['--json']]])('spells out controls and bidi overrides, with %j', async (flags) => {
    const { stderr } = await waybill(['send', 'a\x1b[2J\x9b\u202eb', '{}', ...flags], { app: { default: newBus() } })
    expect(stderr).toContain('a\\u001b[2J\\u009b\\u202eb')
  })

  it('hides what the environment keeps secret when it quotes the application', async () => {
    const bus = createBus({ service: 'shop', transport: memory(), sends: [charge] })
    bus.use({
      send() {
        throw new Error('p@ss/word and tok-123456 fail on postgres://me:other@db')
      },
    })
    const env = { DATABASE_URL: 'postgres://me:p%40ss%2Fword@db', API_TOKEN: 'tok-123456' }
    const { stdout } = await waybill(['send', 'charge', '{"cents":1}'], { app: { default: bus }, env })
    expect(stdout).toContain('*** and *** fail on postgres://***@db')
  })

  it('is reported when stdout cannot be written', async () => {
    const full = Object.assign(new Error('no space left'), { code: 'ENOSPC' })
    const onWrite = (stream: string) => (stream === 'stdout' ? Promise.reject(full) : undefined)
    expect(await waybill(['compare'], { onWrite })).toMatchObject({ code: 2, stderr: 'error: no space left\n' })
  })
})

describe("the application's file", () => {
  it.each([
    [{}, 'app.js gives no bus. Export what createBus() returns'],
    [{ shop: newBus() }, 'Add: export default shop'],
    [{ default: { shop: newBus() } }, 'Add: export default shop'],
    [{ makeBus: newBus }, 'app.js gives no bus.'],
    [{ default: () => Promise.resolve({}) }, 'What app.js gives is not a bus.'],
    [{ default: class AppModule extends Object {} }, 'It is a class.'],
  ])('is refused if it gives no bus (%#)', async (app, reason) => {
    const { code, stderr } = await waybill(['stats', '--json'], { app })
    expect([code, stderr]).toEqual([2, expect.stringContaining('"code":"APP_INVALID"')])
    expect(stderr).toContain(reason)
  })

  it('makes known the contracts that it exports, by their own names', async () => {
    const app = { default: newBus(), Charge: charge, other: 1 }
    expect((await waybill(['send', 'charge', '{"cents":1}'], { app })).code).toBe(0)
    expect((await waybill(['send', 'Charge', '{}'], { app })).stderr).toContain('no contract "Charge". It has: charge.')
  })
})
