/** npm passes Ctrl-C on to a child that has had it from the terminal already. */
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
