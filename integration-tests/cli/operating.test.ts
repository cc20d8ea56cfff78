import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { command, createBus, transportFromUrl } from 'waybill'
import { ignore, planOf, subscriptionOf, systemClock } from '@waybill/core/internal'
import { z } from 'zod'
import { link } from '../package/project.js'
import { waybill } from '../support/installed-package.js'
import { need } from '../support/servers.js'
import { userProject } from './project.js'

const { project, write } = await userProject()

const IMPORTS = `import { command, createBus, transportFromUrl } from 'waybill'
  import { memory } from 'waybill/memory'
  import { z } from 'zod'\n`
const REQUIRES = `const { command, createBus } = require('waybill')
  const { memory } = require('waybill/memory')
  const { z } = require('zod')\n`
const BUS = `const charge = command('charge', { schema: z.int() })
  const bus = createBus({ service: 'shop', transport: memory() })\n`

describe("the application's file", () => {
  const send = (file: string) => waybill(project, 'send', 'charge', '5', '--json', '--app', file)

  it.each([
    ['plain.cjs', `${REQUIRES}${BUS}module.exports = Object.assign(bus, { charge })`],
    ['compiled.cjs', `${REQUIRES}${BUS}exports.__esModule = true; exports.default = bus; exports.charge = charge`],
    ['typed.cts', `${REQUIRES}${BUS}module.exports = { default: bus as unknown, charge }`],
    ['factory.cjs', `${REQUIRES}${BUS}module.exports = Object.assign(async () => bus, { charge })`],
    ['promise.cts', `${REQUIRES}${BUS.replace('memory()', 'memory(), sends: [charge]')}export = Promise.resolve(bus)`],
    ['named.ts', `${IMPORTS}${BUS}const make = async (): Promise<unknown> => bus; export { make as bus, charge }`],
  ])('may be %s', async (name, text) => {
    expect(await send(await write(name, text))).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('"sent": 1') as string,
    })
  })

  it('may be TypeScript with the paths of its tsconfig.json', async () => {
    await write('aliased/tsconfig.json', '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }')
    await write('aliased/src/parts.ts', `${IMPORTS}${BUS}export { bus, charge }`)
    const file = await write('aliased/src/app.ts', `export { bus as default, charge } from '@/parts.js'`)
    expect(await send(file)).toMatchObject({ code: 0, stderr: '' })
  })

  it("may be TypeScript with decorators, which get the metadata that the project's tsc gives them", async () => {
    const compilerOptions = { target: 'es2021', experimentalDecorators: true, emitDecoratorMetadata: true }
    await write('decorated/tsconfig.json', JSON.stringify({ compilerOptions }))
    await write('decorated/parts.ts', 'export class Pool {}\nexport interface Settings {}')
    const text = `import 'reflect-metadata'
      import { Pool, Settings } from './parts'
      const Injected = (...args: unknown[]) => {}
      @Injected class Payments {
        @Injected private readonly other!: Pool
        constructor(pool: Pool, settings: Settings) {}
      }
      const types = [Reflect.getMetadata('design:type', Payments.prototype, 'other'), ...Reflect.getMetadata('design:paramtypes', Payments)]
      console.log(types.map(({ name }) => name).join())
      export { bus, charge }`
    const file = await write('decorated/app.ts', IMPORTS + BUS + text)
    await link(join(project, 'decorated'), ['reflect-metadata'])
    expect((await send(file)).stderr).toContain('point --app at the built file')
    await link(join(project, 'decorated'), ['typescript'])
    expect(await send(file)).toMatchObject({ code: 0, stderr: 'Pool,Pool,Object\n' })
  })

  it('may be a container, which knows that it is inspected and is closed after the work', async () => {
    const text = `bus.use({ send: (message, next) => (console.log('sent'), next()) })
      console.log(globalThis[Symbol.for('waybill.inspecting')])
      const close = () => Promise.reject(new Error('postgres://me:hunter2@db is busy'))
      export default { [Symbol.for('waybill.load')]: async () => ({ bus, close }) }
      export { charge }`
    expect(await send(await write('container.mjs', IMPORTS + BUS + text))).toMatchObject({
      code: 0,
      stderr: 'true\nsent\nwarning: Cannot close the application: postgres://***@db is busy\n',
    })
  })

  it.each([
    ['throws', "setImmediate(() => { throw new Error('the pool died') })", /"unsent": \[\s+\[/],
    ['exits', 'process.exit(0)', /^$/],
  ])('never makes a send that has begun look as if it had not, when it %s', async (name, crash, account) => {
    const text = `bus.use({ send(message, next) { if (message.payload === 300) ${crash}; return next() } })
      export { bus as default, charge }`
    const file = await write('many.jsonl', Array.from({ length: 5000 }, (_, n) => n).join('\n'))
    const app = await write(`${name}-midway.mjs`, IMPORTS + BUS + text)
    const { code, stdout } = await waybill(project, 'send', 'charge', '--file', file, '--json', '--app', app)
    expect([code, stdout]).toEqual([1, expect.stringMatching(account)])
  })

  it("is not held to the bus's own sendBuffer", async () => {
    const text = `${IMPORTS}${BUS.replace('memory()', 'memory(), sendBuffer: { messages: 2 }')}export { bus as default, charge }`
    const file = await write('ten.jsonl', '1\n'.repeat(10))
    const { code } = await waybill(project, 'send', 'charge', '--file', file, '--app', await write('small.mjs', text))
    expect(code).toBe(0)
  })

  it('may print, and leave a timer running', async () => {
    const text = `console.log('on postgres://me:hunter2@db\\u202e'); setInterval(() => {}, 1000); export { bus as default, charge }`
    const { code, stdout, stderr } = await send(await write('noisy #1.mjs', IMPORTS + BUS + text))
    expect([code, JSON.parse(stdout), stderr]).toMatchObject([0, { sent: 1 }, 'on postgres://***@db\\u202e\n'])
  })

  const starting = `${IMPORTS}${BUS}bus.handle(charge, { delivery: 'at-least-once' }, () => {}); export default bus\n`

  it.each([
    ['absent.mjs', undefined, 'APP_NOT_FOUND', 'absent.mjs'],
    [
      'throws.mjs',
      `\nprocess.env.DB_PASSWORD = 'hunter2'; throw new Error('bad hunter2')`,
      'APP_FAILED',
      'throws.mjs:2',
    ],
    ['broken.ts', 'const a: = 1', 'APP_FAILED', 'broken.ts:1'],
    ['exits.mjs', 'process.exit(0)', 'APP_FAILED', 'ended the process'],
    ['hangs.mjs', 'await new Promise(() => {})', 'APP_FAILED', 'hangs.mjs awaits what never settles'],
    ['rejects.cjs', "exports.bus = async () => { throw new Error('no vault') }", 'APP_FAILED', 'no vault'],
    ['stalls.cjs', 'module.exports = () => new Promise(() => {})', 'APP_FAILED', 'awaits what never settles'],
    ['factory-starts.mjs', `${IMPORTS}${BUS}export default () => bus.start()`, 'APP_STARTED', 'start it in another'],
    ['awaits-start.mjs', `${starting}await bus.start()`, 'APP_STARTED', 'start it in another'],
    ['starts.mjs', `${starting}void bus.start()`, 'APP_STARTED', 'start it in another'],
  ])('is refused if it is %s', async (name, text, errorCode, reason) => {
    const { code, stdout, stderr } = await send(text === undefined ? name : await write(name, text))
    const error = { code: errorCode, message: expect.stringContaining(reason) as string }
    expect([code, stdout, JSON.parse(stderr)]).toEqual([2, '', { error }])
    expect(stderr).not.toContain('hunter2')
  })
})

const charge = command('charge', { schema: z.int() })
const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore }

/** Real dead letters, and applications whose process gets a signal as the broker stores a redriven copy. */
async function withDeadLetters(url: string, letters: number) {
  const namespace = `cli${randomUUID().slice(0, 8)}`
  const transport = await transportFromUrl(url)
  const life = new AbortController()
  const connection = await transport.connect({
    service: 'test',
    logger,
    clock: systemClock,
    signal: life.signal,
    lost: ignore,
    report: ignore,
  })
  const subscription = subscriptionOf(charge, namespace, '')
  const plan = planOf(connection.topology, subscription)
  onTestFinished(async () => {
    for (const resource of plan.toReversed()) await connection.topology.destroy(resource)
    life.abort()
  })
  for (const resource of plan) await connection.topology.apply(resource)
  const queue = connection.deadLetters(subscription)
  const numbers = Array.from({ length: letters }, (_, n) => n)
  for (let from = 0; from < letters; from += 50) {
    await Promise.all(
      numbers.slice(from, from + 50).map((n) => {
        const failure = {
          ref: randomUUID(),
          reason: 'permanent-error',
          error: '',
          attempts: 1,
          failedAt: Date.now(),
        } as const
        const body = Buffer.from(String(n))
        return queue.write({
          id: `m${n}`,
          type: 'charge',
          source: 'test',
          sentAt: Date.now(),
          headers: {},
          body,
          failure,
        })
      }),
    )
  }

  async function dlq(action: string, signal?: NodeJS.Signals) {
    const text = `${IMPORTS}
      import { once } from 'node:events'
      const real = await transportFromUrl(${JSON.stringify(url)})
      const signal = ${JSON.stringify(signal)}
      let copies = 0
      async function connect(context) {
        const connection = await real.connect(context)
        const open = connection.deadLetters.bind(connection)
        connection.deadLetters = (subscription) => {
          const queue = open(subscription)
          async function requeue(message) {
            await queue.requeue(message)
            if (!signal || ++copies !== 25) return
            process.kill(process.pid, signal)
            await once(process, signal)
          }
          return { scan: () => queue.scan(), requeue }
        }
        return connection
      }
      process.on('SIGINT', () => process.exit(0))
      export const charge = command('charge', { schema: z.int() })
      export default createBus({ service: 'shop', namespace: '${namespace}', transport: { ...real, connect } })`
    return waybill(project, 'dlq', action, 'charge', '--json', '--app', await write(`${namespace}.mjs`, text))
  }

  async function handled() {
    const seen = new Set<number>()
    const bus = createBus({ service: 'shop', namespace, transport, logger })
    bus.handle(charge, { delivery: 'at-least-once', concurrency: 50 }, (n) => void seen.add(n))
    onTestFinished(() => bus.stop())
    await bus.start()
    return seen
  }
  return { dlq, handled, numbers, stats: () => connection.stats(subscription) }
}

for (const name of ['kafka', 'rabbitmq', 'nats', 'sqs'] as const) {
  const urls = await need(name)
  if (!urls) continue
  // The dead letters that a killed process was reading stay hidden on SQS for a lease.
  const url = name === 'sqs' ? `${urls[name]}&leaseMs=3000` : urls[name]

  it(`loses nothing on ${name} when a redrive is killed half-way`, async () => {
    const { dlq, handled, numbers } = await withDeadLetters(url, 100)
    expect(await dlq('redrive', 'SIGKILL')).toMatchObject({ code: null, stdout: '' })
    const { code, stdout } = await dlq('redrive')
    expect([code, (JSON.parse(stdout) as { count: number }).count > 0]).toEqual([0, true])
    const seen = await handled()
    await vi.waitFor(() => expect([...seen].sort((a, b) => a - b)).toEqual(numbers), { timeout: 60_000 })
  })

  it(`ends a redrive on ${name} at Ctrl-C with its count, ahead of the application's own shutdown`, async () => {
    // A redrive finishes its current page at Ctrl-C, so there must be more than one page.
    const letters = name === 'kafka' ? 600 : 100
    const { dlq, stats } = await withDeadLetters(urls[name], letters)
    const { code, stdout } = await dlq('redrive', 'SIGINT')
    const { count, complete } = JSON.parse(stdout) as { count: number; complete: boolean }
    expect([code, complete, count >= 25, count < letters]).toEqual([130, false, true, true])
    await expect.poll(stats).toMatchObject({ backlog: count, deadLetters: letters - count })
  })
}
