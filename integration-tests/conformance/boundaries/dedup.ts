import type { Transport } from '@waybill/core/internal'
import assert from 'node:assert/strict'
import { setTimeout as delay } from 'node:timers/promises'
import { collectEvents, type CaseContext } from '../../../packages/conformance/src/context.js'
import { AT_LEAST_ONCE, BY_KEY, itemCommand, sorted } from '../../../packages/conformance/src/data.js'
import { quiet, until, untilCount } from '../../../packages/conformance/src/wait.js'

/** Ordered, since SQS deduplicates only on FIFO queues. With one key, a later message shows that no earlier one is to come. */
const Work = itemCommand({ ...BY_KEY, partitions: 1 })
const ID = { id: 'payment-1' }
const RESEND_EVERY_MS = 1000
/** A broker forgets ids in sweeps, and a busy machine resends late. */
const WINDOW_TOLERANCE = 0.1

/** Sends one id twice with different payloads, and then another id. */
async function sendTwice(context: CaseContext): Promise<{ handled: number[]; duplicate: boolean }> {
  const handled: number[] = []
  const bus = context.bus()
  bus.handle(Work, AT_LEAST_ONCE, ({ n }) => handled.push(n))
  await bus.start()
  await bus.send(Work, { n: 1 }, ID)
  const { duplicate } = await (await context.sender(Work)).send(Work, { n: 2 }, ID)
  await bus.send(Work, { n: 3 })
  await until('the last message', () => handled.includes(3))
  return { handled, duplicate }
}

export async function dropsRepeatedId(context: CaseContext): Promise<string> {
  const { handled, duplicate } = await sendTwice(context)
  assert.deepEqual(handled, [1, 3], 'the repeated id is dropped')
  return (
    'Two senders sent one id with different payloads. Both sends succeeded and only the first payload was handled; ' +
    (duplicate ? 'the second receipt said that it was a duplicate.' : 'nothing told the second sender of the drop.')
  )
}

export async function storesRepeatedId(context: CaseContext): Promise<string> {
  const { handled, duplicate } = await sendTwice(context)
  assert.deepEqual([handled, duplicate], [[1, 2, 3], false], 'the repeated id is stored')
  return 'Two senders sent one id. The broker confirmed and stored both, and the handler ran for each.'
}

/** Resends one id until the broker takes it again. */
export async function measureWindow(context: CaseContext): Promise<string> {
  const declaredMs = context.transport.capabilities.dedup?.windowMs
  assert.ok(declaredMs !== undefined, 'the transport declares a window')
  const handled: number[] = []
  const bus = context.bus()
  bus.handle(Work, AT_LEAST_ONCE, ({ n }) => handled.push(n))
  await bus.start()
  const sentAt: number[] = []
  const began = performance.now()
  while (handled.length < 2) {
    const elapsedMs = performance.now() - began
    assert.ok(elapsedMs < 2 * declaredMs, `the id is still dropped after ${Math.round(elapsedMs)} ms`)
    await bus.send(Work, { n: sentAt.push(elapsedMs) - 1 }, ID)
    await delay(RESEND_EVERY_MS)
  }
  const [first, taken = 0] = sorted(handled)
  assert.equal(first, 0)
  const windowMs = Math.round(sentAt[taken] ?? 0)
  assert.ok(
    Math.abs(windowMs - declaredMs) <= WINDOW_TOLERANCE * declaredMs,
    `the id was taken again after ${windowMs} ms, and the transport declares ${declaredMs} ms`,
  )
  context.measurements.dedupWindowMs = windowMs
  return (
    `One id was sent again every second. The broker dropped ${taken - 1} repeats and took the one sent ` +
    `${Math.round(windowMs / 1000)} s after the first, so the handler ran twice.`
  )
}

export async function redeliversDespiteDedup(context: CaseContext): Promise<string> {
  const transport = losingFirstAck(await context.transportWith({ leaseMs: 3000 }))
  const runs: number[] = []
  const bus = context.bus('worker', { transport })
  const acknowledged = collectEvents(bus, 'acknowledged')
  bus.handle(Work, AT_LEAST_ONCE, ({ n }) => runs.push(n))
  const sender = await context.sender(Work)
  await sender.send(Work, { n: 1 }, ID)
  await sender.send(Work, { n: 2 }, ID)
  await bus.start()
  await untilCount('acknowledgements', acknowledged, 1)
  await quiet()
  assert.deepEqual(runs, [1, 1], 'the resend is dropped, and the stored message runs twice')
  context.measurements.duplicated = runs.length - 1
  return (
    'One id was sent twice and stored once. The connection was cut between the handler and its acknowledgement, ' +
    'so the broker delivered that one message again and the handler ran twice.'
  )
}

/** Cuts the connection in place of the first acknowledgement. */
function losingFirstAck(transport: Transport): Transport {
  let lost = false
  return {
    ...transport,
    async connect(context) {
      const connection = await transport.connect(context)
      const consume = connection.consume.bind(connection)
      connection.consume = (subscription, intake) =>
        consume(subscription, {
          ...intake,
          deliver: (delivery) =>
            intake.deliver({
              message: delivery.message,
              brokerId: delivery.brokerId,
              redeliveries: delivery.redeliveries,
              lease: delivery.lease,
              release: () => delivery.release(),
              ack() {
                if (lost) return delivery.ack()
                lost = true
                const cut = new Error('the connection was cut')
                context.lost(cut)
                return Promise.reject(cut)
              },
            }),
        })
      return connection
    },
  }
}
