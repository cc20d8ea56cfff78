/** A second signal within this time is ignored: npm forwards Ctrl-C to a child that already got it from the terminal. */
const ECHO_MS = 1000

/** Aborts at the first Ctrl-C or SIGTERM, so that the command can clean up. A later one calls `quit`. */
export function interruption(quit: () => void): AbortController {
  const controller = new AbortController()
  let firstAt: number | undefined
  const interrupt = (): void => {
    if (firstAt === undefined) {
      firstAt = performance.now()
      controller.abort()
    } else if (performance.now() - firstAt > ECHO_MS) {
      quit()
    }
  }
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt)
  return controller
}
