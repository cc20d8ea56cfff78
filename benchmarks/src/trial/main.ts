// The process of one trial. It is built to plain JavaScript, and gets its `TrialSpec` as JSON.
import { setTimeout as sleep } from 'node:timers/promises'
import { inspect } from 'node:util'
import { scenarioNamed } from '../scenarios/index.js'
import type { TrialSpec, Outcome, Sample, Trial } from './trial.js'

const CLEAN_UP_MS = 30_000

async function perform(trial: Trial): Promise<Sample> {
  const scenario = scenarioNamed(trial.scenario)
  if (trial.step === 'prepare') {
    await scenario.prepare?.(trial)
    return {}
  }
  const measure = scenario.contestants[trial.contestant]
  if (measure === undefined) throw new Error(`${trial.scenario} has no contestant "${trial.contestant}".`)
  return measure(trial)
}

const spec = JSON.parse(process.argv[2] ?? '') as TrialSpec
const cleanUps: (() => unknown)[] = []

const outcome = await new Promise<Outcome>((resolve) => {
  const fail = (error: unknown): void => resolve({ error: inspect(error) })
  process.on('uncaughtException', fail)
  for (const event of ['SIGINT', 'SIGTERM', 'disconnect']) process.on(event, () => fail(`Interrupted by ${event}`))
  perform({ ...spec, fail, defer: (cleanUp) => cleanUps.push(cleanUp) }).then((sample) => resolve({ sample }), fail)
})

for (const cleanUp of cleanUps.reverse()) {
  try {
    await Promise.race([cleanUp(), sleep(CLEAN_UP_MS).then(() => Promise.reject(new Error('It timed out.')))])
  } catch (error) {
    console.error(`Could not clean up after ${spec.name}:`, error)
  }
}

// Some peers keep timers after they are closed.
process.send?.(outcome, () => process.exit())
