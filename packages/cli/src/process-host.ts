import { visibleLines } from '@waybill/conformance/report'
import { forbidStart } from '@waybill/core/operating'
import { ignore, messageOf, systemClock, within } from '@waybill/core/internal'
import { withoutSecrets } from '@waybill/operator'
import { once } from 'node:events'
import { stripVTControlCharacters } from 'node:util'
import { CliError } from './errors.js'
import { EXIT, type ExitCode } from './exit.js'
import type { Close } from './find-bus.js'
import type { Host, Screen } from './host.js'
import { importApp } from './import-app.js'
import { interruption } from './interruption.js'

const CLOSE_TIMEOUT_MS = 5000

/** This process as a host. */
export interface ProcessHost extends Host {
  /** Interrupts the work under way, as Ctrl-C would. False if no interruptible work has begun. */
  interrupt(): boolean
  /** Closes what the application has opened for the command. A failure is only a warning, since the work is done. */
  closeApp(): Promise<void>
  /** Ends the process at once. */
  exit(code: ExitCode): void
}

/** `crashed` is told when the application ends the process. */
export function processHost(crashed: (error: unknown) => void): ProcessHost {
  const stdout = screenOf(process.stdout)
  const stderr = screenOf(process.stderr)
  let leaving = false
  let work: AbortController | undefined
  let close: Close = ignore
  const exit = (code: ExitCode): void => {
    leaving = true
    process.exit(code)
  }
  return {
    get stdin() {
      return process.stdin
    },
    stdout,
    stderr,
    env: process.env,
    now: () => performance.now(),
    exit,
    interrupt() {
      work?.abort()
      return work !== undefined
    },
    interruption(notice) {
      work = interruption(() => exit(EXIT.interrupted))
      const { signal } = work
      if (notice !== undefined) signal.addEventListener('abort', () => stderr.write(`\n${notice}\n`))
      return signal
    },
    importApp(file) {
      forbidStart()
      divertTo(stderr)
      // Otherwise the application's exit code, perhaps 0, would pass for the command's.
      process.on('exit', () => {
        if (!leaving) crashed(new CliError('APP_FAILED', `${file} ended the process, or awaits what never settles.`))
      })
      const importing = importApp(file, (opened) => (close = opened))
      return Promise.race([importing, stalled(file)]).finally(leaveSignalsToUs)
    },
    async closeApp() {
      const scope = { clock: systemClock, signal: new AbortController().signal }
      await within(Promise.resolve().then(close), CLOSE_TIMEOUT_MS, scope).catch((error: unknown) => {
        const cause = withoutSecrets(messageOf(error), process.env)
        stderr.write(visibleLines(`warning: Cannot close the application: ${cause}\n`))
      })
    },
  }
}

/** Rejects when the process has nothing left to wait for. Node 24 would report an unsettled `await` in the command instead. */
async function stalled(file: string): Promise<never> {
  await once(process, 'beforeExit')
  throw new CliError('APP_FAILED', `${file} awaits what never settles.`)
}

/** Removes the application's signal handlers, whose shutdown would cut a redrive or a send short. */
function leaveSignalsToUs(): void {
  process.removeAllListeners('SIGINT').removeAllListeners('SIGTERM')
}

/** Keeps the stream's own `write`, which `divertTo` replaces. */
function screenOf(stream: NodeJS.WriteStream): Screen {
  // Each write's callback gets its own error. A closed pipe must not crash the process before it has cleaned up.
  stream.on('error', ignore)
  const write = stream.write.bind(stream)
  if (!stream.isTTY) return { write }
  return {
    write,
    isTTY: true,
    hasColors: stream.hasColors.bind(stream),
    get columns() {
      return stream.columns
    },
    get rows() {
      return stream.rows
    },
  }
}

/** What the application prints is no part of the result, and may quote a message or a password. */
function divertTo(stderr: Screen): void {
  const write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    const text = stripVTControlCharacters(Buffer.from(chunk).toString())
    const done = rest.find((each): each is () => void => typeof each === 'function')
    stderr.write(visibleLines(withoutSecrets(text, process.env)), done)
    return true
  }
  process.stdout.write = write
  process.stderr.write = write
}
