import { once } from 'node:events'
import { connect, createServer, type AddressInfo } from 'node:net'
import { expect, onTestFinished, test } from 'vitest'
import { command, createBus, transportFromUrl } from 'waybill'
import { z } from 'zod'
import { clearedAfterTest, silentLogger } from '../../support/connection.js'
import { range, stoppedAfterTest, uniqueName } from '../../support/fixture.js'
import { need, withLongTimeouts } from '../../support/servers.js'
import { eventually } from '../../support/wait.js'
import { foreignQueueOn } from '../all/bare-clients.js'

const url = (await need('rabbitmq'))?.rabbitmq ?? ''

/** amqplib writes only UTF-8 into AMQP's strings, where .NET's client writes any bytes. This turns a DEL after `id:` into 0xC8. */
async function rewritingUrl(): Promise<string> {
  const proxied = new URL(url)
  const port = Number(proxied.port)
  const server = createServer((client) => {
    const broker = connect(port, '127.0.0.1')
    client.on('data', (chunk: Buffer) => {
      broker.write(Buffer.from(chunk.toString('latin1').replaceAll('id:\x7f', 'id:\xc8'), 'latin1'))
    })
    client.on('error', () => broker.destroy()).on('close', () => broker.destroy())
    broker.on('error', () => client.destroy()).pipe(client)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  proxied.port = String((server.address() as AddressInfo).port)
  return proxied.href
}

test.runIf(url)(
  'bytes in strings and long integers are read exactly, wherever a read ends in their frame',
  async () => {
    const queue = await foreignQueueOn.rabbitmq(await rewritingUrl())
    const transport = clearedAfterTest(await transportFromUrl(withLongTimeouts(url)))
    const bus = stoppedAfterTest(createBus({ service: 's', namespace: uniqueName(), transport, logger: silentLogger }))
    const In = command('in', { schema: z.int(), existing: queue.existing })
    const seen: unknown[][] = []
    bus.handle(In, { delivery: 'at-least-once' }, (n, { id, headers }) => {
      seen[n] = [id, headers.text, headers.long]
    })

    await queue.send({ body: '0', headers: { text: 'id:\x7f', long: 1 }, properties: { messageId: 'id:\x7f' } })
    const longOf = (n: number) => 2n ** 62n + BigInt(n)
    const large = range(40).map((n) => ({
      body: String(n + 1),
      headers: { pad: 'x'.repeat(20_000), long: { '!': 'long', value: longOf(n) } },
      properties: { messageId: 'm' },
    }))
    await queue.send(...large)
    await bus.start()
    const expected = [['id:\ufffddcc8', 'id:\udcc8', '1'], ...range(40).map((n) => ['m', undefined, String(longOf(n))])]
    await eventually(() => expect(seen).toEqual(expected))
  },
)
