/** The dashboard as its own process: from the installed package, and in the demo. */
import { describe, expect, test } from 'vitest'
import { transportFromUrl } from 'waybill'
import { userProject } from '../cli/project.js'
import { PGLITE_FLAG, ROOT } from '../support/commands.js'
import { clearedAfterTest } from '../support/connection.js'
import { uniqueName } from '../support/fixture.js'
import { node, waybill, type Running } from '../support/installed-package.js'
import { need, withLongTimeouts } from '../support/servers.js'
import { eventually } from '../support/wait.js'
import { Bank, charge } from './bank.js'
import { button, cell, confirm, goTo, needChromium, read, sees, textOf, type Open } from './browser.js'

const urls = await need('rabbitmq')
const open = (await needChromium()) as Open
const { project, write } = await userProject()

const urlOf = ({ output }: Running) =>
  eventually(() => /http:\S+/.exec(output.stdout)?.[0] ?? expect.unreachable(output.stderr))

describe.runIf(urls && open)('as a process', () => {
  test('the installed command serves the page, logs a change as text, and ends at Ctrl-C', async () => {
    const [url, namespace] = [withLongTimeouts(urls?.rabbitmq ?? ''), uniqueName()]
    const bank = await Bank.start(clearedAfterTest(await transportFromUrl(url)), { namespace })
    await bank.fail([{ ...charge('c1'), memo: 'declined \u001b[2J' }])
    const app = await write(
      'bus.mjs',
      `import { command, createBus, transportFromUrl } from 'waybill'
       import { z } from 'zod'
       const bus = createBus({ service: 'bank', namespace: '${namespace}', transport: await transportFromUrl('${url}') })
       const Charge = command('charge', { schema: z.any(), orderBy: ({ account }) => account, partitions: 1 })
       bus.handle(Charge, { delivery: 'at-least-once' }, () => process.exit(9))
       export default bus`,
    )
    const running = waybill(project, 'ui', '--app', app, '--port', '0', '--allow-changes')
    const page = await open(await urlOf(running))
    await goTo(page, 'Dead letters')
    await read(page, '1 dead letter')
    await confirm(page, 'Purge 1', 'Purge 1 dead letter')
    await sees(page, 'Purged 1 dead letter.')
    expect(await bank.letters()).toEqual([])

    running.child.kill('SIGINT')
    const { code, stdout } = await running
    expect(code).toBe(130)
    expect(stdout).toMatch(
      /Z purge started: 1 dead letter of charge, errors like "declined \\u001b\[2J", asked by 127.0.0.1\n/,
    )
    expect(stdout).toMatch(/Z purge done: 1 of 1 dead letter of charge\n$/)
  })

  test('a wrong password ends the command, and is not printed', async () => {
    const url = Object.assign(new URL(urls?.rabbitmq ?? ''), { password: 'not-the-password' })
    const source = `import { createBus, transportFromUrl } from 'waybill'
      export default createBus({ service: 'bank', transport: await transportFromUrl('${url.href}') })`
    const { code, stdout, stderr } = await waybill(
      project,
      'ui',
      '--app',
      await write('wrong.mjs', source),
      '--port',
      '0',
    )
    expect([code, stdout, stderr.includes(url.password)]).toEqual([2, '', false])
  })

  test('the demo has traffic and dead letters, whose redrive succeeds', async () => {
    const running = node(ROOT, [PGLITE_FLAG, '--import', 'tsx', 'examples/payments/main.ts', '--ui'])
    const page = await open(await urlOf(running))
    await textOf(cell(page, 'payments.refund', 'Dead letters')).toBe('18')
    await textOf(cell(page, 'payments.charge-card', 'Parked keys')).toMatch(/^1\n/)
    await textOf(cell(page, 'payments.card-charged group reports', 'In flight')).not.toBe('0')
    await goTo(page, 'Dead letters')
    await read(page, '18 dead letters')
    await confirm(page, 'Redrive 14', 'Redrive 14 dead letters')
    await button(page, 'Redrive all 4').waitFor()
    await goTo(page, 'Overview')
    await textOf(cell(page, 'payments.refund', 'Dead letters')).toBe('4')
    running.child.kill('SIGINT')
    expect(await running).toMatchObject({ code: 0, stderr: '' })
  })
})
