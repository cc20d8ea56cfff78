import type { Stats, SubscriptionStats } from '@waybill/core'
import { setTimeout as delay } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { CannotOccur } from './cannot-occur.js'
import { FIGURES, type Figure } from './guarantees.js'
import { until } from './wait.js'

const POLL_MS = 100

/**
 * The figures that `stats()` must give. A count that is left out must be 0, and `partitions` must then sum to the
 * backlog.
 */
export type ExpectedStats = Partial<Pick<SubscriptionStats, Exclude<Figure, 'oldestAgeMs'>>> & {
  /** The least and the most that `oldestAgeMs` can have been, at a reading between these times. Default: not checked. */
  readonly age?: (began: number, ended: number) => readonly [least: number, most: number]
}

/**
 * Reads a subscription's stats until every figure that the broker gives is as expected. A figure may lag for a while.
 */
export async function untilStatsMatch(
  source: { stats(): Promise<Stats> },
  expected: ExpectedStats,
  group?: string,
): Promise<SubscriptionStats> {
  let reading!: SubscriptionStats
  let wrong: string[] = []
  await until(
    () => `true stats: ${wrong.join('; ')}`,
    async () => {
      if (wrong.length > 0) await delay(POLL_MS)
      const began = performance.now()
      const { subscriptions, problems } = await source.stats()
      const found = subscriptions.find((each) => each.group === group)
      if (found === undefined) throw new Error('The stats leave the subscription out')
      reading = found
      wrong = [...problems.map(({ message }) => message), ...mismatches(found, expected, began)]
      return wrong.length === 0
    },
  )
  return reading
}

/** Ends the case as `cannot-occur` if the broker does not give this figure, which is allowed. */
export function requireFigure(reading: SubscriptionStats, figure: Figure): void {
  if (reading[figure] === undefined) throw new CannotOccur(`the broker does not give ${figure}`)
}

function mismatches(reading: SubscriptionStats, expected: ExpectedStats, began: number): string[] {
  const { backlog = 0, inFlight = 0, delayed = 0, deadLetters = 0 } = expected
  // A broker that reports no `inFlight`, such as Kafka, may count the messages that workers hold in its backlog.
  const backlogs = reading.inFlight === undefined && inFlight > 0 ? [backlog, backlog + inFlight] : [backlog]
  const [least, most] = expected.age?.(began, performance.now()) ?? [0, backlog + inFlight === 0 ? 0 : Infinity]
  const { oldestAgeMs = least, partitions = [] } = reading
  const sum = partitions.reduce((total, count) => total + count, 0)
  const verdicts: Record<Figure, readonly [right: boolean, wanted: string]> = {
    backlog: [backlogs.some((count) => count === reading.backlog), backlogs.join(' or ')],
    inFlight: [reading.inFlight === inFlight, `${inFlight}`],
    delayed: [reading.delayed === delayed, `${delayed}`],
    deadLetters: [reading.deadLetters === deadLetters, `${deadLetters}`],
    oldestAgeMs: [least <= oldestAgeMs && oldestAgeMs <= most, `from ${Math.round(least)} to ${Math.round(most)}`],
    partitions: expected.partitions
      ? [isDeepStrictEqual(partitions, expected.partitions), expected.partitions.join()]
      : [backlogs.includes(sum), `${backlogs.join(' or ')} in all`],
  }
  return FIGURES.flatMap((figure) => {
    const [right, wanted] = verdicts[figure]
    return reading[figure] === undefined || right ? [] : `${figure} is ${String(reading[figure])}, not ${wanted}`
  })
}
