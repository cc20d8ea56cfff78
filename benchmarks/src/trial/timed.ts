import { writeFile } from 'node:fs/promises'
import { Session } from 'node:inspector/promises'
import type { Trial } from './trial.js'

export interface Timing {
  readonly seconds: number
  /** User and system time of all the process's threads. */
  readonly cpuUs: number
}

/** Starts the clocks, and the profiler if the trial asks for it. Gives the function that stops them. */
export async function startTiming({ profile }: Pick<Trial, 'profile'>): Promise<() => Promise<Timing>> {
  const stopProfiling = profile === undefined ? undefined : await startProfiling(profile)
  const cpuBefore = process.cpuUsage()
  const began = performance.now()
  return async () => {
    const seconds = (performance.now() - began) / 1000
    const { user, system } = process.cpuUsage(cpuBefore)
    await stopProfiling?.()
    return { seconds, cpuUs: user + system }
  }
}

export async function timed(trial: Pick<Trial, 'profile'>, work: () => Promise<unknown>): Promise<Timing> {
  const stop = await startTiming(trial)
  await work()
  return stop()
}

async function startProfiling(path: string): Promise<() => Promise<void>> {
  const session = new Session()
  session.connect()
  await session.post('Profiler.enable')
  await session.post('Profiler.start')
  return async () => {
    const { profile } = await session.post('Profiler.stop')
    session.disconnect()
    await writeFile(path, JSON.stringify(profile))
  }
}
