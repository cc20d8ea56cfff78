import { once } from 'node:events'
import { connect, createServer, type AddressInfo, type Socket } from 'node:net'
import { ignore, partitionFor } from '@waybill/core/transport'
import { startServer, type Server } from '@waybill/lab'
import { describe, expect, test, type TestContext } from 'vitest'
import { command, PermanentError } from 'waybill'
import { z } from 'zod'
import { busesOf, lettersIn } from './limits-rig.js'
import { eventually, range } from './support.js'
import { need } from '../../support/servers.js'

const KIB = 1024
const schema = z.object({ n: z.int(), key: z.string().default('k'), pad: z.string().default('') })
const delivery = 'at-least-once'
const PATIENT = 'requestTimeoutMs=90000&leaseMs=180000'

const ordered = (name: string, partitions: number) => command(name, { schema, orderBy: ({ key }) => key, partitions })
const keysOf = (partitions: number) =>
  range(partitions).map((partition) =>
    String(range(2000).find((n) => partitionFor(String(n), partitions) === partition)),
  )

async function serverWith({ onTestFinished }: TestContext, limits = ''): Promise<Server> {
  const server = await startServer('nats', { configuration: `write_deadline: "90s"\n${limits}` })
  onTestFinished(() => server.stop())
  return server
}

/** A way to the server on which the client can be made to stop reading, as on a slow network. */
async function slowLink({ onTestFinished }: TestContext, server: Server) {
  const upstreams: Socket[] = []
  const proxy = createServer((socket) => {
    const upstream = connect(server.port, '127.0.0.1').on('error', ignore)
    upstreams.push(upstream)
    upstream.on('data', (bytes) => socket.write(bytes)).on('close', () => socket.end())
    socket.on('error', ignore).on('close', () => upstream.destroy())
    socket.pipe(upstream)
  })
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void proxy.close(ignore))
  return {
    url: `nats://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    async stalledDuring(work: () => Promise<unknown>) {
      for (const upstream of upstreams) upstream.pause()
      await work()
      for (const upstream of upstreams) upstream.resume()
    },
  }
}

describe.runIf(await need('nats'))('a NATS bus that reads slowly', () => {
  test('is not cut off by 200 KiB in each partition of eight ordered contracts', async (context) => {
    const server = await serverWith(context)
    const link = await slowLink(context, server)
    const { start } = busesOf(context)
    const contracts = range(8).map((n) => ordered(`post${n}`, 64))
    let handled = 0
    await start(`${link.url}?${PATIENT}`, (bus) => {
      for (const contract of contracts)
        bus.handle(contract, { delivery }, () => {
          handled++
        })
    })
    const sender = await start(server.url)
    const pad = 'x'.repeat(200 * KIB)
    await link.stalledDuring(async () => {
      for (const contract of contracts)
        await Promise.all(keysOf(64).map((key) => sender.send(contract, { n: 0, key, pad })))
    })
    expect(await server.logs()).not.toContain('Slow Consumer')
    await eventually(() => expect(handled).toBe(512))
  })

  test('keeps backlogs, retries and scans within maxPendingBytes, in order and with one run each', async (context) => {
    const server = await serverWith(context, 'max_pending: 2MB')
    const { start } = busesOf(context)
    const [Post, Pay] = [ordered('post', 8), command('pay', { schema })]
    const sizes = [0, 900, 3, 70, 0, 300].map((kib) => 'x'.repeat(kib * KIB))
    const url = `${server.url}?maxPendingBytes=${2048 * KIB}`
    const sender = await start(url)
    for (const [n, pad] of sizes.entries()) {
      await Promise.all(keysOf(8).flatMap((key) => [sender.send(Post, { n, key, pad }), sender.send(Pay, { n, pad })]))
    }
    const posted = new Map(keysOf(8).map((key) => [key, new Array<number>()]))
    let runs = 0
    let letters = 0
    const worker = await start(url, (bus) => {
      bus.on('dead-lettered', () => letters++)
      bus.handle(Post, { delivery }, ({ key, n }) => void posted.get(key)?.push(n))
      bus.handle(Pay, { delivery, retry: { attempts: 2, delayMs: 50 } }, (_, { attempt }) => {
        runs++
        throw attempt === 1 ? new Error('again') : new PermanentError('no')
      })
    })
    await eventually(() => expect([letters, [...posted.values()]]).toEqual([48, range(8).map(() => range(6))]))
    const scans = await Promise.all(range(3).map(() => lettersIn(worker.deadLetters(Pay))))
    expect([runs, ...scans.map((scan) => scan.length)]).toEqual([96, 48, 48, 48])
    expect(await server.logs()).not.toContain('Slow Consumer')
  })

  test('asks for less after a cut-off by a max_pending that it was not told of', async (context) => {
    const server = await serverWith(context, 'max_pending: 2MB')
    const link = await slowLink(context, server)
    const { start, warnings } = busesOf(context)
    const Pay = command('pay', { schema })
    const contracts = [Pay, ...range(3).map((n) => command(`pay${n}`, { schema }))]
    const pad = 'x'.repeat(500 * KIB)
    const sender = await start(server.url)
    const handled = new Set<number>()
    for (const n of range(160)) await sender.send(contracts[n % 4] ?? Pay, { n, pad })
    let stalled: Promise<void> | undefined
    const cutOff = () => eventually(async () => expect(await server.logs()).toContain('Slow Consumer'))
    await start(`${link.url}?leaseMs=3000`, (bus) => {
      for (const contract of contracts) {
        bus.handle(contract, { delivery }, ({ n }) => {
          if (handled.add(n).size === 20) stalled ??= link.stalledDuring(cutOff)
        })
      }
    })
    await eventually(() => expect(handled.size).toBe(160))
    await stalled
    expect(warnings.join()).toContain('set maxPendingBytes')
  })
})
