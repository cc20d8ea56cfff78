import { randomBytes } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import type { Profiler } from 'node:inspector'
import { join, relative } from 'node:path'
import { describeSample } from '../report/format.js'
import { rotated } from '../report/statistics.js'
import type { Scenario } from '../scenarios/scenario.js'
import type { TrialSpec, Sample } from '../trial/trial.js'
import type { Build } from './build.js'
import { runInChild } from './child.js'
import { hottest } from './profile.js'

/** A contestant, with the build that it runs from. */
export interface Candidate {
  readonly label: string
  readonly contestant: string
  readonly build: Build
}

export interface Comparison extends Pick<TrialSpec, 'broker' | 'url' | 'toUrl' | 'postgresUrl' | 'scale'> {
  readonly scenario: Scenario
  readonly candidates: readonly Candidate[]
  readonly rounds: number
  readonly profile: boolean
}

/** Each candidate's samples, by its label and in the order of the rounds. */
export type Samples = ReadonlyMap<string, readonly Sample[]>

/** Gives every candidate one trial in each round, in an order that rotates. Rejects if any trial fails. */
export async function runComparison(comparison: Comparison): Promise<Samples> {
  const { scenario, broker, candidates, rounds } = comparison
  const samples = new Map<string, Sample[]>(candidates.map(({ label }) => [label, []]))
  for (let round = 0; round < rounds; round++) {
    for (const candidate of rotated(candidates, round)) {
      const began = performance.now()
      const sample = await runTrial(comparison, candidate, round)
      samples.get(candidate.label)?.push(sample)
      const took = `${((performance.now() - began) / 1000).toFixed(1)} s`
      console.error(
        `${broker} ${scenario.name} ${round + 1}/${rounds} ${candidate.label}: ${describeSample(sample)} [${took}]`,
      )
    }
  }
  if (comparison.profile) for (const candidate of candidates) await printProfile(comparison, candidate)
  return samples
}

export async function runTrial(comparison: Comparison, candidate: Candidate, round: number): Promise<Sample> {
  const { scenario, broker, url, toUrl, postgresUrl, scale } = comparison
  const spec = {
    scenario: scenario.name,
    contestant: candidate.contestant,
    name: `wbbench${randomBytes(5).toString('hex')}`,
    profile: comparison.profile ? profilePath(comparison, candidate, round) : undefined,
    broker,
    url,
    toUrl,
    postgresUrl,
    scale,
  }
  if (scenario.prepare !== undefined) await runInChild(candidate.build, { ...spec, step: 'prepare' })
  return runInChild(candidate.build, { ...spec, step: 'measure' }, scenario.limitMinutes)
}

function profilePath({ broker, scenario }: Comparison, { build, label }: Candidate, round: number): string {
  return join(build.folder, `${broker}-${scenario.name}-${label}-${round + 1}.cpuprofile`)
}

async function printProfile(comparison: Comparison, candidate: Candidate): Promise<void> {
  const paths = Array.from({ length: comparison.rounds }, (_, round) => profilePath(comparison, candidate, round))
  const profiles = await Promise.all(
    paths.map(async (path) => JSON.parse(await readFile(path, 'utf8')) as Profiler.Profile),
  )
  console.log(`\nSelf time of ${candidate.label} over all rounds. The first: ${relative('.', paths[0] ?? '')}`)
  console.log(hottest(profiles).join('\n'))
}
