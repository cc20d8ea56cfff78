import { WaybillError, type Channel, type Message } from '@waybill/core/internal'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { keyHashOf, writeEnvelope } from './envelope.js'
import { forwardRows } from './forward.js'
import type { Row } from './outbox.js'

const channel: Channel = { kind: 'command', contract: 'c', name: 'c', ordered: true, partitions: 1, retentionMs: 1 }
const body = new Uint8Array()

const CODES = {
  timeout: 'SEND_TIMEOUT',
  denied: 'SEND_REFUSED',
  conflict: 'TOPOLOGY_CONFLICT',
  large: 'PAYLOAD_TOO_LARGE',
} as const

const plans = fc.array(
  fc.record({
    key: fc.constantFrom('a', 'b', 'c', undefined),
    fate: fc.constantFrom('stored', 'stored', 'stored', 'stored', 'timeout', 'denied', 'conflict', 'large', 'damaged'),
  }),
  { maxLength: 20 },
)

function rowOf(index: number, key: string | undefined, damaged = false): Row {
  const message = { id: String(index), key, type: 'c', source: 's', sentAt: 0, headers: {}, body }
  return {
    position: message.id,
    contract: 'c',
    envelope: damaged ? '{' : writeEnvelope(channel, message),
    body,
    keyHash: keyHashOf(key),
  }
}

const indexes = (rows: Row[]) => rows.map(({ position }) => Number(position)).sort((a, b) => a - b)

it('sends a row only after those before it of its key are confirmed, and stops a key at its first failure', async () => {
  await fc.assert(
    fc.asyncProperty(plans, fc.scheduler(), async (plan, scheduler) => {
      const earlier = (index: number) =>
        [...plan.entries()].filter(([at, { key }]) => at < index && key && key === plan[index]?.key)
      const confirmed = new Set<number>()
      const forward = async (_: Channel, { id }: Message) => {
        const index = Number(id)
        expect(earlier(index).every(([at]) => confirmed.has(at))).toBe(true)
        await scheduler.schedule(Promise.resolve())
        const fate = plan[index]?.fate
        if (fate !== 'stored') throw new WaybillError(CODES[fate as keyof typeof CODES], id)
        confirmed.add(index)
      }
      const rows = plan.map(({ key, fate }, index) => rowOf(index, key, fate === 'damaged'))
      const { sent, invalid, errors } = await scheduler.waitFor(
        forwardRows(
          rows,
          () => ({ forward }),
          () => true,
        ),
      )

      const reached = (index: number) => earlier(index).every(([, { fate }]) => fate === 'stored')
      const expected = (...fates: string[]) =>
        plan.flatMap(({ fate }, index) => (fates.includes(fate) && reached(index) ? [index] : []))
      expect(indexes(sent)).toEqual(expected('stored'))
      expect(indexes(invalid.map(({ row }) => row))).toEqual(expected('large', 'damaged'))
      const waiting = errors.map((error) => Number((error as Error).message)).sort((a, b) => a - b)
      expect(waiting).toEqual(expected('timeout', 'denied', 'conflict'))
    }),
    { seed: 20_240_611, numRuns: 200 },
  )
})

it('begins no row once it may not continue', async () => {
  let sends = 0
  const rows = [rowOf(0, 'a'), rowOf(1, 'a')]
  const { sent } = await forwardRows(
    rows,
    () => ({ forward: () => Promise.resolve(++sends) }),
    () => sends === 0,
  )
  expect(indexes(sent)).toEqual([0])
})
