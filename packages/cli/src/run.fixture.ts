import { PassThrough } from 'node:stream'
import type { Host, Screen } from './host.js'
import { findBus } from './find-bus.js'
import { run } from './program.js'

export interface RunOptions {
  /** What the file of `--app` exports, such as `{ default: bus }`. */
  readonly app?: Readonly<Record<string, unknown>>
  readonly stdin?: string | Uint8Array | Host['stdin']
  /** All three streams are a terminal, with colour. */
  readonly terminal?: boolean
  /** Aborting it is Ctrl-C. */
  readonly signal?: AbortSignal
  readonly env?: NodeJS.ProcessEnv
  /** Default: time stands still, so that there is no progress to print. */
  readonly now?: () => number
  /** Sees each write. The command's write is done when this has settled, and fails if this does. */
  readonly onWrite?: (stream: 'stdout' | 'stderr', text: string) => unknown
}

export interface Outcome {
  readonly code: number
  readonly stdout: string
  readonly stderr: string
  readonly bytes: Buffer
}

/** Runs the command in this process. With `app`, it adds `--app`. */
export async function waybill(args: readonly string[], runOptions: RunOptions = {}): Promise<Outcome> {
  const { app, stdin = '', terminal = false, signal = new AbortController().signal, env = {}, onWrite } = runOptions
  const written = { stdout: [] as Buffer[], stderr: [] as Buffer[] }
  const screen = (name: keyof typeof written): Screen => ({
    ...(terminal && { isTTY: true, columns: 120, rows: 40, hasColors: () => true }),
    write(chunk, done) {
      const bytes = Buffer.from(chunk)
      written[name].push(bytes)
      Promise.resolve(onWrite?.(name, bytes.toString())).then(
        () => done?.(),
        (error: unknown) => done?.(error as Error),
      )
    },
  })
  const input = typeof stdin === 'string' || stdin instanceof Uint8Array ? new PassThrough().end(stdin) : stdin
  const code = await run(app ? [...args, '--app', 'app.js'] : args, {
    stdin: Object.assign(input, { isTTY: terminal }),
    stdout: screen('stdout'),
    stderr: screen('stderr'),
    env,
    now: runOptions.now ?? (() => 0),
    interruption: () => signal,
    importApp: () => findBus(app ?? {}, () => undefined),
  })
  const bytes = Buffer.concat(written.stdout)
  return { code, bytes, stdout: bytes.toString(), stderr: Buffer.concat(written.stderr).toString() }
}
