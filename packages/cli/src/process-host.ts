import { visibleLines } from '@waybill/conformance/report'
import { ignore } from '@waybill/core/transport'
import { stripVTControlCharacters } from 'node:util'
import { CliError, withoutSecrets } from './errors.js'
import type { Host, Screen } from './host.js'
import { importApp } from './import-app.js'
import { interruption } from './interruption.js'

/** This process as a host. `crashed` is told when the application ends it. */
export function processHost(crashed: (error: unknown) => void): Host {
  const stdout = screenOf(process.stdout)
  const stderr = screenOf(process.stderr)
  return {
    get stdin() {
      return process.stdin
    },
    stdout,
    stderr,
    env: process.env,
    interruption: (notice) => interruption(stderr, notice),
    async importApp(file) {
      divertTo(stderr)
      const ended = (): void => crashed(new CliError('APP_FAILED', `${file} ended the process, or waits for ever.`))
      process.on('exit', ended)
      try {
        return await importApp(file)
      } finally {
        // The application's own shutdown would cut a redrive or a send short.
        process.off('exit', ended).removeAllListeners('SIGINT').removeAllListeners('SIGTERM')
      }
    },
  }
}

/** Keeps the stream's own `write`, which `divertTo` replaces. */
function screenOf(stream: NodeJS.WriteStream): Screen {
  // Each write is told of its own failure. A reader that has gone must not end a run before it has cleaned up.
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
