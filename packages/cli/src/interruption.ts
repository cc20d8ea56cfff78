import { EXIT } from './exit.js'
import type { Screen } from './host.js'

/** npm passes Ctrl-C on to a child that has had it from the terminal already. */
const ECHO_MS = 1000

/** Aborts at the first Ctrl-C or SIGTERM, so that the command can clean up. A later one ends the process at once. */
export function interruption(stderr: Screen, notice?: string): AbortSignal {
  const controller = new AbortController()
  let firstAt: number | undefined
  const interrupt = (): void => {
    if (firstAt === undefined) {
      firstAt = performance.now()
      if (notice !== undefined) stderr.write(`\n${notice}\n`)
      controller.abort()
    } else if (performance.now() - firstAt > ECHO_MS) {
      process.exit(EXIT.interrupted)
    }
  }
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt)
  return controller.signal
}
