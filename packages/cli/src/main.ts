#!/usr/bin/env node
import { EXIT } from './exit.js'
import { processHost } from './process-host.js'
import { complain, run } from './program.js'

const args = process.argv.slice(2)

function crashed(error: unknown): void {
  void complain(error, args, host)
  process.exit(EXIT.unable)
}

const host = processHost(crashed)
// Node would print all of the error's fields, and a client's error can hold its password.
process.on('uncaughtException', crashed)

const code = await run(args, host)

// The application's pool, or a socket that a failed case has left, would keep the process alive.
host.stdout.write('', () => host.stderr.write('', () => process.exit(code)))
