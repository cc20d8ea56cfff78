/** The suite's cases cut the power under commands. This adds delayed commands and dead letters. */
import { ignore } from '@waybill/core/internal'
import { startServer, whyNoDisks } from '@waybill/lab'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { command, createBus, PermanentError, transportFromUrl, type Bus } from 'waybill'
import { z } from 'zod'

const Pay = command('pay', { schema: z.object({ n: z.int() }) })
const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore }
const eventually = (check: () => unknown): Promise<unknown> => vi.waitFor(check, { timeout: 60_000, interval: 100 })
const range = (length: number): number[] => Array.from({ length }, (_, n) => n)

async function busOn(url: string, namespace: string): Promise<Bus> {
  const bus = createBus({ service: 'test', namespace, logger, transport: await transportFromUrl(url) })
  onTestFinished(() => bus.stop({ timeoutMs: 0 }))
  return bus
}

describe.runIf(whyNoDisks() === undefined)('a power cut on one Kafka broker', () => {
  test('keeps every confirmed command, delay and dead letter, and loses some without flush.messages', async () => {
    const server = await startServer('kafka', { disk: true })
    onTestFinished(() => server.stop())
    // The server's own files must survive. Topics come later, and must reach the disk by themselves.
    await server.disk?.sync()
    const urls = { synced: server.url, unsynced: `${server.url}?topicConfig.flush.messages=` }
    for (const [name, url] of Object.entries(urls)) {
      const bus = await busOn(url, name)
      await bus.start()
      const failing = await busOn(url, `${name}-letters`)
      let dead = 0
      failing.on('dead-lettered', () => (dead += 1))
      failing.handle(Pay, { delivery: 'at-least-once' }, () => Promise.reject(new PermanentError('no')))
      await failing.start()
      await Promise.all(range(100).map((n) => failing.send(Pay, { n })))
      await eventually(() => expect(dead).toBe(100))
      await failing.stop()
      await Promise.all(range(2000).map((n) => bus.send(Pay, { n })))
      await Promise.all(range(100).map((n) => bus.send(Pay, { n }, { delayMs: 3_600_000 })))
      await bus.stop()
    }

    await server.disk?.cutPower()
    await server.restart()

    const keptIn = async (name: keyof typeof urls): Promise<Record<string, number | undefined>> => {
      const [bus, failing] = [await busOn(urls[name], name), await busOn(urls[name], `${name}-letters`)]
      const handled = new Set<number>()
      bus.handle(Pay, { delivery: 'at-least-once' }, ({ n }) => void handled.add(n))
      await Promise.all([bus.start(), failing.start()])
      const stats = async (): Promise<{ backlog?: number; delayed?: number } | undefined> =>
        (await bus.stats()).subscriptions[0]
      await eventually(async () => expect((await stats())?.backlog).toBe(0))
      const letters = []
      for await (const letter of failing.deadLetters(Pay).list()) letters.push(letter)
      return { commands: handled.size, delayed: (await stats())?.delayed, deadLetters: letters.length }
    }
    const [synced, unsynced] = [await keptIn('synced'), await keptIn('unsynced')]
    console.log({ synced, unsynced })
    expect(synced).toEqual({ commands: 2000, delayed: 100, deadLetters: 100 })
    expect(unsynced.commands).toBeLessThan(2000)
  })
})
