#!/usr/bin/env node
import { EXIT } from './exit.js'
import { processHost } from './process-host.js'
import { printError, run } from './program.js'

const args = process.argv.slice(2)

let endedEarly = false

/** Interrupts the work as Ctrl-C would, so that the command still reports what it has sent or deleted. */
function crashed(error: unknown): void {
  void printError(error, args, host)
  if (!host.interrupt()) host.exit(EXIT.unable)
  endedEarly = true
  process.exitCode = EXIT.failed
}

const host = processHost(crashed)
// Node would print all of the error's fields, and a client's error can hold its password.
process.on('uncaughtException', crashed)

const code = await run(args, host).then((own) => (endedEarly ? EXIT.failed : own))
await host.closeApp()

// The application's pool, or a socket that a failed case has left, would keep the process alive.
const leave = (): void => void host.stderr.write('', () => host.exit(code))
// After Ctrl-C, nobody wants to wait for a reader that has stalled.
if (code === EXIT.interrupted) leave()
else host.stdout.write('', leave)
