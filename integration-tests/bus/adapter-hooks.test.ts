import { expect, it } from 'vitest'
import { command, type Transport } from 'waybill'
import type { Intake } from 'waybill/transport'
import { AT_LEAST_ONCE, broken, Plain, refusal, rig, step, tampered, tamperedConsumer, useRig } from './rig.js'

useRig()

it("stays unhealthy until each of a consumer's parts has recovered", async () => {
  const intakes: Intake[] = []
  const { bus } = rig({ transport: tamperedConsumer({ consumer: (_, intake) => (intakes.push(intake), {}) }) })
  bus.handle(Plain, AT_LEAST_ONCE, broken)
  await bus.start()
  const problemsAfter = (error: Error | undefined, part?: string): string[] => {
    intakes[0]?.report(error, part)
    return bus.health().problems.map(({ message }) => message)
  }
  expect(problemsAfter(new Error('no renewal'), 'leases')).toEqual(['no renewal'])
  expect(problemsAfter(new Error('no fetch'), 'fetcher')).toEqual(['no fetch'])
  expect(problemsAfter(undefined, 'fetcher')).toEqual(['no renewal'])
  expect(problemsAfter(undefined)).toEqual(['no renewal'])
  expect(problemsAfter(undefined, 'leases')).toEqual([])
})

/** Contracts whose names start with the same letter read from one source. */
function withSources(consumed: string[]): Transport {
  return tampered((real) => ({
    topology: { ...real.topology, existingSource: ({ channel }) => `the queue ${channel.contract.charAt(0)}` },
    consume: (subscription, intake) => (
      consumed.push(subscription.channel.contract),
      real.consume(subscription, intake)
    ),
  }))
}

it.each([true, false])(
  'refuses two readers of one existing source before either consumes (provision: %s)',
  async (provision) => {
    const consumed: string[] = []
    const { bus } = rig({ transport: withSources(consumed), provision })
    for (const name of ['a1', 'b1', 'a2']) bus.handle(command(name, { schema: step }), AT_LEAST_ONCE, broken)
    const { code, message } = await refusal(() => bus.start())
    expect([code, consumed]).toEqual(['UNSUPPORTED', []])
    expect(message).toContain('"a1" and "a2" both read from the queue a')
  },
)

it('accepts readers of different existing sources', async () => {
  const consumed: string[] = []
  const { bus } = rig({ transport: withSources(consumed) })
  for (const name of ['a1', 'b1']) bus.handle(command(name, { schema: step }), AT_LEAST_ONCE, broken)
  await bus.start()
  expect(consumed).toEqual(['a1', 'b1'])
})
