import { startServer, up, type Server, type ServerKind, type ServerName, type ServerOptions } from '@waybill/lab'
import { afterAll, it } from 'vitest'

/**
 * The URLs of these shared servers. If one is not available, the file gets a test that says how to get it:
 * skipped on a developer's machine, failed in CI.
 */
export async function need<Name extends ServerName>(...names: Name[]): Promise<Record<Name, string> | undefined> {
  const { urls, missing } = await up(names)
  const reasons = Object.entries(missing).map(([name, reason]) => `NOT RUN: ${name} is not available. ${reason}`)
  if (reasons.length === 0) return urls as Record<Name, string>
  notRun(`needs ${names.join(' and ')}`, reasons.join('\n'))
  return undefined
}

/** A private server, which lasts as long as the test file. If it is not available, the file gets a test as with `need`. */
export async function needPrivate(kind: ServerKind, options?: ServerOptions): Promise<Server | undefined> {
  try {
    const server = await startServer(kind, options)
    afterAll(() => server.stop())
    return server
  } catch (error) {
    notRun(`needs ${kind}`, `NOT RUN: ${kind} is not available. ${String(error)}`)
    return undefined
  }
}

/** A broker's URL with one more option, such as `leaseMs=3000`. */
export function withOption(url: string, option: string): string {
  return `${url}${url.includes('?') ? '&' : '?'}${option}`
}

/**
 * For a test on the shared RabbitMQ that allows no duplicate. A busy machine can delay that server, or the test's own
 * process, for longer than the default timeouts, and RabbitMQ stores a message twice if it is sent again.
 */
export function withLongTimeouts(url: string): string {
  return withOption(url, 'connectTimeoutMs=60000&requestTimeoutMs=100000&sendTimeoutMs=200000')
}

/** Adds a test that stands for those which cannot run: skipped on a developer's machine, failed in CI. */
export function notRun(title: string, reason: string): void {
  console.error(reason)
  it(title, ({ skip }) => {
    if (process.env.CI === 'true') throw new Error(reason)
    skip(reason)
  })
}
