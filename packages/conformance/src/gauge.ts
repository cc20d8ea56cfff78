import type { Stats, SubscriptionStats } from '@waybill/core'
import { setTimeout as delay } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { CannotOccur } from './case.js'
import { FIGURES, type Figure } from './guarantees.js'
import { until } from './wait.js'

const POLL_MS = 100

/** What is so on the broker. A count that is not named is 0, and partitions that are not named sum to the backlog. */
export type Truth = Partial<Pick<SubscriptionStats, Exclude<Figure, 'oldestAgeMs'>>> & {
  /** The least and the most that `oldestAgeMs` can have been, at a reading between these times. Default: not checked. */
  readonly age?: (began: number, ended: number) => readonly [least: number, most: number]
}

/** Reads a subscription's stats until each figure that is there is true. Figures may trail, but must come right. */
export async function untilTrue(
  source: { stats(): Promise<Stats> },
  truth: Truth,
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
      wrong = [...problems.map(({ message }) => message), ...untruths(found, truth, began)]
      return wrong.length === 0
    },
  )
  return reading
}

/** Ends a case about a figure that the broker left out, which it may. */
export function needFigure(reading: SubscriptionStats, figure: Figure): void {
  if (reading[figure] === undefined) throw new CannotOccur(`the broker does not give ${figure}`)
}

function untruths(reading: SubscriptionStats, truth: Truth, began: number): string[] {
  const { backlog = 0, inFlight = 0, delayed = 0, deadLetters = 0 } = truth
  // A log's lag takes in what the workers hold.
  const backlogs = reading.inFlight === undefined && inFlight > 0 ? [backlog, backlog + inFlight] : [backlog]
  const [least, most] = truth.age?.(began, performance.now()) ?? [0, backlog + inFlight === 0 ? 0 : Infinity]
  const { oldestAgeMs = least, partitions = [] } = reading
  const sum = partitions.reduce((total, count) => total + count, 0)
  const verdicts: Record<Figure, readonly [right: boolean, wanted: string]> = {
    backlog: [backlogs.some((count) => count === reading.backlog), backlogs.join(' or ')],
    inFlight: [reading.inFlight === inFlight, `${inFlight}`],
    delayed: [reading.delayed === delayed, `${delayed}`],
    deadLetters: [reading.deadLetters === deadLetters, `${deadLetters}`],
    oldestAgeMs: [least <= oldestAgeMs && oldestAgeMs <= most, `from ${Math.round(least)} to ${Math.round(most)}`],
    partitions: truth.partitions
      ? [isDeepStrictEqual(partitions, truth.partitions), truth.partitions.join()]
      : [backlogs.includes(sum), `${backlogs.join(' or ')} in all`],
  }
  return FIGURES.flatMap((figure) => {
    const [right, wanted] = verdicts[figure]
    return reading[figure] === undefined || right ? [] : `${figure} is ${String(reading[figure])}, not ${wanted}`
  })
}
