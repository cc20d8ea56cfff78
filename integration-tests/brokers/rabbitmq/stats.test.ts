import { describe, test } from 'vitest'
import { command, PermanentError, type Bus } from 'waybill'
import { need } from '../../support/servers.js'
import { eventually } from '../../support/wait.js'
import { delivery, Pay, schema, setUp } from './rig.js'

const urls = await need('rabbitmq')
const url = urls?.rabbitmq ?? ''
const suite = describe.runIf(urls).concurrent

const WEEK_MS = 7 * 86_400_000
const statsOf = async (bus: Bus) => (await bus.stats()).subscriptions[0]

/** Makes a dead letter of each message. Returns a function that pauses the handler and waits for it. */
function failAll(bus: Bus, contract: typeof Pay): () => Promise<void> {
  const handler = bus.handle(contract, { delivery }, () => Promise.reject(new PermanentError('no')))
  return () => {
    handler.pause()
    return handler.drained()
  }
}

suite('stats', () => {
  test('what a worker or a scan holds cannot be counted, so a figure that needs it is absent', async (context) => {
    const { expect } = context
    const { started } = await setUp(context, url)
    let pause = () => Promise.resolve()
    const bus = await started((bus) => (pause = failAll(bus, Pay)))
    await Promise.all([bus.send(Pay, { n: 1 }), bus.send(Pay, { n: 2 }, { delayMs: WEEK_MS })])
    await eventually(async () => expect(await statsOf(bus)).toMatchObject({ backlog: 0, deadLetters: 1 }))
    for (const figure of ['delayed', 'inFlight', 'oldestAgeMs']) expect(await statsOf(bus)).not.toHaveProperty(figure)
    const listing = bus.deadLetters(Pay).list()[Symbol.asyncIterator]()
    await listing.next()
    expect(await statsOf(bus)).not.toHaveProperty('deadLetters')
    await listing.return?.()
    await pause()
    await eventually(async () => expect(await statsOf(bus)).toMatchObject({ delayed: 1, deadLetters: 1 }))
  })

  test('the backlog of a capped command includes the redriven, which wait in a queue of their own', async (context) => {
    const { expect } = context
    const { started, nameOf, readyIn } = await setUp(context, url)
    const Capped = command('capped', { schema, maxMessages: 100 })
    let pause = () => Promise.resolve()
    const bus = await started((bus) => (pause = failAll(bus, Capped)))
    await bus.send(Capped, { n: 1 })
    await eventually(async () => expect(await statsOf(bus)).toMatchObject({ deadLetters: 1 }))
    await pause()
    await bus.send(Capped, { n: 2 })
    await bus.deadLetters(Capped).redrive()
    await eventually(async () => expect(await statsOf(bus)).toMatchObject({ backlog: 2, deadLetters: 0 }))
    await eventually(async () => expect(await readyIn(`${nameOf(Capped)}.due`)).toBe(1))
  })
})
