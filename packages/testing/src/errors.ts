import { WaybillError } from '@waybill/core/internal'
import type { Settings } from './options.js'

const MOST_NAMED = 5

export function stuckError(unfinished: readonly string[], settings: Settings): WaybillError {
  return new WaybillError(
    'TEST_STUCK',
    `Nothing has moved for ${settings.patienceMs} ms of real time, and this has not finished: ${shortList(unfinished)}. ` +
      'If it waits for ctx.signal, call advance() to reach its timeoutMs. If it waits for a timer that the test ' +
      `runner has faked, run that timer. If it is only slow, raise patienceMs.${seedHint(settings)}`,
  )
}

export function endlessRunsError(runs: ReadonlyMap<string, number>, settings: Settings): WaybillError {
  const busiest = [...runs].sort(([, a], [, b]) => b - a).map(([contract, count]) => `${count} of "${contract}"`)
  return new WaybillError(
    'TEST_RUNAWAY',
    `One call set off more than ${settings.maxRuns} runs of handlers: ${shortList(busiest)}. Look for handlers that answer ` +
      'each other for ever. For a message that schedules its own successor, use advance() and not drain(). ' +
      `If there is really that much to do, raise maxRuns.${seedHint(settings)}`,
  )
}

export function endlessTimersError(settings: Settings): WaybillError {
  return new WaybillError(
    'TEST_RUNAWAY',
    `Timer after timer fires, and no handler runs. Something is being tried again for ever, such as ` +
      `a row of the outbox whose channel is full: see bus.health().${seedHint(settings)}`,
  )
}

function shortList(items: readonly string[]): string {
  const more = items.length - MOST_NAMED
  return items.slice(0, MOST_NAMED).join('; ') + (more > 0 ? `; and ${more} more` : '')
}

function seedHint({ hostile }: Settings): string {
  return hostile === undefined ? '' : ` The hostile seed is ${hostile.seed}.`
}
