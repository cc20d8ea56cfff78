/** Addresses as other tools write them, on the real servers. The security tests of each broker have those with TLS. */
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { connect, createServer, type AddressInfo } from 'node:net'
import { networkInterfaces } from 'node:os'
import { ignore } from '@waybill/core/internal'
import { describe, expect, onTestFinished, test } from 'vitest'
import { createBus, transportFromUrl } from 'waybill'
import { silentLogger } from '../../support/connection.js'
import { need } from '../../support/servers.js'

const urls = await need('kafka', 'rabbitmq', 'nats')
const hasIpv6 = Object.values(networkInterfaces()).some((all) => all?.some(({ address }) => address === '::1'))

/** A second address of the server: on IPv6's loopback, where the machine has that. */
async function otherAddressOf(port: number): Promise<string> {
  const proxy = createServer((client) => {
    const upstream = connect(port, '127.0.0.1').on('error', ignore)
    client.on('error', ignore).on('close', () => upstream.destroy())
    client.pipe(upstream).pipe(client)
  })
  await once(proxy.listen(0, hasIpv6 ? '::1' : '127.0.0.1'), 'listening')
  onTestFinished(() => void proxy.close())
  return `${hasIpv6 ? '[::1]' : '127.0.0.1'}:${(proxy.address() as AddressInfo).port}`
}

describe.runIf(urls)('a list of URLs with one node down', () => {
  const query = '?heartbeat=60&connection_timeout=30000&channel_max=100&frame_max=131072&auth_mechanism=plain'

  test.each([
    ['kafka', (host: string) => `PLAINTEXT://127.0.0.1:1, PLAINTEXT://${host}\n`],
    ['rabbitmq', (host: string) => `pyamqp://waybill:waybill@127.0.0.1:1//;pyamqp://waybill:waybill@${host}//${query}`],
    ['nats', (host: string) => `NATS://127.0.0.1:1,nats://${host}\r\n`],
  ] as const)('reaches %s', async (name, write) => {
    const host = await otherAddressOf(Number(new URL(urls?.[name] ?? '').port))
    const transport = await transportFromUrl(write(host))
    const bus = createBus({ service: 'test', namespace: randomUUID(), logger: silentLogger, transport })
    onTestFinished(() => bus.stop())
    await bus.start()
    expect(bus.health()).toMatchObject({ status: 'healthy' })
  })
})
