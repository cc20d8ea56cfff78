import { fork } from 'node:child_process'
import { once } from 'node:events'
import type { TrialSpec, Outcome, Sample } from '../trial/trial.js'
import type { Build } from './build.js'

/** Runs one step of a trial in a fresh process. One that hangs is told to clean up and end after `limitMinutes`. */
export async function runInChild({ program }: Build, spec: TrialSpec, limitMinutes = 10): Promise<Sample> {
  // No flags of this process, such as its TypeScript loader, may reach the one that is measured.
  const child = fork(program, [JSON.stringify(spec)], {
    execArgv: [],
    env: { ...process.env, NODE_OPTIONS: '', NODE_ENV: 'production' },
    timeout: limitMinutes * 60_000,
  })
  let outcome = { error: 'Its process ended without a result.' } as Outcome
  child.on('message', (message) => (outcome = message as Outcome))
  await once(child, 'close')
  if ('error' in outcome) throw new Error(`${spec.contestant} failed. ${outcome.error}`)
  return outcome.sample
}
