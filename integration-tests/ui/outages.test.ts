import { describe, expect, test } from 'vitest'
import { transportFromUrl } from 'waybill'
import { needPrivate } from '../support/servers.js'
import { proxyTo } from '../support/tcp-proxy.js'
import { Bank, charge } from './bank.js'
import { button, cell, goTo, needChromium, read, sees, textOf, type Open } from './browser.js'
import { RunningDashboard } from './dashboard.js'

const open = (await needChromium()) as Open
const servers = { rabbitmq: await needPrivate('rabbitmq'), kafka: await needPrivate('kafka') }

describe.runIf(open).each(['rabbitmq', 'kafka'] as const)('with %s', (name) => {
  const server = servers[name]

  test.runIf(server)('the page says that it is down, at the start and later, and recovers by itself', async () => {
    if (server === undefined) return
    // The lab's signal reaches only RabbitMQ's start script, and a Kafka client would go round a proxy.
    const proxy = name === 'rabbitmq' ? await proxyTo(server.url) : undefined
    const bank = await Bank.start(await transportFromUrl(proxy?.url ?? server.url))
    await bank.fail([charge('c1'), charge('c2')])
    await bank.worker.stop()
    await server.kill()

    const page = await open((await RunningDashboard.start(bank.app())).url)
    const outage = page.getByRole('alert').filter({ hasText: new RegExp(`^${name} at .* is down`, 'i') })
    async function isDown() {
      await outage.waitFor()
      for (const column of ['Backlog', 'Dead letters']) await textOf(cell(page, 'charge', column)).toBe('unknown')
      await textOf(cell(page, 'charge', 'State')).toBe('Not read')
    }
    async function isUp() {
      await outage.waitFor({ state: 'detached' })
      await textOf(cell(page, 'charge', 'Dead letters')).toBe('2')
    }

    await isDown()
    expect(await page.content()).not.toContain('waybill:waybill')
    await goTo(page, 'Dead letters')
    await button(page, 'Read dead letters').click()
    await sees(page, 'The read failed.')
    await goTo(page, 'Overview')
    await server.restart()
    await isUp()

    // A frozen server closes no connection.
    if (proxy) proxy.silence()
    else await server.signal('SIGSTOP')
    await isDown()
    if (proxy) proxy.restore()
    else await server.signal('SIGCONT')
    await isUp()
    await goTo(page, 'Dead letters')
    await read(page, '2 dead letters')
  })
})
