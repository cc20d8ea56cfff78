import { up, type ServerName } from '@waybill/lab'
import { it } from 'vitest'

/**
 * The URLs of these shared servers. If one cannot be had, the file gets a test that says so and how to get it:
 * skipped on a developer's machine, failed in CI.
 */
export async function need<Name extends ServerName>(...names: Name[]): Promise<Record<Name, string> | undefined> {
  const { urls, missing } = await up(names)
  const reasons = Object.entries(missing).map(([name, reason]) => `NOT RUN: ${name} is not available. ${reason}`)
  if (reasons.length === 0) return urls as Record<Name, string>
  notRun(`needs ${names.join(' and ')}`, reasons.join('\n'))
  return undefined
}

/** Adds a test that stands for those which cannot run: skipped on a developer's machine, failed in CI. */
export function notRun(title: string, reason: string): void {
  console.error(reason)
  it(title, ({ skip }) => {
    if (process.env.CI === 'true') throw new Error(reason)
    skip(reason)
  })
}
