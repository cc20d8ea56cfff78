import { command, createBus, type Stats, type Transport } from '@waybill/core'
import type { BrokerStats } from '@waybill/core/internal'
import { memory } from '@waybill/memory'
import { age } from '@waybill/operator'
import { expect, it, vi } from 'vitest'
import { z } from 'zod'
import { waybill } from './run.fixture.js'

const charge = command('charge', { schema: z.string(), orderBy: (account) => account, partitions: 4 })

function appOn(transport: Transport, handler = () => {}) {
  const bus = createBus({ service: 'shop', transport })
  bus.handle(charge, { delivery: 'at-least-once' }, handler)
  return { default: bus }
}

function telling(stats: () => Promise<BrokerStats>): Transport {
  const transport = memory()
  return {
    ...transport,
    connect: async (context) => Object.assign(await transport.connect(context), { stats }),
  }
}

const cells = (stdout: string) => stdout.split('\n')[1]?.split(/ {2,}/)

it('shows the backlog and its hot partition, and runs no handler', async () => {
  const handler = vi.fn()
  const app = appOn(memory(), handler)
  await waybill(['send', 'charge', '--file', '-'], { app, stdin: '"hot"\n'.repeat(1200) })
  const { subscriptions } = JSON.parse((await waybill(['stats', '--json'], { app })).stdout) as Stats
  expect(subscriptions).toMatchObject([{ contract: 'charge', backlog: 1200, skew: 4 }])
  const { code, stdout } = await waybill(['stats'], { app })
  expect([code, cells(stdout)?.[1]]).toEqual([0, '1,200'])
  expect(stdout).toContain(`4.0  #${subscriptions[0]?.partitions?.indexOf(1200)} has 1,200\n`)
  expect(handler).not.toHaveBeenCalled()
})

it('shows a dash for what the broker cannot tell, and 0 only for zero', async () => {
  const app = appOn(telling(() => Promise.resolve({ backlog: 0, deadLetters: 2 })))
  const { stdout } = await waybill(['stats'], { app })
  expect(cells(stdout)).toEqual(['charge', '0', '-', '-', '-', '2', '-', '-'])
  expect((await waybill(['stats'], { app, terminal: true })).stdout).toContain('\x1b[31m2\x1b[39m')
})

it('ends with code 1 and the reason when figures cannot be read', async () => {
  const { code, stdout } = await waybill(['stats'], { app: appOn(telling(() => Promise.reject(new Error('gone')))) })
  expect([code, stdout]).toEqual([1, expect.stringContaining('not read: "charge": gone')])
})

it('watches through an outage, one object a line, until Ctrl-C', async () => {
  const stop = new AbortController()
  let reading = 0
  const app = appOn(
    telling(() => (++reading === 2 ? Promise.reject(new Error('gone')) : Promise.resolve({ backlog: reading }))),
  )
  const onWrite = () => reading === 3 && stop.abort()
  const args = ['stats', '--watch', '--interval', '100ms', '--json']
  const { code, stdout } = await waybill(args, { app, signal: stop.signal, onWrite, terminal: true })
  const readings = stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line) as Stats)
  expect(readings.map(({ subscriptions }) => subscriptions[0]?.backlog)).toEqual([1, undefined, 3])
  expect(code).toBe(130)
})

it('ends a watch when its reader has gone', async () => {
  const onWrite = () => Promise.reject(Object.assign(new Error('closed'), { code: 'EPIPE' }))
  expect((await waybill(['stats', '--watch'], { app: appOn(memory()), onWrite })).code).toBe(0)
})

it('gives an age in its two largest units', () => {
  expect([999, 59_999, 200_000, 3_660_000, 187_200_000].map(age)).toEqual(['0s', '59s', '3m 20s', '1h 1m', '2d 4h'])
})
