import { CONTRACT } from '../contestants/envelope.js'
import { loadWaybill } from '../contestants/index.js'
import { runCommand } from '../trial/command.js'
import { burstOf } from '../trial/load.js'
import { PAYLOAD_BYTES } from '../trial/payment.js'
import { ArrivalCounter } from '../trial/arrival-counter.js'
import type { Trial } from '../trial/trial.js'
import { differenceFrom, ratioTo, type Measure, type Scenario } from './scenario.js'

export const LETTERS = 100_000
const PADDING = 'm'.repeat(1000 - PAYLOAD_BYTES)

/** A handler refuses each payment. Stopping waits until the last dead letter is stored. */
export async function fill(trial: Trial, letters: number): Promise<void> {
  const { PermanentError } = await import('waybill')
  const { busOf, payCommand, withoutErrors } = await loadWaybill()
  const Pay = payCommand()
  const counter = new ArrivalCounter(trial)
  const bus = await busOf(trial, { logger: withoutErrors })
  bus.handle(Pay, { delivery: 'at-least-once' }, (payment) => {
    counter.record(payment)
    throw new PermanentError('The card was declined.')
  })
  await bus.start()
  const burst = burstOf(counter, (payment) => bus.send(Pay, { ...payment, memo: payment.memo + PADDING }))
  await burst(letters, trial)
  await bus.stop()
}

function measure(share: number): Measure {
  return async (trial) => {
    const letters = Math.ceil(LETTERS * share * trial.scale)
    await fill(trial, letters)
    const list = await runCommand(trial, ['dlq', 'list', CONTRACT], 'resident')
    const live = await runCommand(trial, ['dlq', 'list', CONTRACT], 'live')
    const redrive = await runCommand(trial, ['dlq', 'redrive', CONTRACT, '--json'], 'resident')
    const listed = list.output.match(/The card was declined/g)?.length ?? 0
    const { count } = JSON.parse(redrive.output) as { count: number }
    if (listed < letters || count !== listed) {
      throw new Error(`Of ${letters} dead letters, ${listed} were listed and ${count} redriven.`)
    }
    return { listMb: list.peakMb, redriveMb: redrive.peakMb, liveMb: live.peakMb }
  }
}

const flat = { of: 'waybill', against: ratioTo('tenth'), target: { atMost: 1.2 } }

export const deadLetters: Scenario = {
  name: 'dead-letters',
  title: 'Peak memory of the command with 100,000 dead letters',
  rounds: 1,
  contestants: { waybill: measure(1), tenth: measure(0.1) },
  rows: () => [
    { id: 'list', title: '`dlq list`: peak memory against a tenth', metric: 'listMb', ...flat },
    { id: 'redrive', title: '`dlq redrive`: peak memory against the same', metric: 'redriveMb', ...flat },
    {
      id: 'live',
      title: '`dlq list`: live memory against the same',
      metric: 'liveMb',
      of: 'waybill',
      against: differenceFrom('tenth'),
    },
  ],
}
